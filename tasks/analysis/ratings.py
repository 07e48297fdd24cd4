"""The input of the agreement report: several people's grades, from a round or from the gold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Protocol, runtime_checkable

from tasks.judging.base import Form, Grades
from tasks.judging.questions import Scale
from tasks.reading.files import File


@dataclass(frozen=True)
class Ratings:
    """The answers to one question."""

    label: str
    units: Sequence[Mapping[str, float]]  # each unit once, with its grades by person
    ordinal: bool  # if not, a grade is only the number of a category
    interval: bool = False  # whether differences have a meaning too, as on a slider


@dataclass(frozen=True)
class Annotations:
    ratings: Sequence[Ratings]
    note: str = ""  # what a reader must know to judge the figures


@runtime_checkable
class Annotated(Protocol):
    """A task type whose gold keeps each annotator's own labels."""

    def annotations(self, files: Sequence[File]) -> Annotations:
        """Read the annotators' labels from files that `read_gold` has accepted."""


def ratings_of(form: Form, units: Sequence[Mapping[str, Grades]]) -> list[Ratings]:
    """Return the ratings on each scale of each question, given each unit's grades by assessor."""

    def ratings(question: str, scale: Scale) -> Ratings:
        @cache  # a large round has many units that the same people graded alike
        def of(answers: tuple[tuple[str, str], ...]) -> dict[str, float]:
            values = ((who, scale.value(answer)) for who, answer in answers if answer)
            return {who: value for who, value in values if value is not None}

        numbers = [of(tuple((who, g.get(question, "")) for who, g in u.items())) for u in units]
        return Ratings(scale.label, numbers, scale.level != "nominal", scale.level == "interval")

    answered = {name for unit in units for grades in unit.values() for name in grades}
    asked = [q for q in form.questions if q.name in answered] or form.questions
    return [ratings(question.name, scale) for question in asked for scale in question.scales()]
