"""Reads CSV and TSV text as rows of cells."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice

from tasks.i18n import gettext_noop
from tasks.problems import Fault, Place, Refused
from tasks.reading import limits

BAD_CSV = Fault(
    "bad-csv",
    gettext_noop(
        "This row cannot be read ({reason}). Check its quotation marks: inside a quoted cell, "
        "write each one twice, with no backslash."
    ),
)
ROWS_IN_QUOTES = Fault(
    "rows-in-quotes",
    gettext_noop(
        "A quotation mark opens here and closes in line {line}. These lines may be one row, or "
        "each may be a row of its own. Remove the mark, or save the table as XLSX or JSON."
    ),
)

SEPARATORS = ",;\t|"

Row = tuple[int, list[str]]  # its line and its cells

_LINE = re.compile(r"[^\r\n]++(?:\r\n?|\n)?|\r\n?|\n")  # StringIO takes 4 bytes a character
_QUOTED_CELL = re.compile(r'"(?:[^"]++|"")*+"')
_FEW_QUOTED = 2
_DIGITS = re.compile("[0-9]+")
_HASH = re.compile("[0-9a-f-]{6,}")
_THOUSANDS = re.compile(r"[0-9]{1,3},[0-9]{3}\b")

csv.field_size_limit(limits.STRETCH_BYTES)  # its default is shorter than a scientific article


def first_rows(text: str, separator: str, count: int) -> list[Row]:
    """Return the first non-empty lines as rows, among which the header is looked for."""
    # Each line starts a row of its own, so that a quotation mark in a title cannot hide the header.
    lines = enumerate(islice(_lines(text), limits.SURPLUS_RECORDS), 1)
    filled = ((number, line) for number, line in lines if line.strip(f'{separator}" \t\r\n'))
    first = list(islice(filled, count))
    return [
        (number, _first_cells([line for _, line in first[index:]], separator))
        for index, (number, _) in enumerate(first)
    ]


def read_delimited(
    name: str, text: str, separator: str, header: Row, is_in_text: bool = True
) -> Iterator[Row]:
    """Yield the non-empty rows, from the header's line on. The text itself may lack the header."""
    start, width = header[0], len(header[1])
    if "\n" not in text:
        text = text.replace("\r", "\n")  # line breaks inside cells too
    has_quoted_header = is_in_text and '"' in next(_lines(text, start), "")
    if separator == "\t" and not has_quoted_header and _quotes_are_text(text, start, width):
        for number, line in enumerate(_lines(text, start), start):
            if any(cells := _split(line, separator)):
                yield number, cells
    else:
        yield from _quoted_rows(name, text, separator, start)


def look_like_ids(names: Sequence[str]) -> bool:
    """Return whether the names are all different and of one form: doc1 and doc22, or hashes."""
    if len(set(names)) < len(names):
        return False
    if all(map(_HASH.fullmatch, names)) and len(set(map(len, names))) == 1:
        return True
    forms = {_DIGITS.sub("0", name) for name in names}
    return len(forms) == 1 and "0" in forms.pop()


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
    """Return whether a TSV has one row per line, and was written with no quoting."""
    if '"' not in text:
        return False
    marked = [line for line in _lines(text, start) if '"' in line]
    if any(line.count("\t") != width - 1 for line in marked):
        return False  # a quoted cell holds a tab or a line break
    quoted = [cell for line in marked for cell in _split(line, "\t") if '"' in cell]
    if not all(map(_QUOTED_CELL.fullmatch, quoted)):
        return True
    if any(cell == '""' or '"' in cell[1:-1] for cell in quoted):
        return False  # only a program that quotes writes a doubled mark
    if len(quoted) <= _FEW_QUOTED and "\r" not in text:
        return True  # too few to show a rule, and Excel ends its lines with CR
    rows = (_split(line, "\t") for line in _lines(text, start + 1))
    return not _were_quoted_by_rule([cells for cells in rows if len(cells) == width])


def _were_quoted_by_rule(rows: Sequence[Sequence[str]]) -> bool:
    """Return whether the quoted cells are whole columns or, as in Excel, those with a comma."""
    columns = [[cell for cell in column if cell] for column in zip(*rows, strict=True)]
    return all(
        all(cell.startswith('"') == ("," in cell) for cell in column)
        or (len(column) > 1 and all(cell.startswith('"') for cell in column))
        for column in columns
    )


def _quoted_rows(name: str, text: str, separator: str, start: int) -> Iterator[Row]:
    taken: list[str] = []  # the lines of the row that is being read

    def lines() -> Iterator[str]:
        for each in _lines(text, start):
            taken.append(each)
            yield each

    line = start
    try:
        for cells in csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=True):
            if len(taken) > 1 and _look_like_rows(taken, separator, len(cells)):
                raise Refused(ROWS_IN_QUOTES(Place(name, line), line=line + len(taken) - 1))
            if any(tidied := list(map(str.strip, cells))):
                yield line, tidied
            line += len(taken)
            taken.clear()
    except csv.Error as error:
        raise Refused(BAD_CSV(Place(name, line), reason=str(error).replace("\t", "\\t"))) from error


def _look_like_rows(lines: Sequence[str], separator: str, width: int) -> bool:
    """Return whether each line of a quoted row could be a row: enough cells, and an id."""
    rows = [_split(line, separator) for line in lines if line.strip()]
    if width == 1 or any(len(cells) < width for cells in rows):
        return False
    if separator == "\t" and all(len(cells) == width for cells in rows):
        return True  # texts seldom hold tabs
    if any(map(_THOUSANDS.match, lines[1:])):
        return False
    return any(look_like_ids([cells[index] for cells in rows]) for index in range(-width, width))
