"""Reading a gold, a sheet or a run as flat rows, in any format that the row options allow."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from tasks.common.answer_maps import is_answer_map, read_answer_map
from tasks.common.options import ID_FIELD, Fields
from tasks.common.parts import listed
from tasks.common.rows import has_columns, is_json, is_whole_table, require_columns
from tasks.i18n import gettext_noop
from tasks.problems import Fault, Findings, Place, Refused
from tasks.reading.files import File
from tasks.reading.headerless import read_headerless
from tasks.reading.nested import find_records
from tasks.reading.paths import PATH_FINDS_NOTHING, PathFinder, is_path, is_valid_path
from tasks.reading.records import EMPTY_FILE, Record, as_record, fold, read_objects
from tasks.reading.spreadsheets import MISSING_COLUMNS, read_table
from tasks.reading.wrong_file import at_most

NEEDS_RECORDS = Fault(
    "not-a-list",
    gettext_noop(
        "This file is one JSON object that holds other objects or lists, and has no id. Say where "
        "the items are in the option records, or write a list with an object for each item. "
        "The file has the fields {fields}."
    ),
)
NOT_IN_COLUMNS = Fault(
    "missing-columns",
    gettext_noop(
        "This table has no field {missing}. Its columns are {columns}. "
        "Correct the option columns, or the option that names this field."
    ),
)
TABLE_NOT_FILTERED = Fault(
    "table-not-filtered",
    gettext_noop(
        "The option records chooses some of the items, and works only on JSON. "
        "Save this table as JSON, or remove the other rows and empty the option."
    ),
)

_SELECTION = re.compile(r"\[[^\]]*[?:]")  # a path's filter or slice


@dataclass(frozen=True)
class RowReader:
    """Reads a file's items. What a path finds becomes a field that is named like the path."""

    role: Literal["gold", "sheet", "run"]
    fields: Fields
    required: Sequence[str]  # the fields that every file must have, the id first
    answers: Sequence[str] = ()  # and any other fields that the type reads
    known: Collection[str] = ()  # for a run, the sheet's ids
    expected: int | None = None  # for a run, the sheet's number of items

    def read(self, file: File, findings: Findings) -> list[Record]:
        """Return the rows, or raise `Refused` if the file as a whole cannot be used."""
        try:
            return self._read(file, findings)
        except Refused:
            if self.role == "run" or not self.fields.aligned or self.fields.id != ID_FIELD.default:
                raise
            # The items of an aligned task need no ids: their order tells them apart.
            rows = replace(self, required=self.required[1:])._read(file, findings)
            if has_columns(rows, [self.fields.id]):
                raise
            return self._numbered(rows)

    @property
    def _names(self) -> list[str]:
        fields = self.fields
        shown = () if self.role == "run" else (*fields.inputs, *fields.tags)
        return [name for name in dict.fromkeys([*fields.keys, *self.answers, *shown]) if name]

    def _read(self, file: File, findings: Findings) -> list[Record]:
        finder = PathFinder(file)
        if is_json(file):
            rows = self._json_rows(file, finder, findings)
            self._require_json_columns(file, rows)
            for path in filter(is_valid_path, self.answers if self.role == "run" else ()):
                finder.require_whole(path, rows)
            return rows
        rows = self._with_paths(self._table_rows(file, findings), finder, is_valid_only=True)
        if not rows:
            findings.raise_if_refused()
            raise Refused(EMPTY_FILE(Place(file.name)))
        if missing := ", ".join(name for name in self.required if not has_columns(rows, [name])):
            if self.fields.columns and self.role == "gold":
                columns = listed(rows[0].fields)
                raise Refused(NOT_IN_COLUMNS(Place(file.name), missing=missing, columns=columns))
            columns = ", ".join(self.required)
            raise Refused(MISSING_COLUMNS(Place(file.name), missing=missing, columns=columns))
        return rows

    def _with_paths(
        self, rows: list[Record], finder: PathFinder, is_valid_only: bool
    ) -> list[Record]:
        """Add the paths' fields. Only a gold in JSON can show that a name is meant as a path."""
        wanted = filter(is_valid_path if is_valid_only else is_path, self._names)
        return finder.with_fields(rows, [n for n in wanted if not has_columns(rows, [n])])

    def _table_rows(self, file: File, findings: Findings) -> list[Record]:
        if self.role == "gold" and _SELECTION.search(self.fields.records):
            raise Refused(TABLE_NOT_FILTERED(Place(file.name)))
        if self.fields.columns:
            known = [*self.fields.columns, *self.fields.inputs, *self._names]
            return read_headerless(file, self._layouts(), known, findings, self.expected)
        try:
            return read_table(file, self.required, findings, self.expected)
        except Refused:
            if not any(map(is_valid_path, self.required)):
                raise
            # A path such as `metadata.id || id` serves a table too.
            plain = [name for name in self.required if not is_valid_path(name)]
            return read_table(file, plain, findings, self.expected)

    def _layouts(self) -> list[Sequence[str]]:
        """Return the columns that a table with no header may have: the gold's, or fewer."""
        columns, answers = self.fields.columns, set(map(fold, self.answers))
        if self.role == "gold":
            return [columns]
        if self.role == "sheet":
            return [columns, [name for name in columns if fold(name) not in answers] or columns]
        needed = [*self.fields.keys, *self.answers]
        if not set(map(fold, needed)) <= set(map(fold, columns)):
            return [needed]
        return [columns, [name for name in columns if fold(name) in map(fold, needed)]]

    def _json_rows(self, file: File, finder: PathFinder, findings: Findings) -> list[Record]:
        """Return the items that `records` finds. A sheet or a run may be flat instead."""
        found = list(at_most(read_objects(file, findings), self.expected, file))
        objects = [fields for _line, fields in found]
        if not self.fields.records or self._are_flat(objects):
            return self._flat_rows(file, found, finder, findings)
        nested, refusal = [], None
        try:
            nested = find_records(file, objects, self.fields.records, finder, findings)
            nested = self._with_paths(nested, finder, self.role != "gold")
        except Refused as error:
            nested, refusal = [], error
        if self.role != "gold" and not has_columns(nested, self.required):
            flat = self._flat_rows(file, found, finder, findings)
            if has_columns(flat, self.required) or not (nested or refusal):
                return flat
        if not nested:
            place = Place(file.name, field=self.fields.records)
            raise refusal or Refused(PATH_FINDS_NOTHING(place, fields=listed(objects[0])))
        return list(at_most(nested, self.expected, file))

    def _flat_rows(
        self,
        file: File,
        found: Sequence[tuple[int, dict[str, Any]]],
        finder: PathFinder,
        findings: Findings,
    ) -> list[Record]:
        ids, first = self.fields.ids, found[0][1]
        is_single = self.role == "run" and len(found) == 1
        if is_single and is_answer_map(first, ids, self.answers, self.known):
            rows = read_answer_map(first, Place(file.name), ids, self.answers, self.known, findings)
        else:
            rows = [as_record(Place(file.name, line), fields, findings) for line, fields in found]
        if not rows:
            raise Refused(EMPTY_FILE(Place(file.name)))
        rows = list(at_most(rows, self.expected, file))
        return self._with_paths(rows, finder, self.role != "gold")

    def _are_flat(self, objects: Sequence[dict[str, Any]]) -> bool:
        """Return whether the objects have the sheet's form, and `records` chooses none of them."""
        keys = {fold(key) for fields in objects for key in fields}
        is_like_sheet = set(map(fold, self.required)) <= keys <= set(map(fold, self._names))
        return is_like_sheet and not _SELECTION.search(self.fields.records)

    def _require_json_columns(self, file: File, rows: list[Record]) -> None:
        if self.role == "gold":
            present = listed(rows[0].fields)
            if (
                len(rows) == 1
                and not self.fields.records
                and is_whole_table(rows[0], self.required)
            ):
                raise Refused(NEEDS_RECORDS(Place(file.name), fields=present))
            for path in filter(is_path, self.required):
                if not has_columns(rows, [path]):
                    raise Refused(PATH_FINDS_NOTHING(Place(file.name, field=path), fields=present))
        require_columns(file, rows, self.required)

    def _numbered(self, rows: Sequence[Record]) -> list[Record]:
        """Return the rows with the ids 1, 2, 3 and so on in each part."""
        counts: Counter[tuple[str, str]] = Counter()
        numbered = []
        for row in rows:
            part = row.place.file, row.text(self.fields.part) if self.fields.part else ""
            counts[part] += 1
            numbered.append(Record.of(row.place, {self.fields.id: counts[part]} | row.fields))
        return numbered
