"""CSV and TSV text as rows of cells."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest

from tasks.i18n import gettext_noop
from tasks.problems import Fault, Place, Refused
from tasks.reading import limits

BAD_CSV = Fault(
    "bad-csv",
    gettext_noop("This row cannot be read ({reason}). Check its quotation marks."),
)
ROWS_IN_QUOTES = Fault(
    "rows-in-quotes",
    gettext_noop(
        "A quotation mark opens here and closes in line {line}. These lines may be one row, or "
        "each may be a row of its own. Save the table as XLSX or JSON, or with a CSV library."
    ),
)

SEPARATORS = ",;\t|"

Row = tuple[int, list[str]]  # its line and its cells

_LINE = re.compile(r"[^\r\n]++(?:\r\n?|\n)?|\r\n?|\n")  # StringIO takes 4 bytes a character
_QUOTED_CELL = re.compile(r'"(?:[^"]++|"")*+"')
_DIGITS = re.compile("[0-9]+")

csv.field_size_limit(limits.STRETCH_BYTES)  # its default is shorter than a scientific article


def first_rows(text: str, separator: str, count: int) -> list[Row]:
    """The first lines that are not empty, each read as the start of a row, to find the header.

    So a quotation mark in a title cannot hide it.
    """
    lines = enumerate(islice(_lines(text), limits.SURPLUS_RECORDS), 1)
    filled = ((number, line) for number, line in lines if line.strip(f'{separator}" \t\r\n'))
    first = list(islice(filled, count))
    return [
        (number, _first_cells([line for _, line in first[index:]], separator))
        for index, (number, _) in enumerate(first)
    ]


def read_delimited(name: str, text: str, separator: str, header: Row) -> Iterator[Row]:
    """The rows that are not empty, from the header on."""
    start, width = header[0], len(header[1])
    if "\n" not in text:
        text = text.replace("\r", "\n")  # line breaks inside cells too
    if separator == "\t" and _quotes_are_text(text, start, width):
        for number, line in enumerate(_lines(text, start), start):
            if any(cells := _split(line, separator)):
                yield number, cells
    else:
        yield from _quoted_rows(name, text, separator, start, width)


def _lines(text: str, start: int = 1) -> Iterator[str]:
    return islice(map(re.Match.group, _LINE.finditer(text)), start - 1, None)


def _split(line: str, separator: str) -> list[str]:
    return list(map(str.strip, line.split(separator)))


def _first_cells(lines: Sequence[str], separator: str) -> list[str]:
    try:
        cells = next(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return []
    return list(map(str.strip, cells))


def _quotes_are_text(text: str, start: int, width: int) -> bool:
    """Whether a TSV has one row on each line, and was written with no quoting."""
    if '"' not in text or '"' in next(_lines(text, start)):
        return False
    marked = [line for line in _lines(text, start) if '"' in line]
    if any(line.count("\t") != width - 1 for line in marked):
        return False  # a quoted cell holds a tab or a line break
    quoted = [cell for line in marked for cell in _split(line, "\t") if '"' in cell]
    if not all(map(_QUOTED_CELL.fullmatch, quoted)):
        return True
    if any(cell == '""' or '"' in cell[1:-1] for cell in quoted):
        return False  # only a program that quotes writes a doubled mark
    return not _were_quoted_by_rule([_split(line, "\t") for line in _lines(text, start + 1)])


def _were_quoted_by_rule(rows: Sequence[Sequence[str]]) -> bool:
    """Whether the quoted cells are whole columns or, as in Excel, those that hold a comma."""
    columns = [[cell for cell in column if cell] for column in zip_longest(*rows)]
    return all(
        all(cell.startswith('"') == ("," in cell) for cell in column)
        or (len(column) > 1 and all(cell.startswith('"') for cell in column))
        for column in columns
    )


def _quoted_rows(name: str, text: str, separator: str, start: int, width: int) -> Iterator[Row]:
    taken: list[str] = []  # the lines of the row that is being read

    def lines() -> Iterator[str]:
        for each in _lines(text, start):
            taken.append(each)
            yield each

    line = start
    try:
        for cells in csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=True):
            if len(taken) > 1 and _look_like_rows(taken, separator, width):
                raise Refused(ROWS_IN_QUOTES(Place(name, line), line=line + len(taken) - 1))
            if any(tidied := list(map(str.strip, cells))):
                yield line, tidied
            line += len(taken)
            taken.clear()
    except csv.Error as error:
        raise Refused(BAD_CSV(Place(name, line), reason=error)) from error


def _look_like_rows(lines: Sequence[str], separator: str, width: int) -> bool:
    """Whether each line has a whole row's cells, and starts with an id like the first line's."""
    rows = [_split(line, separator) for line in lines if line.strip()]
    if width == 1 or any(len(cells) < width for cells in rows):
        return False
    forms = {_DIGITS.sub("0", cells[0]) for cells in rows}
    return len(forms) == 1 and "0" in forms.pop()
