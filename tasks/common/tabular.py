"""The base class of classification and regression, whose rows have a few answer fields."""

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
from tasks.common.format_file import BAD_FORMAT, read_format, write_format
from tasks.common.gold import read_gold_catalog
from tasks.common.options import FORMAT_OPTIONS, Fields
from tasks.common.rows import MISSING_VALUE, Row
from tasks.common.runs import match_run
from tasks.i18n import gettext_noop
from tasks.problems import Fault, Findings, Place, Problem, Refused
from tasks.reading.files import File
from tasks.reading.records import Record, fold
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
    """A task type whose sheet is one file per part, plus `format.json` with the answer format."""

    format_options: ClassVar[Sequence[str]] = FORMAT_OPTIONS
    names_decide_parts = True

    @property
    def fields(self) -> Fields:
        return Fields.of(self.options)

    @property
    @abstractmethod
    def answer_fields(self) -> Sequence[str]: ...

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
        sheet, asked = gold.sheet, gold.sheet.asked_by_item()
        rows = sheet.catalog.write(
            "sheet", lambda item: {**gold.inputs[item], **dict.fromkeys(asked[item], "")}
        )
        described = write_format(self, self.format_options, fields=sheet.asked, labels=sheet.labels)
        return [*rows, described]

    @in_bulk
    def read_sheet(self, files: Sequence[File], documents: Sequence[File] = ()) -> Sheet:
        if (described := read_format(self, self.format_options, files)) is None:
            return self.uploaded_sheet(*self._read_rows(files, self.fields))
        asked, labels = described.content.get("fields"), described.content.get("labels")
        if _is_names(asked) and _is_names(labels):
            catalog, _ = self._read_rows(files, Fields.of({**self.options, **described.options}))
            if catalog.parts.keys() <= asked.keys():
                # A run's labels are normalized to NFC, so these must be too.
                labels = {q: [normalize("NFC", n) for n in names] for q, names in labels.items()}
                own = {part: asked[part] for part in catalog.parts}
                return Sheet(catalog, own, labels, described.options)
        raise Refused(BAD_FORMAT(described.place))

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
        rows = match_run(files, sheet.catalog, findings, everywhere, asked=sheet.asked)
        cells = (row.get(name) for row in rows.values() for name in chain(first, *others))
        if len(rows) > 1 and all(map(is_blank, cells)):
            raise Refused(BLANK_SHEET(Place(next(iter(rows.values())).place.file)))
        answers = self.read_answers(rows, sheet, findings)
        findings.raise_if_refused()
        return Checked(answers, Coverage(len(rows), len(sheet.catalog.items)), findings.warnings)

    def read_gold_rows(self, files: Sequence[File]) -> tuple[Catalog, dict[str, Record]]:
        return read_gold_catalog(files, self.fields, self.answer_fields)

    def _read_rows(
        self, files: Sequence[File], fields: Fields
    ) -> tuple[Catalog, dict[str, Record]]:
        findings = Findings()
        found = read_catalog(files, fields, findings, self.answer_fields)
        findings.raise_if_refused()
        return found


def require_fields(
    names: Sequence[str], option: str, catalog: Catalog, rows: Mapping[str, Record]
) -> None:
    """Refuse answer fields that are empty or taken, with one problem and not one per row."""
    first, findings = next(iter(rows.values())), Findings()
    taken = set(map(fold, catalog.fields.keys))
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


def _is_names(value: Any) -> TypeGuard[Names]:
    return isinstance(value, dict) and all(
        isinstance(names, list) and names and all(isinstance(name, str) for name in names)
        for names in value.values()
    )
