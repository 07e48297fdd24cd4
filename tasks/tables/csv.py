"""A table as CSV, with one header row and the counts in columns of their own."""

import csv
import io
from collections.abc import Iterable
from dataclasses import replace

from tasks.i18n import gettext as _
from tasks.tables.model import Cell, Row, Table

# A Japanese spreadsheet also takes the full-width signs.
_FORMULA_STARTS = tuple("=+-@＝＋－＠\t\r\n")


def to_csv(table: Table) -> str:
    table = with_count_columns(table)
    with_notes = any(cell.marks for row in table.rows for cell in row.cells)
    labels = [as_text(column.full_label) for column in table.columns]
    lines = [labels + [_("Notes")] * with_notes]
    for row in table.rows:
        lines.append([*map(_field, row.cells), *[as_text(_notes_on(row, table))] * with_notes])
    return _joined(lines)


def csv_file(lines: Iterable[Iterable[str]]) -> bytes:
    """With a BOM, without which Excel garbles Japanese. Pass users' text through `as_text`."""
    with io.TextIOWrapper(buffer := io.BytesIO(), "utf-8-sig", newline="") as text:
        csv.writer(text).writerows(lines)
        text.flush()
        return buffer.getvalue()


def as_text(text: str) -> str:
    """Keeps a spreadsheet from running a user's text as a formula."""
    return f"'{text}" if text.lstrip(" ").startswith(_FORMULA_STARTS) else text


def inert_text(text: str) -> str:
    """A table's text for a spreadsheet. A lone sign, such as - for none, is no formula."""
    return text if len(text) == 1 else as_text(text)


def with_count_columns(table: Table) -> Table:
    """The two counts behind a ratio move into columns beside it, where they are numbers."""
    columns = []
    cells: list[list[Cell]] = [[] for _row in table.rows]
    for index, column in enumerate(table.columns):
        counted = any(row.cells[index].counts for row in table.rows)
        columns.append(column)
        for name in (_("count"), _("out of")) if counted else ():
            columns.append(replace(column, label=f"{column.label} ({name})", numeric=True))
        for row, found in zip(table.rows, cells, strict=True):
            cell = row.cells[index]
            found.append(replace(cell, counts=None))
            found += map(Cell, (cell.counts or ("", "")) if counted else ())
    rows = [Row(found, row.apart) for row, found in zip(table.rows, cells, strict=True)]
    return replace(table, columns=columns, rows=rows)


def _joined(lines: Iterable[Iterable[str]]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer).writerows(lines)
    return buffer.getvalue()


def _field(cell: Cell) -> str:
    return inert_text(cell.text) if isinstance(cell.value, str) else cell.text.replace(",", "")


def _notes_on(row: Row, table: Table) -> str:
    """A note on a number names its columns, since the number itself carries no mark here."""
    texts = []
    for note in table.notes:
        pairs = zip(table.columns, row.cells, strict=True)
        if marked := [column for column, cell in pairs if note.mark in cell.marks]:
            labels = ", ".join(column.full_label for column in marked if column.numeric)
            texts.append(f"{labels}: {note.text}" if labels else note.text)
    return " ".join(texts)
