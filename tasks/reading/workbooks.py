"""The sheets of an XLSX workbook, as rows of text."""

import io
import warnings
from collections.abc import Iterable, Iterator, Sequence

from tasks.i18n import gettext_noop
from tasks.problems import Fault, Place, Refused
from tasks.reading import limits
from tasks.reading.archives import is_zip
from tasks.reading.bulk import TOO_MANY_VALUES
from tasks.reading.files import TOO_MANY_FILES, File, clean_name

BAD_WORKBOOK = Fault(
    "bad-workbook",
    gettext_noop("This is not a workbook that can be read. Save it again, as XLSX or CSV."),
)

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_COST_OF_A_ROW = 9  # in cells, so that the budget holds the 1,048,576 rows that a sheet may skip

Row = tuple[int, list[str]]  # its number and its cells


def is_workbook(file: File) -> bool:
    """Of a file that has been through `unpack`."""
    return is_zip(file) or file.data.startswith(_OLD_EXCEL)


def read_worksheets(file: File) -> list[tuple[str, list[Row]]]:
    """Each sheet's name for messages, and its rows that are not empty."""
    from openpyxl import load_workbook

    reader, sheets = _Reader(file), []
    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and features that we skip
            stream = io.BytesIO(file.data)
            book = load_workbook(stream, read_only=True, data_only=True, keep_links=False)
            if len(book.worksheets) > limits.FILES:
                raise Refused(TOO_MANY_FILES(Place(file.name), limit=limits.FILES))
            for sheet in book.worksheets:
                title = f"/{clean_name(sheet.title)}" if len(book.worksheets) > 1 else ""
                sheet.reset_dimensions()  # it may be wrong about them
                rows = reader.filled(sheet.iter_rows(values_only=True))
                sheets.append((file.name + title, list(rows)))
    except Refused:
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise Refused(BAD_WORKBOOK(Place(file.name))) from error
    return sheets


class _Reader:
    """Keeps one budget for all the sheets. The gaps between cells count, as they are filled in."""

    def __init__(self, file: File) -> None:
        self.place, self.cells_left = Place(file.name), limits.VALUES

    def filled(self, rows: Iterable[Sequence[object]]) -> Iterator[Row]:
        for line, values in enumerate(rows, start=1):
            self.cells_left -= max(len(values), _COST_OF_A_ROW)
            if self.cells_left < 0:
                raise Refused(TOO_MANY_VALUES(self.place, limit=limits.VALUES))
            if values and values.count(None) < len(values):
                cells = ["" if value is None else str(value).strip() for value in values]
                if any(cells):
                    yield line, cells
