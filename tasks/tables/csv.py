"""A table as CSV, with one header row and the counts in columns of their own."""

import csv
import io

from tasks.i18n import gettext as _
from tasks.tables.model import Cell, Row, Table

# A Japanese spreadsheet also takes the full-width signs.
_FORMULA_STARTS = tuple("=+-@＝＋－＠\t\r\n")


def to_csv(table: Table) -> str:
    with_counts = [
        any(row.cells[index].counts for row in table.rows) for index in range(len(table.columns))
    ]
    with_notes = any(cell.marks for row in table.rows for cell in row.cells)
    buffer = io.StringIO()
    writer = csv.writer(buffer)

    labels = []
    for column, counted in zip(table.columns, with_counts, strict=True):
        suffixes = ["", f" ({_('count')})", f" ({_('out of')})"] if counted else [""]
        labels += [as_text(column.full_label + suffix) for suffix in suffixes]
    writer.writerow(labels + [_("Notes")] * with_notes)

    for row in table.rows:
        fields: list[str | int] = []
        for cell, counted in zip(row.cells, with_counts, strict=True):
            fields += [_field(cell), *((cell.counts or ("", "")) if counted else ())]
        writer.writerow(fields + [as_text(_notes_on(row, table))] * with_notes)
    return buffer.getvalue()


def as_text(text: str) -> str:
    """Keeps a spreadsheet from running a user's text as a formula."""
    return f"'{text}" if text.lstrip(" ").startswith(_FORMULA_STARTS) else text


def _field(cell: Cell) -> str:
    return as_text(cell.text) if isinstance(cell.value, str) else cell.text.replace(",", "")


def _notes_on(row: Row, table: Table) -> str:
    marks = [mark for cell in row.cells for mark in cell.marks]
    return " ".join(note.text for note in table.notes if note.mark in marks)
