"""A task in records, in which a field holds each item's elements: its gold, sheet and check."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from tasks.base import AnyTaskType
from tasks.common import options as common
from tasks.common.catalog import Catalog, place_of, read_catalog, read_inputs
from tasks.common.format_file import BAD_FORMAT, Format, write_format
from tasks.common.gold import read_gold_catalog
from tasks.common.labels import UNKNOWN_LABEL
from tasks.common.options import Fields, split_fields, split_names
from tasks.common.parts import listed
from tasks.common.rows import MISSING_VALUE, Row
from tasks.common.runs import match_run
from tasks.common.tabular import require_fields
from tasks.i18n import gettext_noop
from tasks.problems import Fault, Findings, Place, Refused, quoted
from tasks.reading.files import File
from tasks.reading.records import Record, fold
from tasks.reading.values import is_blank, printed_texts
from tasks.reading.wrong_file import BLANK_SHEET, SHEET_AS_GOLD
from tasks.types.extraction.elements import ElementReader, plain
from tasks.types.extraction.keys import find_field, find_shape, members_of, shape_of
from tasks.types.extraction.sheet import (
    Answers,
    Element,
    ElementsOf,
    Gold,
    Listed,
    Passage,
    Sheet,
    are_texts,
)

OTHER_LABEL = Fault(
    "other-label",
    gettext_noop(
        "The task does not list the label {value}, so it counts as wrong. Its labels are {labels}."
    ),
)
NO_TEXT = Fault(
    "no-text",
    gettext_noop(
        "The sheet has no text, so spans are neither checked against it nor shown in it. "
        "Name the text's field first in the option inputs."
    ),
)

FORMAT_OPTIONS = (*common.FORMAT_OPTIONS, "inputs")
FEWEST_FOREIGN = 10  # a run with this many elements and no known label has other names for them


@dataclass(frozen=True)
class RecordSheet(Sheet):
    field: str
    is_closed: bool  # whether the organizer listed the labels, so that there are no others

    def check(self, files: Sequence[File], findings: Findings) -> Answers:
        rows = match_run(files, self.catalog, findings, [self.field])
        if len(rows) > 1 and all(is_blank(row.get(self.field)) for row in rows.values()):
            raise Refused(BLANK_SHEET(Place(next(iter(rows.values())).place.file)))
        found = self.read_elements(rows, files, findings)
        return {item: Listed(self.shape.keys, elements) for item, elements in found.items()}

    def read_elements(
        self, rows: Mapping[str, Record], files: Sequence[File], findings: Findings
    ) -> dict[str, list[Element]]:
        """Return each row's elements. A row may leave the field out if it has none."""
        reader = ElementReader(self.shape, _text_field(self.catalog.fields), files)
        usual = {key for row in rows.values() if self.field in row for key in row.spellings}
        found: dict[str, list[Element]] = {item: [] for item in rows}
        for item, row in rows.items():
            place = place_of(row, item, self.field)
            try:
                if not row.spellings.keys() <= usual:  # it may be under a misspelled name
                    raise Refused(MISSING_VALUE(place))
                members = reader.members(row.get(self.field), place)
                for index, member in enumerate(members):
                    at = place.at(f"{self.field}[{index}]")
                    found[item].append(reader.element(member, self.texts.get(item), at))
            except Refused as refusal:
                findings.refuse(*refusal.problems)
        if self.labels and self.shape.label:
            self._check_labels(found, rows, findings)
        return found

    def elements_in(self, item: str, answers: Answers) -> Sequence[Element] | None:
        answer = answers.get(item)
        if isinstance(answer, Listed) and _folded(answer.keys) == _folded(self.shape.keys):
            return answer.elements
        return None

    def write(self, task: AnyTaskType, inputs: Mapping[str, Row]) -> list[File]:
        rows = self.catalog.write("sheet", lambda item: {**inputs[item], self.field: ""})
        records = {"field": self.field, "match": self.shape.keys, "label": self.shape.label}
        labels = {"labels": self.labels, "closed": self.is_closed}
        return [*rows, write_format(task, FORMAT_OPTIONS, records=records | labels)]

    def write_run(self, stem: str, elements_of: ElementsOf) -> list[File]:
        def row(item: str) -> Row:
            keys = self.shape.keys
            return {self.field: [dict(zip(keys, e, strict=True)) for e in elements_of(item)]}

        return self.catalog.write(stem, row)

    def _check_labels(
        self, found: Mapping[str, Sequence[Element]], rows: Mapping[str, Record], findings: Findings
    ) -> None:
        """Refuse labels that are misspelled or not allowed. Any other is only a wrong answer.

        A test set seldom uses every label of its campaign.
        """
        counts = Counter(self.shape.label_of(e) for elements in found.values() for e in elements)
        known, folded = set(self.labels), set(map(fold, self.labels))
        is_foreign = known.isdisjoint(counts) and counts.total() >= FEWEST_FOREIGN
        allowed = listed(self.labels)
        for item, label in self._first_uses(found):
            if label not in known:
                place = place_of(rows[item], item, self.field)
                names = {"value": quoted(label), "labels": allowed}
                if self.is_closed or is_foreign or fold(label) in folded:
                    findings.refuse(UNKNOWN_LABEL(place, **names))
                else:
                    findings.warn(OTHER_LABEL(place, **names))

    def _first_uses(self, found: Mapping[str, Sequence[Element]]) -> Iterator[tuple[str, str]]:
        seen = set()
        for item, elements in found.items():
            for label in map(self.shape.label_of, elements):
                if label not in seen:
                    seen.add(label)
                    yield item, label


