"""Plain text files, in which each line belongs to one item."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import islice

from tasks.common.catalog import Catalog
from tasks.common.ids import split_id
from tasks.common.parts import UNCLEAR_PART, listed, part_in_name
from tasks.i18n import gettext_noop
from tasks.problems import Fault, Findings, Place, Refused
from tasks.reading.delimited import SEPARATORS, first_rows
from tasks.reading.files import File
from tasks.reading.headerless import WRONG_WIDTH
from tasks.reading.records import Record, fold
from tasks.reading.spreadsheets import ROWS_ABOVE_HEADER
from tasks.reading.text import decode
from tasks.reading.workbooks import is_workbook
from tasks.scheme import WHOLE

WRONG_LINE_COUNT = Fault(
    "wrong-line-count",
    gettext_noop(
        "This file has {count} lines, and needs {wanted}. Is it for another task or phase? "
        "Give each item one line, in order, with no line break inside a text."
    ),
    singular=gettext_noop(
        "This file has one line, and needs {wanted}. Is it for another task or phase? "
        "Give each item one line, in order, with no line break inside a text."
    ),
)
IDS_IN_LINES = Fault(
    "ids-in-lines",
    gettext_noop(
        "Every line starts with an item's id, which would be read as a part of the answer. "
        "Remove the ids, or add a header with the fields {fields}."
    ),
)

_JSON_NAME = re.compile(r"\.(jsonl?|ndjson)$", re.IGNORECASE)
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')
_FIRST_CELL = re.compile(r'\s*"?([^\s,;|"]+)"?(?:[\t,;|]|\s+\S)')


def is_plain_text(file: File, ids: Sequence[str], is_field: Callable[[str], bool]) -> bool:
    """Return whether a file is plain text: no workbook, no JSON, and no table with a header."""
    if _JSON_NAME.search(file.name) or is_workbook(file) or _JSON_START.match(text := decode(file)):
        return False
    return not any(_has_header(text, mark, ids, is_field) for mark in SEPARATORS)


def names_more_columns(line: str, columns: Collection[str]) -> bool:
    """Return whether a line is a table's header, with these folded names and others."""
    rows = ({fold(cell.strip('"')) for cell in line.split(mark)} for mark in SEPARATORS)
    return any(set(columns) < cells for cells in rows)


def exact_lines(file: File, lines: list[str], wanted: int) -> list[str]:
    """Return exactly `wanted` lines, or refuse the file. Extra blank lines at the end are fine."""
    if not last_filled_line(lines) <= wanted <= len(lines):
        raise Refused(WRONG_LINE_COUNT(Place(file.name), count=len(lines), wanted=wanted))
    return lines[:wanted]


def last_filled_line(lines: Sequence[str]) -> int:
    return next((n for n in range(len(lines), 0, -1) if lines[n - 1].strip()), 0)


def line_order(catalog: Catalog, part: str) -> list[str]:
    """Return a part's items by line: in the sheet's order if aligned, or else by their numbers."""
    ids = catalog.parts[part]
    if catalog.fields.aligned:
        return list(ids.values())
    return [ids[str(number)] for number in range(1, len(ids) + 1)]


def part_of_lines(file: File, catalog: Catalog) -> str:
    part = WHOLE if WHOLE in catalog.parts else part_in_name(file.name, catalog.parts)
    if part is None:
        raise Refused(UNCLEAR_PART(Place(file.name), parts=listed(catalog.parts)))
    return part


def match_lines(
    file: File,
    lines: list[str],
    catalog: Catalog,
    part: str,
    columns: Sequence[str],
    findings: Findings,
) -> Iterator[tuple[str, Record]]:
    """Yield each item of the part with its line as a row. Several columns are cells of the line."""
    items, start = line_order(catalog, part), 1
    if catalog.fields.aligned and lines:
        names = _cells(lines[0], len(columns))
        if sorted(map(fold, names)) == sorted(map(fold, columns)):
            columns, lines, start = names, lines[1:], 2
    lines = exact_lines(file, lines, len(items))
    if catalog.fields.aligned and len(columns) == 1 and _start_with_ids(lines, catalog, part):
        fields = ", ".join([*catalog.fields.ids, *columns])
        raise Refused(IDS_IN_LINES(Place(file.name), fields=fields))
    for number, (item, line) in enumerate(zip(items, lines, strict=True), start):
        place = Place(file.name, number)
        if len(cells := _cells(line, len(columns))) == len(columns):
            yield item, Record.of(place, dict(zip(columns, cells, strict=True)))
        else:
            findings.refuse(WRONG_WIDTH(place, count=len(cells), columns=", ".join(columns)))


def _cells(line: str, count: int) -> list[str]:
    """Split the line at the first separator that gives `count` cells, or else the most."""
    if count == 1:
        return [line]
    ways = [[cell.strip() for cell in line.split(mark)] for mark in ("\t", ";", ",", None)]
    return next((cells for cells in ways if len(cells) == count), max(ways, key=len))


def _start_with_ids(lines: Sequence[str], catalog: Catalog, part: str) -> bool:
    """Return whether the lines are rows with ids. `7,5` would pass as the number 7.5."""
    starts = [found and found[1] for found in map(_FIRST_CELL.match, lines)]
    ids = {split_id(name, len(catalog.fields.ids))[0] for name in catalog.parts[part]}
    if len(lines) > 1 and set(starts) == ids:
        return True
    # The first may be a header with other names, or the number 0.
    return len(lines) > 2 and all(starts) and len(ids.intersection(starts[1:])) == len(lines) - 1


def _has_header(
    text: str, separator: str, ids: Sequence[str], is_field: Callable[[str], bool]
) -> bool:
    """Return whether a row names the id and a known field, or is an id header as wide as the rest.

    The id alone is not enough: a sentence may start with "ID, please".
    """
    rows = [cells for _, cells in first_rows(text, separator, ROWS_ABOVE_HEADER + 1)]
    for number, cells in enumerate(rows):
        if len(cells) > 1 and not set(map(fold, ids)).isdisjoint(map(fold, cells)):
            is_even = number == 0 and all(len(row) >= len(cells) for row in islice(rows, 1, None))
            if is_even or any(map(is_field, cells)):
                return True
    return False
