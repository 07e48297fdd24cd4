"""What both formats share: elements, the interface of a sheet, and the gold."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from tasks.base import AnyTaskType
from tasks.common.catalog import Catalog
from tasks.common.rows import Row
from tasks.problems import Findings, Problem
from tasks.reading.files import File
from tasks.reading.records import fold

# A span or a tuple: its value for each key. Offsets are numbers, and all else is text.
Element = tuple[Any, ...]
Passage = str | Sequence[str]  # offsets count its characters, or its tokens
ElementsOf = Callable[[str], Sequence[Element]]

UNLABELLED = ""

_START = re.compile("start|begin")


@dataclass(frozen=True)
class Shape:
    """The keys that must be equal for two elements to match."""

    keys: tuple[str, ...]
    label: str = ""  # the key that has measures for each of its values, if any

    @cached_property
    def offsets(self) -> list[tuple[int, int]]:
        """Return the positions of each pair of keys such as `head_start` and `head_end`."""
        names = list(map(fold, self.keys))
        ends = ((at, _START.sub("end", name)) for at, name in enumerate(names))
        return [(at, names.index(end)) for at, end in ends if end != names[at] and end in names]

    @property
    def is_one_span(self) -> bool:
        """Return whether an element is a span with nothing but its label."""
        return len(self.offsets) == 1 and len(self.keys) == 2 + bool(self.label)

    def label_of(self, element: Element) -> str:
        return element[self.keys.index(self.label)] if self.label else UNLABELLED

    def spans_of(self, element: Element) -> list[tuple[int, int]]:
        """Return the element's spans, without those whose offsets are null."""
        return [(element[start], element[end]) for start, end in self.offsets if element[end] != ""]


SPAN = Shape(("start", "end", "label"), "label")


class Tagged(NamedTuple):
    """A run's answer in CoNLL, with the tokens of the sheet that it was checked against."""

    tokens: Sequence[str]
    tags: Sequence[str]


class Listed(NamedTuple):
    """A run's answer in records."""

    keys: Sequence[str]
    elements: Sequence[Element]


Answers = Mapping[str, Tagged | Listed]


@dataclass(frozen=True)
class Sheet(ABC):
    catalog: Catalog
    shape: Shape
    labels: Sequence[str]  # none if an organizer's own sheet does not tell them
    texts: Mapping[str, Passage]  # none if the sheet has no text

    @abstractmethod
    def check(self, files: Sequence[File], findings: Findings) -> Answers: ...

    @abstractmethod
    def elements_in(self, item: str, answers: Answers) -> Sequence[Element] | None:
        """Return a run's elements, or `None` if it does not answer this item.

        That includes an answer to an earlier sheet that cannot be compared with this one.
        """

    @abstractmethod
    def write(self, task: AnyTaskType, inputs: Mapping[str, Row]) -> list[File]: ...

    @abstractmethod
    def write_run(self, stem: str, elements_of: ElementsOf) -> list[File]: ...


@dataclass(frozen=True)
class Gold:
    sheet: Sheet
    elements: Mapping[str, Sequence[Element]]  # in the order of the catalog's items
    inputs: Mapping[str, Row]
    decided: Mapping[str, str]  # the options that the gold settled
    warnings: Sequence[Problem] = ()
    documents: Mapping[str, str] = field(default_factory=dict)  # of the items that are in one

    @cached_property
    def labels(self) -> list[str]:
        """Return the labels that have measures. Any other label is only a wrong answer."""
        return self.labels_in(self.sheet.catalog.items)

    @cached_property
    def label_numbers(self) -> dict[str, int]:
        """Return the numbers by which the tallies' columns name the labels."""
        return {label: number for number, label in enumerate(self.labels)}

    def labels_in(self, items: Sequence[str]) -> list[str]:
        label_of = self.sheet.shape.label_of
        return sorted({label_of(element) for item in items for element in self.elements[item]})


def are_texts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(each, str) for each in value)
