"""Questions whose answer is one grade of a list. Grades are typed as `A = 2: Good` or `1..5`."""

import re
import unicodedata
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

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
    split_label,
)
from tasks.problems import NOWHERE, Fault, Place, Refused, quoted
from tasks.reading.values import whole_number

BAD_GRADE = Fault("bad-grade", gettext_noop("{value} is not a grade here. Use one of {allowed}."))
BAD_LINE = Fault(
    "bad-grades",
    gettext_noop("“{line}” is not a grade. Write a letter and its value: A = 2: Good"),
)
BAD_COUNT = Fault("bad-grades", gettext_noop("A question needs from 2 to {most} grades."))
SAME_KEY = Fault("bad-grades", gettext_noop("Two grades have the same key. Change one."))
SEVERAL_OPEN = Fault("bad-grades", gettext_noop("Only one grade may have several values."))

MOST_GRADES = 101
_WHOLE = r"0|-?[1-9][0-9]{0,2}"
_SCALE = re.compile(rf"({_WHOLE}){TO}({_WHOLE})")
_GRADE = re.compile(rf"([A-Z]|{_WHOLE})=({DECIMAL}(?:\|{DECIMAL})*)")
_SETTING = Place(field="grades")


@dataclass(frozen=True)
class Grade:
    """One answer to a question. If it has several values, scores are given once with each."""

    code: str  # what an assessor types, and what a spreadsheet holds
    label: str = ""
    values: tuple[float, ...] = ()


@dataclass(frozen=True)
class Question(BaseQuestion):
    """A question whose answer is a grade's code."""

    kind = "grades"
    title = gettext_noop("Grades from a list")
    defaults = {"grades": ""}
    has_optional_measures = False

    name: str
    label: str
    grades: tuple[Grade, ...]
    help: str = ""

    @classmethod
    def scale(cls, name: str, label: str, lowest: int, highest: int, help: str = "") -> Self:
        return cls(name, label, _points(lowest, highest), help)

    @classmethod
    def from_settings(cls, name: str, label: str, help: str, settings: Mapping[str, str]) -> Self:
        if ends := _SCALE.fullmatch(compact(settings["grades"])):
            grades = _points(int(ends[1]), int(ends[2]))
        else:
            grades = tuple(map(_grade, lines_of(settings["grades"])))
        if not 2 <= len(grades) <= MOST_GRADES:
            raise Refused(BAD_COUNT(_SETTING, most=MOST_GRADES))
        if len({grade.code for grade in grades}) < len(grades):
            raise Refused(SAME_KEY(_SETTING))
        if sum(len(grade.values) > 1 for grade in grades) > 1:
            raise Refused(SEVERAL_OPEN(_SETTING))
        return cls(name, label, grades, help)

    def settings(self) -> dict[str, str]:
        lowest, highest = self.codes[0], self.codes[-1]
        if self.is_scale and self.grades == _points(int(lowest), int(highest)):
            return {"grades": f"{lowest}..{highest}"}
        lines = (
            f"{grade.code} = {' | '.join(f'{value:.8g}' for value in grade.values)}"
            + (f": {grade.label}" if grade.label else "")
            for grade in self.grades
        )
        return {"grades": "\n".join(lines)}

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
        grades = (Grade(g["code"], g["label"], tuple(g["values"])) for g in stored["grades"])
        return cls(stored["name"], stored["label"], tuple(grades), stored["help"])

    def reworded(self, change: Callable[[str], str]) -> Self:
        grades = tuple(replace(grade, label=change(grade.label)) for grade in self.grades)
        return replace(self, label=change(self.label), help=change(self.help), grades=grades)

    @property
    def meaning(self) -> object:
        return {grade.code: grade.values for grade in self.grades}

    @property
    def codes(self) -> list[str]:
        return [grade.code for grade in self.grades]

    @property
    def is_scale(self) -> bool:
        return all(not g.label and g.values == (whole_number(g.code),) for g in self.grades)

    @cached_property
    def ordinal_values(self) -> dict[str, float]:
        """The value of each grade that has exactly one."""
        return {grade.code: grade.values[0] for grade in self.grades if len(grade.values) == 1}

    def read(self, typed: str, place: Place = NOWHERE) -> str:
        """Return the code of the grade that someone meant by `a`, `Ａ` or `3.0`."""
        if typed in (codes := self.codes):
            return typed
        number = whole_number(typed)
        meant = unicodedata.normalize("NFKC", typed if number is None else str(number))
        if code := next((c for c in codes if c.upper() == meant.strip().upper()), None):
            return code
        allowed = f"{codes[0]} … {codes[-1]}" if self.is_scale else ", ".join(codes)
        raise Refused(BAD_GRADE(place, value=quoted(typed), allowed=allowed))

    def readings(self) -> list[Reading]:
        name, label, plain = PREFIX + self.name, _(self.label), self.ordinal_values
        open_ended = next((grade for grade in self.grades if len(grade.values) > 1), None)
        if open_ended is None:
            return [Reading(name, label, self.name, plain.get, ("", label))] if plain else []
        return [
            Reading(
                f"{name}_{open_ended.code.lower()}{value:g}",
                f"{label} ({open_ended.code}={value:g})",
                self.name,
                {**plain, open_ended.code: value}.get,
                (label, f"{open_ended.code}={value:g}"),
            )
            for value in open_ended.values
        ]

    def scales(self) -> list[Scale]:
        """Return an ordinal scale for each measure. A grade off the scale adds a nominal one."""
        ordinal = [Scale(reading.label, "ordinal", reading.value) for reading in self.readings()]
        if len(self.ordinal_values) == len(self.grades):
            return ordinal
        label = f"{_(self.label)} ({'/'.join(self.codes)})" if ordinal else _(self.label)
        numbers = {code: number for number, code in enumerate(self.codes)}
        return [Scale(label, "nominal", numbers.get), *ordinal]

    def gap(self, answers: Collection[str]) -> float | None:
        scale = self.ordinal_values
        values = {scale[code] for code in answers if code in scale}
        if len(values) < 2:
            return 0
        return (max(values) - min(values)) / (max(scale.values()) - min(scale.values()))


def _points(lowest: int, highest: int) -> tuple[Grade, ...]:
    return tuple(Grade(str(point), "", (point,)) for point in range(lowest, highest + 1))


def _grade(line: str) -> Grade:
    head, label = split_label(line)
    if (found := _GRADE.fullmatch(head)) is None:
        raise Refused(BAD_LINE(_SETTING, line=line))
    return Grade(found[1], label, tuple(dict.fromkeys(map(float, found[2].split("|")))))
