"""Setting up a task from a gold file: a survey of its columns, a proposal and a preview."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Protocol, runtime_checkable

from tasks.common.catalog import MOST_PARTS, Catalog
from tasks.common.options import join_names
from tasks.common.rows import Row, as_name, is_json, is_prose, read_rows
from tasks.i18n import gettext as _
from tasks.problems import Findings, Refused
from tasks.reading.files import File
from tasks.reading.records import Record, fold, storable
from tasks.reading.text import decode
from tasks.reading.workbooks import is_workbook
from tasks.tables.model import Cell, Column, Note, Table
from tasks.tables.model import Row as TableRow

# A common scale of confidence, so that the types' proposals can be compared.
POSSIBLE, LIKELY, CERTAIN = 0.3, 0.6, 0.9

PREVIEWED_ITEMS = 6
_LONGEST_CELL = 80
_PART_NAMES = ("part", "language", "lang", "languagepair", "langpair", "lp", "dataset", "subtask")
_ANSWER_LIKE = re.compile(
    "label|gold|answer|annotat|rater|rationale|explanation|reason|comment|note|reference|target"
)


@dataclass(frozen=True)
class Proposal:
    options: Mapping[str, Any]  # fields, labels, parts, tokenizer: whatever the type declares
    confidence: float  # from 0 to 1; the most confident type is offered first


@runtime_checkable
class Proposing(Protocol):
    """A task type that can be set up from a gold file alone."""

    @classmethod
    def propose(cls, files: Sequence[File]) -> Proposal | None:
        """Guess the options, or return `None` if the files do not fit. Never raise `Refused`."""

    def preview(self, gold: Any) -> Table:
        """Return a table that shows how the gold was read, for the organizer to confirm."""

    def make_sample(self, sheet: Any) -> list[File]:
        """Return a run that passes the check. It uses only the sheet, so it reveals no answer."""


@dataclass(frozen=True)
class ColumnSurvey:
    id: str
    part: str
    columns: Mapping[str, Sequence[Any]]  # the other fields' values, from the rows that have them

    def named(self, *names: str) -> str:
        """Return the column that has the first of these names, in any spelling."""
        return _named(self.columns, names)

    def is_prose(self, column: str) -> bool:
        return is_prose(self.columns[column])

    def options(self, answers: Iterable[str]) -> dict[str, str]:
        """Return values for `ROW_OPTIONS`. Only prose is an input: the rest may reveal answers."""
        hidden = set(answers)
        inputs = [
            name
            for name in self.columns
            if name not in hidden
            and not _ANSWER_LIKE.search(fold(name))
            and (self.is_prose(name) or fold(name) in ("text", "sentence", "source", "input"))
        ]
        return {"id": join_names([self.id]), "part": self.part, "inputs": join_names(inputs)}


def survey(files: Sequence[File]) -> ColumnSurvey | None:
    """Guess the id and part columns. Return `None` if the files are not tables."""
    return _survey(tuple(files))


def preview_table(
    catalog: Catalog,
    inputs: Mapping[str, Row],
    answers: Mapping[str, Row],
    notes: Iterable[str] = (),
) -> Table:
    """Return a table of the items in `answers`: what participants get, and what stays hidden."""
    shown = list(dict.fromkeys(name for item in answers for name in inputs.get(item, ())))
    hidden = list(dict.fromkeys(name for row in answers.values() for name in row))
    given, kept = (_("Participants get"),), (_("Kept hidden"),)
    columns = [
        Column("item", _("Item"), given, numeric=False),
        *(Column(f"input.{name}", name, given, numeric=False) for name in shown),
        *(Column(f"answer.{name}", name, kept, numeric=False) for name in hidden),
    ]
    rows = [
        [item, *(inputs[item].get(name) for name in shown), *(row.get(name) for name in hidden)]
        for item, row in answers.items()
    ]
    facts = [_("Items: {count}.").format(count=f"{len(catalog.items):,}")]
    if catalog.part_names:
        sizes = ", ".join(f"{part} ({len(ids):,})" for part, ids in catalog.parts.items())
        facts.append(_("Parts: {parts}.").format(parts=sizes))
    cells = [TableRow([_cell(value) for value in row]) for row in rows]
    return Table(_("Preview"), columns, cells, [Note(text) for text in (*facts, *notes)])


def previewed_items(catalog: Catalog) -> list[str]:
    """Return the first items, from as many parts as fit in a preview."""
    each = max(1, PREVIEWED_ITEMS // len(catalog.parts))
    items = [item for ids in catalog.parts.values() for item in list(ids.values())[:each]]
    return items[:PREVIEWED_ITEMS]


@lru_cache(maxsize=1)  # every type asks about the same files in turn
def _survey(files: tuple[File, ...]) -> ColumnSurvey | None:
    try:
        tables = [_any_rows(file) for file in files]
    except Refused:
        return None
    if not tables or not all(tables):
        return None
    columns: dict[str, list[Any]] = {}
    spellings: dict[str, str] = {}
    for record in (record for records in tables for record in records):
        for name, value in record.fields.items():
            if name:
                columns.setdefault(spellings.setdefault(fold(name), name), []).append(value)
    if not columns:
        return None
    ending_in_id = (name for name in columns if re.search(r"(?i:[\W_]id)$|[a-z]I[dD]$", name))
    id_field = _named(columns, ["id"]) or next(ending_in_id, next(iter(columns)))
    del columns[id_field]
    part = _named(columns, _PART_NAMES)
    if part and len(columns) > 1 and 1 < len(set(map(as_name, columns[part]))) <= MOST_PARTS:
        del columns[part]
        return ColumnSurvey(id_field, part, columns)
    return ColumnSurvey(id_field, "", columns)


def _any_rows(file: File) -> list[Record]:
    if rows := read_rows(file, ["id"], Findings()):
        return rows
    if is_json(file) or is_workbook(file):
        return read_rows(file, [], Findings())
    # The first column's name is enough for the reader to find the separator.
    first = re.split(r"[,;\t|\r\n]", decode(file).lstrip(), maxsplit=1)[0]
    return read_rows(file, [first.strip('" ')], Findings())


def _named(columns: Iterable[str], names: Iterable[str]) -> str:
    spellings = {fold(column): column for column in columns}
    return next((spellings[fold(name)] for name in names if fold(name) in spellings), "")


def _cell(value: object) -> Cell:
    text = "" if value is None else storable(str(value))
    return Cell(text if len(text) <= _LONGEST_CELL else text[: _LONGEST_CELL - 1] + "…")
