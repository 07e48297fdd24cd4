"""CSV and XLSX with a header row, as records of text that know their line."""

import csv
import io
import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from tasks.i18n import gettext_noop
from tasks.problems import Fault, Findings, Place, Refused, quoted
from tasks.reading import limits
from tasks.reading.archives import zip_members
from tasks.reading.files import File
from tasks.reading.records import TOO_MANY_RECORDS, Record, fold
from tasks.reading.text import decode
from tasks.tables.csv import as_text

MISSING_COLUMNS = Fault(
    "missing-columns",
    gettext_noop("The header row lacks {missing}. Give the table these columns: {columns}."),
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
BAD_WORKBOOK = Fault(
    "bad-workbook",
    gettext_noop("This is not a workbook that can be read. Save it again, as XLSX or CSV."),
)

ROWS_ABOVE_HEADER = 20
MOST_COLUMNS = 200
_LAST_ROW = 2**20  # stated, since a workbook may be wrong about its own size
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

Rows = Iterable[tuple[int, list[str]]]


def read_spreadsheet(file: File, columns: Sequence[str], findings: Findings) -> list[Record]:
    """The rows under the first header that has these columns; it may have others too.

    Of a workbook, every sheet with such a header is read. A file with none is refused at once.
    """
    if file.data.startswith((_ZIP, _OLD_EXCEL)):
        sheets = _worksheets(file)
        found = [(name, rows, *_header(rows, columns)) for name, rows in sheets]
    else:
        text = decode(file)
        headers = {mark: _header(_csv(file, text, mark, False), columns) for mark in ",;\t|"}
        mark = min(headers, key=lambda mark: len(headers[mark][1]))
        found = [(file.name, list(_csv(file, text, mark, True)), *headers[mark])]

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
        for record in _records(name, rows[start:], findings)
    ]


def _header(rows: Rows, columns: Sequence[str]) -> tuple[int, list[str]]:
    """Which of the first rows is most like the header, and the columns that it lacks."""
    names = ({fold(cell) for cell in cells} for _, cells in islice(rows, ROWS_ABOVE_HEADER + 1))
    lacking = ([column for column in columns if fold(column) not in found] for found in names)
    return min(enumerate(lacking), key=lambda found: len(found[1]), default=(0, list(columns)))


def _records(
    name: str, rows: Sequence[tuple[int, list[str]]], findings: Findings
) -> Iterator[Record]:
    line, header = rows[0]
    folded = [fold(column) for column in header]
    for index, column in enumerate(header):
        if column and folded[index] in folded[:index]:
            raise Refused(REPEATED_COLUMN(Place(name, line, field=column)))
    for line, cells in rows[1:]:
        if stray := next(filter(None, cells[len(header) :]), ""):
            findings.refuse(STRAY_CELL(Place(name, line), value=quoted(stray)))
        elif cells != header:  # tables that were pasted together repeat it
            fields = dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))
            yield Record.of(Place(name, line), fields)


def _csv(file: File, text: str, separator: str, strict: bool) -> Rows:
    stream = io.StringIO(text, newline="")
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            if line > limits.RECORDS:
                raise Refused(TOO_MANY_RECORDS(Place(file.name), limit=limits.RECORDS))
            if any(tidied := [_unprotected(cell).strip() for cell in cells]):
                yield line, tidied
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise Refused(BAD_CSV(Place(file.name, line), reason=error)) from error


def _unprotected(cell: str) -> str:
    """Without the quote that kept it from being a formula."""
    return cell[1:] if cell.startswith("'") and as_text(cell[1:]) == cell else cell


def _worksheets(file: File) -> list[tuple[str, list[tuple[int, list[str]]]]]:
    from openpyxl import load_workbook

    if file.data.startswith(_ZIP):
        zip_members(file)  # refuses one that unpacks beyond the limits
    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and features that we skip
            book = load_workbook(io.BytesIO(file.data), read_only=True, data_only=True)
            sheets = []
            for sheet in book.worksheets:
                name = f"{file.name}/{sheet.title}" if len(book.worksheets) > 1 else file.name
                rows = sheet.iter_rows(1, _LAST_ROW, 1, MOST_COLUMNS, values_only=True)
                sheets.append((name, list(_filled(name, rows))))
            return sheets
    except Refused:
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise Refused(BAD_WORKBOOK(Place(file.name))) from error


def _filled(name: str, rows: Iterable[Sequence[object]]) -> Rows:
    for line, values in enumerate(rows, start=1):
        if values.count(None) == len(values):
            continue
        if line > limits.RECORDS:
            raise Refused(TOO_MANY_RECORDS(Place(name), limit=limits.RECORDS))
        width = max(index for index, value in enumerate(values, start=1) if value is not None)
        if any(cells := ["" if value is None else str(value).strip() for value in values[:width]]):
            yield line, cells
