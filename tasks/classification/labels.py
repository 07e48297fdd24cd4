"""An item's labels, from the three forms in which a row may hold them."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from tasks.general.catalog import place_of
from tasks.general.fields import split_names
from tasks.general.parts import listed
from tasks.general.rows import LONGEST_NAME, MISSING_VALUE, NOT_A_NAME, Row, as_name, picker
from tasks.general.tabular import Sheet
from tasks.i18n import gettext_noop
from tasks.problems import Fault, Findings, quoted
from tasks.reading.numbers import as_number
from tasks.reading.records import Record
from tasks.reading.values import is_blank

UNKNOWN_LABEL = Fault("unknown-label", gettext_noop("{value} is not a label. Use one of {labels}."))
NOT_A_FLAG = Fault(
    "not-a-flag", gettext_noop("{value} is neither 0 nor 1. Write 1 if the label applies, else 0.")
)
SEVERAL_LABELS = Fault(
    "several-labels",
    gettext_noop("{value} is a list, and the task is set to take one label here. Write just one."),
)

SINGLE, COLUMNS, LIST = FORMS = ("single", "columns", "list")
ANY = ""  # the question of a multi-label task, whichever fields answer it

# Pairs of a question and a label. Where each field holds a single label, it is a question.
Labels = frozenset[tuple[str, str]]

_QUOTED_LIST = re.compile(r"\[('[^'\\]*'(, *'[^'\\]*')*)?\]")


class _Wrong(Exception):
    def __init__(self, fault: Fault, **parameters: object) -> None:
        self.fault, self.parameters = fault, parameters


@dataclass(frozen=True)
class Form:
    name: str
    fields: Sequence[str]
    separator: str

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Self:
        return cls(options["form"], split_names(options["label"]), options["separator"])

    @property
    def questions(self) -> Sequence[str]:
        return self.fields if self.name == SINGLE else [ANY]

    def read(
        self, rows: Mapping[str, Record], sheet: Sheet, findings: Findings
    ) -> dict[str, Labels]:
        """A question for which the sheet lists no labels takes any."""
        answers = {}
        for part, ids in sheet.catalog.parts.items():
            asked = sheet.asked[part]
            pick, known = picker(asked), dict[str, Labels]()  # few rows differ in their labels
            for item in filter(rows.__contains__, ids.values()):
                values = pick(rows[item])
                if (labels := known.get(key := repr(values))) is None:
                    labels, wrong = self._read_row(dict(zip(asked, values, strict=True)), sheet)
                    for name, error in wrong.items():
                        place = place_of(rows[item], item, name)
                        findings.refuse(error.fault(place, **error.parameters))
                    if not wrong:
                        known[key] = labels
                answers[item] = labels
        return answers

    def write(self, labels: Labels, asked: Sequence[str]) -> Row:
        if self.name == SINGLE:
            return dict(sorted(labels, key=lambda pair: asked.index(pair[0])))
        if self.name == COLUMNS:
            return {name: int((ANY, name) in labels) for name in asked}
        return {asked[0]: sorted(label for _, label in labels)}

    def _read_row(self, row: Row, sheet: Sheet) -> tuple[Labels, dict[str, _Wrong]]:
        labels: set[tuple[str, str]] = set()
        wrong = {}
        for name, value in row.items():
            try:
                labels.update(self._read_field(name, value, sheet))
            except _Wrong as error:
                wrong[name] = error
        return frozenset(labels), wrong

    def _read_field(self, name: str, value: Any, sheet: Sheet) -> Iterator[tuple[str, str]]:
        if value is None or (self.name != LIST and is_blank(value)):
            raise _Wrong(MISSING_VALUE)
        if self.name == COLUMNS:
            if (flag := as_flag(value)) is None:
                raise _Wrong(NOT_A_FLAG, value=quoted(value))
            yield from [(ANY, name)] * flag
        elif self.name == LIST:
            for member in as_list(value, self.separator):
                yield ANY, _label(member, sheet.labels.get(ANY))
        elif isinstance(value, list):
            raise _Wrong(SEVERAL_LABELS, value=quoted(value))
        else:
            yield name, _label(value, sheet.labels.get(name))


def as_flag(value: object) -> bool | None:
    number = as_number(value)
    if number is None:
        return {"true": True, "false": False}.get(str(value).strip().lower())
    return bool(number) if number in (0, 1) else None


def as_list(value: object, separator: str) -> list[Any]:
    """A JSON list, a cell that spells one as JSON or pandas does, or labels with separators."""
    if not isinstance(value, str):
        return value if isinstance(value, list) else [value]
    if _QUOTED_LIST.fullmatch(value):
        return value.split("'")[1::2]
    if value.startswith("[") and value.count("[") == 1:
        try:
            return list(json.loads(value))
        except (ValueError, RecursionError):
            pass
    return [label for label in value.split(separator or None) if label.strip()]


def _label(value: object, allowed: Sequence[str] | None) -> str:
    if not (label := as_name(value)):
        raise _Wrong(NOT_A_NAME, value=quoted(value), limit=LONGEST_NAME)
    if allowed is not None and label not in allowed:
        raise _Wrong(UNKNOWN_LABEL, value=quoted(label), labels=listed(allowed))
    return label
