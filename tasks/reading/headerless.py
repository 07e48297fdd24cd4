"""Reads a table whose columns an option names. Its cells may also be separated by spaces."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from tasks.i18n import gettext_noop
from tasks.problems import Fault, Findings, Place, Refused, quoted
from tasks.reading.delimited import Row, first_rows, read_delimited
from tasks.reading.files import File
from tasks.reading.records import EMPTY_FILE, Record, fold
from tasks.reading.size_check import opening, require_within_limits
from tasks.reading.spreadsheets import table_records
from tasks.reading.text import decode
from tasks.reading.workbooks import is_workbook, read_worksheets
from tasks.reading.wrong_file import WRONG_LINES, at_most

WRONG_WIDTH = Fault(
    "wrong-width",
    gettext_noop(
        "This line needs the cells {columns}, and its number of cells is {count}. "
        "Separate them by tabs, commas or spaces."
    ),
)
UNCLEAR_SEPARATOR = Fault(
    "unclear-separator",
    gettext_noop(
        "The cells may be separated by spaces or by {mark}. "
        "Separate them by tabs, or add a header with the fields {columns}."
    ),
)
MAY_BE_HEADER = Fault(
    "may-be-header",
    gettext_noop(
        "This line may be a header or an item. Remove it if it is a header. "
        "If it is an item, put a header with the fields {columns} above it."
    ),
)

Columns = Sequence[str]

SPACE = " "
_MARKS = ("\t", ",", ";", "|", SPACE)
_ROWS_SAMPLED = 50
_CHARACTERS_SAMPLED = 2000
_PADDING = re.compile(r" +(?=[,;|])")
_DIGIT = re.compile(r"\d")


class _Table(NamedTuple):
    name: str
    rows: Iterator[Row]
    columns: Columns = ()  # none if the first row is a header


def read_headerless(
    file: File,
    layouts: Sequence[Columns],
    known: Collection[str],
    findings: Findings,
    expected: int | None = None,
) -> list[Record]:
    """Return the rows, under the layout that fits best. A first row of known names is a header."""
    require_within_limits([file])
    if not opening(file):
        raise Refused(EMPTY_FILE(Place(file.name)))
    names = set(map(fold, known))
    if is_workbook(file):
        tables = list(_worksheets(file, layouts, names, findings))
    else:
        tables = [_text_table(file, layouts, names)]
    records: list[Record] = []
    for table in tables:
        # In a run, the sheet's ids tell a header from an item.
        rows = _with_header(table, findings, is_run=expected is not None)
        records += table_records(table.name, at_most(rows, expected, file), findings)
    return records


def _text_table(file: File, layouts: Sequence[Columns], names: Collection[str]) -> _Table:
    text = decode(file)
    texts = dict.fromkeys(_MARKS, text) | {SPACE: text.replace("\t", SPACE)}
    samples = {mark: first_rows(texts[mark], mark, _ROWS_SAMPLED) for mark in _MARKS}
    for mark, rows in samples.items():
        if rows and _is_header(rows[0][1], names, mark):
            return _Table(file.name, read_delimited(file.name, texts[mark], mark, rows[0]))
    mark, columns = _best_reading(file, text, samples, layouts)
    found = read_delimited(file.name, texts[mark], mark, (1, list(columns)), is_in_text=False)
    return _Table(file.name, found, columns)


def _worksheets(
    file: File, layouts: Sequence[Columns], names: Collection[str], findings: Findings
) -> Iterator[_Table]:
    for sheet in read_worksheets(file):
        findings.refuse(*sheet.problems)
        if not sheet.rows or _is_header(sheet.rows[0][1], names):
            yield _Table(sheet.name, iter(sheet.rows))
        else:
            width = max(_width(cells) for _, cells in sheet.rows)
            columns = next((each for each in layouts if len(each) == width), layouts[0])
            yield _Table(sheet.name, _filled_up(sheet.rows, min(width, len(columns))), columns)


def _filled_up(rows: Sequence[Row], width: int) -> Iterator[Row]:
    """Yield the rows with the empty cells at their ends, which a workbook does not store."""
    return ((line, cells + [""] * (width - len(cells))) for line, cells in rows)


def _is_header(cells: Sequence[str], names: Collection[str], mark: str = "") -> bool:
    """Return whether the cells are names. Split at spaces, a text could hold some by chance."""
    known = [fold(cell) in names for cell in cells if cell]
    return bool(known) and (all(known) or (mark != SPACE and sum(known) > 1))


def _best_reading(
    file: File, text: str, samples: dict[str, list[Row]], layouts: Sequence[Columns]
) -> tuple[str, Columns]:
    """Return the separator and the layout that fit the most rows."""
    fitting = {
        (mark, tuple(columns)): sum(_fits(cells, columns) for _, cells in rows)
        for mark, rows in samples.items()
        for columns in layouts
    }
    most = max(fitting.values())
    best = [reading for reading, count in fitting.items() if count == most]
    start = _PADDING.sub("", text.lstrip()[:_CHARACTERS_SAMPLED])
    used = [reading for reading in best if reading[0] in start]
    if best[0][0] == "\t" or not used:
        return best[0]
    # The first cell is an id, which seldom holds a comma or a semicolon, but may hold a space.
    mark, columns = min(used, key=lambda reading: start.index(reading[0]))
    if mark == SPACE and (other := next((m for m, _ in used if m != SPACE), "")):
        names = ", ".join(columns)
        raise Refused(UNCLEAR_SEPARATOR(Place(file.name), mark=quoted(other), columns=names))
    return mark, columns


def _with_header(table: _Table, findings: Findings, is_run: bool) -> Iterator[Row]:
    """Yield the header, and then the rows. With none of its own, refuse rows of another width."""
    name, rows, columns = table
    if not columns:
        yield from rows
        return
    yield 1, list(columns)
    first, names = list(islice(rows, _ROWS_SAMPLED)), ", ".join(columns)
    if len(first) > 1 and 2 * sum(_fits(cells, columns) for _, cells in first) < len(first):
        raise Refused(WRONG_LINES(Place(name), form=names))
    if not is_run and _may_be_header([cells for _, cells in first], columns):
        findings.refuse(MAY_BE_HEADER(Place(name, first[0][0]), columns=names))
    for line, cells in chain(first, rows):
        if _fits(cells, columns):
            yield line, cells
        else:
            findings.refuse(WRONG_WIDTH(Place(name, line), count=_width(cells), columns=names))


def _may_be_header(rows: Sequence[Sequence[str]], columns: Columns) -> bool:
    """Return whether the first row may name the columns otherwise, as `qid` above `q1` and `q2`."""
    if len(rows) < 3:
        return False
    first, *others = rows
    if fold(first[0]) == fold(columns[0]):
        return True
    numbered = (all(map(_DIGIT.search, column)) for column in zip(*others, strict=False))
    cells = [cell for cell, is_numbered in zip(first, numbered, strict=False) if is_numbered]
    return any(cells) and not any(map(_DIGIT.search, cells))


def _fits(cells: Sequence[str], columns: Columns) -> bool:
    return _width(cells) <= len(columns) <= len(cells)


def _width(cells: Sequence[str]) -> int:
    """Return the number of cells, without the empty ones at the end."""
    return next((n for n in range(len(cells), 0, -1) if cells[n - 1]), 0)
