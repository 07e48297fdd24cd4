"""What several people said of the same units, whether in a round of judging or in the gold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from tasks.reading.files import File


@dataclass(frozen=True)
class Ratings:
    """The answers to one question."""

    label: str
    units: Sequence[Mapping[str, float]]  # each unit once, with its grades by person
    ordinal: bool  # if not, a grade is only the number of a category


@dataclass(frozen=True)
class Annotations:
    ratings: Sequence[Ratings]
    note: str = ""  # what a reader must know to judge the figures


@runtime_checkable
class Annotated(Protocol):
    """A task type whose gold keeps each annotator's own labels."""

    def annotations(self, files: Sequence[File]) -> Annotations:
        """Read them from files that `read_gold` has accepted."""