def read_record_gold(files: Sequence[File], options: Mapping[str, Any]) -> Gold:
    catalog, rows = read_gold_catalog(files, Fields.of(options), _named_field(options))
    sheet, findings = _sheet(catalog, rows, options), Findings()
    require_fields([sheet.field], "field", catalog, rows)
    elements = sheet.read_elements(rows, files, findings)
    findings.raise_if_refused()
    if not any(elements.values()):
        raise Refused(SHEET_AS_GOLD(Place(files[0].name)))
    if sheet.shape.offsets and not sheet.texts:
        findings.warn(NO_TEXT(Place(files[0].name)))
    inputs = read_inputs(rows, catalog.fields, [sheet.field])
    decided = {
        "field": sheet.field,
        "match": ",".join(sheet.shape.keys),
        "label": sheet.shape.label,
    }
    gold = Gold(sheet, elements, inputs, decided, findings.warnings)
    is_open = sheet.shape.label and not sheet.is_closed
    return replace(gold, sheet=replace(sheet, labels=gold.labels)) if is_open else gold


def read_record_sheet(
    files: Sequence[File], options: Mapping[str, Any], described: Format | None
) -> RecordSheet:
    """Read a sheet that we wrote, or an organizer's own."""
    if described is None:
        return _sheet(*_read_rows(files, options), options)
    match described.content.get("records"):
        case {"field": str(field), "match": keys, "label": str(label), "labels": labels, **rest}:
            if field and keys and are_texts(keys) and are_texts(labels):
                catalog, rows = _read_rows(files, {**options, "field": field})
                # The task's keys come first, so that a change of them re-scores earlier runs.
                keys = split_fields(options["match"]) or keys
                shape = shape_of(keys, label if label in keys else "")
                labels = labels if shape.label == label else []
                texts = _texts(catalog, rows, field)
                return RecordSheet(catalog, shape, labels, texts, field, bool(rest.get("closed")))
    raise Refused(BAD_FORMAT(described.place))


def _read_rows(
    files: Sequence[File], options: Mapping[str, Any]
) -> tuple[Catalog, dict[str, Record]]:
    findings = Findings()
    found = read_catalog(files, Fields.of(options), findings, _named_field(options))
    findings.raise_if_refused()
    return found


def _sheet(catalog: Catalog, rows: Mapping[str, Record], options: Mapping[str, Any]) -> RecordSheet:
    """Return the sheet of these rows. Their elements settle what the options leave open."""
    field = options["field"] or find_field(rows.values(), catalog.fields, options)
    place = Place(next(iter(rows.values())).place.file, field=field)
    shape = find_shape(members_of(row.get(field) for row in rows.values()), options, place)
    labels = list(map(plain, split_names(options["labels"])))
    return RecordSheet(catalog, shape, labels, _texts(catalog, rows, field), field, bool(labels))


def _texts(catalog: Catalog, rows: Mapping[str, Record], field: str) -> dict[str, Passage]:
    name, inputs = _text_field(catalog.fields), read_inputs(rows, catalog.fields, [field])
    if all(is_blank(row.get(name)) for row in inputs.values()):
        return {}
    return {item: _passage(row.get(name, "")) for item, row in inputs.items()}


def _passage(value: object) -> Passage:
    """Return a text, or its tokens if it is a list, which a table has printed into a cell."""
    if isinstance(value, list):
        return list(map(str, value))
    text = str(value)
    return (text.startswith("[") and printed_texts(text)) or text


def _text_field(fields: Fields) -> str:
    return next(iter(fields.inputs), "")


def _named_field(options: Mapping[str, Any]) -> list[str]:
    return [options["field"]] if options["field"] else []


def _folded(keys: Sequence[str]) -> list[str]:
    return list(map(fold, keys))
