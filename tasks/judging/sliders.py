"""Questions whose answer is a number, which an assessor gives with a slider."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from tasks.i18n import gettext as _
from tasks.i18n import gettext_noop
from tasks.judging.questions import (
    DECIMAL,
    PREFIX,
    TO,
    BaseQuestion,
    Reading,
    Scale,
    compact,
    lines_of,
    number_text,
    split_label,
)
from tasks.problems import NOWHERE, Fault, Place, Refused, quoted
from tasks.reading.numbers import as_number

BAD_NUMBER = Fault(
    "bad-grade", gettext_noop("{value} is not on this scale. Use a number from {low} to {high}.")
)
BAD_SCALE = Fault(
    "bad-scale",
    gettext_noop(
        "Write the ends of the scale, as in 0..100 or 0..1 step 0.01. "
        "Whole steps must lead from the lower end to the higher one."
    ),
)
BAD_ANCHOR = Fault(
    "bad-scale",
    gettext_noop("“{line}” is not a label. Write a number on the scale and its meaning: 0: Wrong"),
)

TOLERANCE = 0.1  # assessors agree if less than this share of the scale lies between them
_SCALE = re.compile(rf"({DECIMAL}){TO}({DECIMAL})(?:STEP({DECIMAL}))?")
_SETTING = Place(field="scale")


class Anchor(NamedTuple):
    """A label under the slider."""

    value: float
    label: str


@dataclass(frozen=True)
class NumberQuestion(BaseQuestion):
    kind = "number"
    title = gettext_noop("A number on a slider")
    defaults = {"scale": "0..100"}

    name: str
    label: str
    help: str = ""
    lowest: float = 0
    highest: float = 100
    step: float = 1  # of the slider; a file may hold any number between the ends
    anchors: tuple[Anchor, ...] = ()

    @classmethod
    def from_settings(cls, name: str, label: str, help: str, settings: Mapping[str, str]) -> Self:
        first, *others = lines_of(settings["scale"]) or [""]
        if (found := _SCALE.fullmatch(compact(first))) is None:
            raise Refused(BAD_SCALE(_SETTING))
        lowest, highest, step = map(float, found.groups("1"))
        if lowest >= highest or step <= 0 or round((highest - lowest) / step, 6) % 1:
            raise Refused(BAD_SCALE(_SETTING))
        anchors = []
        for line in others:
            head, meaning = split_label(line)
            if not (meaning and re.fullmatch(DECIMAL, head) and lowest <= float(head) <= highest):
                raise Refused(BAD_ANCHOR(_SETTING, line=line))
            anchors.append(Anchor(float(head), meaning))
        return cls(name, label, help, lowest, highest, step, tuple(sorted(anchors)))

    def settings(self) -> dict[str, str]:
        low, high, step = self.bounds
        ends = f"{low}..{high}" if self.step == 1 else f"{low}..{high} step {step}"
        anchors = (f"{number_text(value)}: {label}" for value, label in self.anchors)
        return {"scale": "\n".join([ends, *anchors])}

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
        return cls(**{**stored, "anchors": tuple(Anchor(*each) for each in stored["anchors"])})

    def reworded(self, change: Callable[[str], str]) -> Self:
        anchors = tuple(Anchor(value, change(label)) for value, label in self.anchors)
        return replace(self, label=change(self.label), help=change(self.help), anchors=anchors)

    @property
    def meaning(self) -> object:
        return self.lowest, self.highest

    @property
    def bounds(self) -> list[str]:
        """The ends and the step, as texts."""
        return [number_text(number) for number in (self.lowest, self.highest, self.step)]

    @property
    def placed_anchors(self) -> list[tuple[float, str]]:
        """Each label under the slider, after its position from 0 to 1."""
        anchors = self.anchors or [Anchor(v, number_text(v)) for v in (self.lowest, self.highest)]
        return [((v - self.lowest) / (self.highest - self.lowest), label) for v, label in anchors]

    def read(self, typed: str, place: Place = NOWHERE) -> str:
        # On a short scale, the comma in 3,125 cannot mark thousands.
        value = as_number(typed, decimal_commas=max(-self.lowest, self.highest) < 1000)
        if value is None or not self.lowest <= value <= self.highest:
            low, high, _step = self.bounds
            raise Refused(BAD_NUMBER(place, value=quoted(typed), low=low, high=high))
        return number_text(value)

    def readings(self) -> list[Reading]:
        name, label = PREFIX + self.name, _(self.label)
        z = _("{question} (z-score)").format(question=label)
        return [
            Reading(name, label, self.name, float, ("", label)),
            Reading(f"{name}_z", z, self.name, float, ("", z), role="standardised"),
        ]

    def scales(self) -> list[Scale]:
        return [Scale(_(self.label), "interval", float)]

    def gap(self, answers: Collection[str]) -> float | None:
        values = list(map(float, answers))
        share = round((max(values) - min(values)) / (self.highest - self.lowest), 12)
        return share if share >= TOLERANCE else None
