"""`BaseQuestion`, which says all that the rest of formalrun knows of a kind of question.

An answer of any kind is one canonical text. So saving, conflicts, history, adjudication and
spreadsheets treat all kinds alike.
"""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from typing import Any, ClassVar, Literal, NamedTuple, Self

from tasks.item_view import Block
from tasks.problems import NOWHERE, Place

PREFIX = "qq."  # of the measures
NAME = "[a-z][a-z0-9_]{0,29}"  # of a question or its measure
DECIMAL = r"-?[0-9]{1,5}(?:\.[0-9]{1,3})?"  # a number in a question's settings
TO = r"(?:\.\.+|[-–~〜])"  # between the ends of a scale

Grades = Mapping[str, str]  # one judgment: the answer to each question, by its name
Texts = Mapping[str, str]  # a unit's `OUTPUT`, and its `SOURCE` if it has one
Value = Callable[[str], float | None]  # of an answer; `None` if it does not count
Level = Literal["nominal", "ordinal", "interval"]

OUTPUT, SOURCE = "output", "source"


class Reading(NamedTuple):
    """One way to turn a question's answers into numbers. Their mean is one measure."""

    name: str
    label: str
    question: str
    value: Value
    headers: tuple[str, str]  # the header over its question's columns, and its column's own
    higher_is_better: bool = True
    role: Literal["main", "standardised", "category"] = "main"
    is_strength: bool = False  # no mean, but a fit to all runs' numbers, which are their points


class Scale(NamedTuple):
    """One way to compare assessors' answers. On an ordered scale, higher is more lenient."""

    label: str
    level: Level
    value: Value


class BaseQuestion(ABC):
    """One question of a form. Its texts are stored in English, and translated when shown.

    A kind is a frozen dataclass that is listed in `tasks.judging.forms.KINDS`.
    """

    kind: ClassVar[str]  # also names its templates and its script
    title: ClassVar[str]  # of the kind
    defaults: ClassVar[Mapping[str, str]]  # the kind's settings, as an organizer types them
    has_spans: ClassVar[bool] = False  # whether answers refer to the unit's texts
    is_pairwise: ClassVar[bool] = False  # whether it is asked about two outputs
    # Whether a run that nobody answered it for lacks its measures, or has them as undefined.
    has_optional_measures: ClassVar[bool] = True

    name: str
    label: str
    help: str

    @classmethod
    @abstractmethod
    def from_settings(cls, name: str, label: str, help: str, settings: Mapping[str, str]) -> Self:
        """Return the question for the keys of `defaults`. A problem names its key as the field."""

    @abstractmethod
    def settings(self) -> dict[str, str]:
        """Return what `from_settings` needs to make this question again."""

    @classmethod
    @abstractmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
        """Return the question for its fields, as they come back from JSON."""

    @abstractmethod
    def reworded(self, change: Callable[[str], str]) -> Self:
        """Return the question with each translatable text changed."""

    @property
    @abstractmethod
    def meaning(self) -> object:
        """What must be equal in two rounds, so that their answers can share a measure."""

    @abstractmethod
    def read(self, typed: str, place: Place = NOWHERE) -> str:
        """Return the canonical text of an answer, or refuse it."""

    def check(self, answer: str, texts: Texts, place: Place = NOWHERE) -> None:  # noqa: B027
        """Refuse a canonical answer that does not fit its unit. Called if the kind `has_spans`."""

    def in_words(self, answer: str) -> str:
        """Return the answer in one line, for a reader who does not see the unit."""
        return answer

    def as_block(self, label: str, answer: str, texts: Texts) -> Block | None:
        """Return the answer as it is shown with its unit, if words are not enough."""
        return None

    @abstractmethod
    def readings(self) -> list[Reading]:
        """Return its measures, with translated labels."""

    @abstractmethod
    def scales(self) -> list[Scale]:
        """Return the scales on which agreement is measured."""

    @abstractmethod
    def gap(self, answers: Collection[str]) -> float | None:
        """Return how far distinct answers lie apart, from 0 to 1, or `None` if they agree."""


def lines_of(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def compact(text: str) -> str:
    """Return a setting without spaces, in capitals of normal width."""
    return "".join(unicodedata.normalize("NFKC", text).upper().split())


def split_label(line: str) -> tuple[str, str]:
    """Split `A = 2: Good` into `A=2` and `Good`."""
    head, *label = re.split("[:：]", line, maxsplit=1)
    return compact(head), "".join(label).strip()


def number_text(value: float) -> str:
    """Return the shortest text that gives the same number again."""
    return repr(value + 0.0).removesuffix(".0")
