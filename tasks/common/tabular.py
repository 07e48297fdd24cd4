"""The base class of classification and regression, whose rows have a few answer fields."""

import json
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, ClassVar, Generic, TypeGuard, TypeVar
from unicodedata import normalize

import numpy as np

from scoring.tallies import Numbers, Tallies
from tasks.base import Checked, TaskType
from tasks.common.catalog import Catalog, read_catalog
from tasks.common.gold import read_gold_catalog
from tasks.common.options import Fields
from tasks.common.rows import MISSING_VALUE, Row
from tasks.common.runs import match_run
from tasks.i18n import gettext_noop
from tasks.problems import Fault, Findings, Place, Problem, Refused
from tasks.reading.archives import NO_FILES
from tasks.reading.files import File
from tasks.reading.records import Record, fold, read_records
from tasks.reading.size_check import in_bulk
from tasks.reading.values import is_blank
from tasks.reading.wrong_file import BLANK_SHEET
from tasks.scheme import Coverage

NO_SUCH_FIELD = Fault(
    "no-such-field",
    gettext_noop(
        "The gold has no values in this field. Is it the blank sheet, or for another task? "
        "If not, name the fields that hold its answers in the option {option}. "
        "It has these: {fields}."
    ),
)
FIELD_IS_TAKEN = Fault(
    "field-is-taken",
    gettext_noop(
        "This name is also that of the id, of a part or of another answer field. Use another."
    ),
)
BAD_FORMAT = Fault(
    "bad-format-file",
    gettext_noop("This file does not fit the sheet's other files. Use the whole sheet, unchanged."),
)

FORMAT_FILE = "format.json"

Answer = TypeVar("Answer")
Names = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Sheet:
    catalog: Catalog
    asked: Names  # each part's answer fields
    labels: Names = field(default_factory=dict)  # what a run may give, where answers are labels
    options: Mapping[str, Any] = field(default_factory=dict)  # the options in format.json

    def asked_by_item(self) -> Names:
        return {item: self.asked[part] for item, part in self.catalog.part_by_item.items()}


@dataclass(frozen=True)
class Gold(Generic[Answer]):
    sheet: Sheet
    answers: Mapping[str, Answer]  # in the order of the catalog's items
    inputs: Mapping[str, Row]
    warnings: Sequence[Problem] = ()


