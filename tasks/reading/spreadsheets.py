"""CSV and XLSX with a header row, as records of text that know their line."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from tasks.i18n import gettext_noop
from tasks.problems import Fault, Findings, Place, Refused, quoted
from tasks.reading import limits
from tasks.reading.archives import is_archive, unpack
from tasks.reading.bulk import TOO_MANY_VALUES, opening, require_within_limits
from tasks.reading.files import File
from tasks.reading.mixups import at_most
from tasks.reading.records import EMPTY_FILE, Record, fold
from tasks.reading.text import decode
from tasks.reading.workbooks import Row, is_workbook, read_worksheets
from tasks.tables.csv import as_text

MISSING_COLUMNS = Fault(
    "missing-columns",
    gettext_noop(
        "The header row lacks {missing}. Is this file for another task? "
        "Give the table these columns: {columns}."
    ),
)
TOO_MANY_COLUMNS = Fault(
    "too-many-columns",
    gettext_noop("This table has more than {limit} columns. Remove those that are not needed."),
)
REPEATED_COLUMN = Fault(
    "repeated-column", gettext_noop("Two columns have this name. Keep only one of them.")
)
STRAY_CELL = Fault(
    "stray-cell",
    gettext_noop(
        "{value} is under no column's name. Remove it, or put text that holds a separator "
        "in double quotes."
    ),
)
BAD_CSV = Fault(
    "bad-csv",
    gettext_noop("This row cannot be read ({reason}). Check its quotation marks."),
)

ROWS_ABOVE_HEADER = 20
SEPARATORS = ",;\t|"

_LINE = re.compile(r"[^\r\n]++(?:\r\n?|\n)?|\r\n?|\n")  # StringIO takes 4 bytes a character


def read_spreadsheet(file: File, columns: Sequence[str], findings: Findings) -> list[Record]:
    """The rows of a table that may come packed, and may be one that we exported."""
    files = unpack([file]) if is_archive(file) else [file]
    require_within_limits(files)
    records = [record for plain in files for record in read_table(plain, columns, findings)]
    for record in records:
        record.fields = {name: _unprotected(cell) for name, cell in record.fields.items()}
    return records


def read_table(
    file: File, columns: Sequence[str], findings: Findings, expected: int | None = None
) -> list[Record]:
    """The rows under the first header that has these columns; it may have others too.

    Of a workbook, every sheet with such a header is read. A file with none is refused at once.
    """
    require_within_limits([file])
    if not opening(file):
        raise Refused(EMPTY_FILE(Place(file.name)))
    found: list[tuple[str, Iterable[Row], int, list[str]]]
    if is_workbook(file):
        found = [(name, rows, *_header(rows, columns)) for name, rows in read_worksheets(file)]
    else:
        text = decode(file)
        headers = {mark: _header(_csv(file, text, mark, False), columns) for mark in SEPARATORS}
        mark = min(headers, key=lambda mark: len(headers[mark][1]))
        found = [(file.name, _csv(file, text, mark, True), *headers[mark])]

    missing = min((lacking for *_, lacking in found), key=len, default=columns)
    if missing:
        place = Place(file.name)
        raise Refused(
            MISSING_COLUMNS(place, missing=", ".join(missing), columns=", ".join(columns))
        )
    return [
        record
        for name, rows, start, lacking in found
        if not lacking
        for record in _records(name, at_most(islice(rows, start, None), expected, file), findings)
    ]


def _header(rows: Iterable[Row], columns: Sequence[str]) -> tuple[int, list[str]]:
    """Which of the first rows is most like the header, and the columns that it lacks."""
    first = islice(rows, ROWS_ABOVE_HEADER + 1)
    names = ({fold(cell) for cell in cells[: limits.COLUMNS]} for _, cells in first)
    lacking = ([column for column in columns if fold(column) not in found] for found in names)
    return min(enumerate(lacking), key=lambda found: len(found[1]), default=(0, list(columns)))


def _records(name: str, rows: Iterator[Row], findings: Findings) -> Iterator[Record]:
    line, header = next(rows, (1, []))
    width = max((number for number, column in enumerate(header, 1) if column), default=0)
    header, seen = header[:width], set()
    if width > limits.COLUMNS:
        raise Refused(TOO_MANY_COLUMNS(Place(name, line), limit=limits.COLUMNS))
    for column in filter(None, header):
        if fold(column) in seen:
            raise Refused(REPEATED_COLUMN(Place(name, line, field=column)))
        seen.add(fold(column))
    first = Record.of(Place(name, line), dict.fromkeys(header))
    most = limits.VALUES // max(width, 1)  # short rows are filled up
    for count, (line, cells) in enumerate(rows, start=1):
        if count > most:
            raise Refused(TOO_MANY_VALUES(Place(name), limit=limits.VALUES))
        if len(cells) != width:
            if stray := next(filter(None, cells[width:]), ""):
                findings.refuse(STRAY_CELL(Place(name, line), value=quoted(stray)))
                continue
            cells = cells[:width] + [""] * (width - len(cells))
        if cells != header:  # tables that were pasted together repeat it
            yield Record(Place(name, line), dict(zip(header, cells)), first.spellings)  # noqa: B905


def _csv(file: File, text: str, separator: str, strict: bool) -> Iterator[Row]:
    lines = map(re.Match.group, _LINE.finditer(text))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            if any(tidied := list(map(str.strip, cells))):
                yield line, tidied
            line = reader.line_num + 1
            if not strict and line > limits.SURPLUS_RECORDS:  # no header is this far down
                return
    except csv.Error as error:
        if strict:
            raise Refused(BAD_CSV(Place(file.name, line), reason=error)) from error


def _unprotected(cell: str) -> str:
    """Without the quote that kept it from being a formula."""
    return cell[1:].strip() if cell.startswith("'") and as_text(cell[1:]) == cell else cell