class Tabular(TaskType[Gold[Answer], Sheet, Mapping[str, Answer]]):
    """A task type whose sheet is one file per part, plus `format.json` with the answer format.

    So a participant's check needs no options, and a run stays readable if the options change.
    """

    format_options: ClassVar[Sequence[str]] = ("id", "part", "parts")
    names_decide_parts = True

    @property
    def fields(self) -> Fields:
        return Fields.of(self.options)

    @abstractmethod
    def read_answers(
        self, rows: Mapping[str, Record], sheet: Sheet, findings: Findings
    ) -> dict[str, Answer]: ...

    @abstractmethod
    def uploaded_sheet(self, catalog: Catalog, rows: Mapping[str, Record]) -> Sheet:
        """Return the sheet for an organizer's own files, which have no format file."""

    def gold_warnings(self, gold: Gold[Answer]) -> Sequence[Problem]:
        return gold.warnings

    def make_sheet(self, gold: Gold[Answer]) -> list[File]:
        options = {name: self.options[name] for name in self.format_options}
        described = {"options": options, "fields": gold.sheet.asked, "labels": gold.sheet.labels}
        text = json.dumps(described, ensure_ascii=False, indent=2) + "\n"
        asked = gold.sheet.asked_by_item()
        rows = gold.sheet.catalog.write(
            "sheet", lambda item: {**gold.inputs[item], **dict.fromkeys(asked[item], "")}
        )
        return [*rows, File(FORMAT_FILE, text.encode(errors="backslashreplace"))]

    @in_bulk
    def read_sheet(self, files: Sequence[File], documents: Sequence[File] = ()) -> Sheet:
        file = next(filter(_is_format, files), None)
        if file is None:
            return self.uploaded_sheet(*self.read_rows(files))
        described = next((record.fields for record in read_records(file, Findings())), {})
        given, asked, labels = (described.get(key) for key in ("options", "fields", "labels"))
        if isinstance(given, dict) and _is_names(asked) and _is_names(labels):
            own = {name: given[name] for name in self.format_options if given.get(name) is not None}
            reader = type(self)(self.options | own)
            catalog, _rows = reader.read_rows(files)
            if catalog.parts.keys() <= asked.keys():
                options = {name: reader.options[name] for name in own}
                # A run's labels are normalized to NFC, so these must be too.
                labels = {q: [normalize("NFC", n) for n in names] for q, names in labels.items()}
                return Sheet(catalog, {p: asked[p] for p in catalog.parts}, labels, options)
        raise Refused(BAD_FORMAT(Place(file.name)))

    def sheet_of(self, gold: Gold[Answer]) -> Sheet:
        return gold.sheet

    def items(self, sheet: Sheet) -> Sequence[str]:
        return sheet.catalog.items

    def find_item(self, spelling: str, sheet: Sheet) -> str:
        return sheet.catalog.find(spelling)

    @in_bulk
    def check(self, files: Sequence[File], sheet: Sheet) -> Checked[Mapping[str, Answer]]:
        findings, (first, *others) = Findings(), sheet.asked.values()
        everywhere = [name for name in first if all(name in asked for asked in others)]
        rows = match_run(_without_format(files), sheet.catalog, findings, everywhere)
        cells = (row.get(name) for row in rows.values() for name in chain(first, *others))
        if len(rows) > 1 and all(map(is_blank, cells)):
            raise Refused(BLANK_SHEET(Place(next(iter(rows.values())).place.file)))
        answers = self.read_answers(rows, sheet, findings)
        findings.raise_if_refused()
        return Checked(answers, Coverage(len(rows), len(sheet.catalog.items)), findings.warnings)

    def read_rows(self, files: Sequence[File]) -> tuple[Catalog, dict[str, Record]]:
        """Read the items and rows of a gold or a sheet."""
        findings = Findings()
        found = read_catalog(_without_format(files), self.fields, findings)
        findings.raise_if_refused()
        return found

    def read_gold_rows(self, files: Sequence[File]) -> tuple[Catalog, dict[str, Record]]:
        return read_gold_catalog(_without_format(files), self.fields)


def require_fields(
    names: Sequence[str], option: str, catalog: Catalog, rows: Mapping[str, Record]
) -> None:
    """Refuse answer fields that are empty or taken, with one problem and not one per row."""
    first, findings = next(iter(rows.values())), Findings()
    taken = {fold(catalog.fields.id), fold(catalog.fields.part)}
    empty = [name for name in names if all(is_blank(row.get(name)) for row in rows.values())]
    if empty or not names:
        place = Place(first.place.file, field=", ".join(empty))
        findings.refuse(NO_SUCH_FIELD(place, option=option, fields=", ".join(first.fields)))
    for name in (name for name in names if name not in empty):
        if fold(name) in taken or (len(names) > 1 and name in catalog.parts):
            findings.refuse(FIELD_IS_TAKEN(Place(first.place.file, field=name)))
        taken.add(fold(name))
    findings.raise_if_refused()


def asked_fields(names: Sequence[str], catalog: Catalog, rows: Mapping[str, Record]) -> Names:
    """Return each part's answer fields, without those that its gold leaves empty."""
    asked = {
        part: [n for n in names if not all(is_blank(rows[item].get(n)) for item in ids.values())]
        for part, ids in catalog.parts.items()
    }
    for part, ids in catalog.parts.items():
        if not asked[part]:
            raise Refused(MISSING_VALUE(rows[next(iter(ids.values()))].place.at(names[0])))
    return asked


def tallies_of(
    catalog: Catalog, columns: Sequence[str], values: Numbers, answered: Sequence[bool]
) -> Tallies:
    mask = np.array(answered, dtype=bool)
    values[~mask] = 0
    return Tallies(catalog.items, columns, values, mask, catalog.items, catalog.tags())


def _is_format(file: File) -> bool:
    return file.base_name.lower() == FORMAT_FILE


def _without_format(files: Sequence[File]) -> list[File]:
    if not (others := [file for file in files if not _is_format(file)]):
        raise Refused(NO_FILES())
    return others


def _is_names(value: Any) -> TypeGuard[Names]:
    return isinstance(value, dict) and all(
        isinstance(names, list) and names and all(isinstance(name, str) for name in names)
        for names in value.values()
    )
