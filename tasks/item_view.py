"""The blocks from which a task type builds its view of one item. The portal renders them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

from tasks.tables.model import Table


class Piece(NamedTuple):
    text: str
    highlighted: bool = False
    role: str = ""  # "first" and "second" are highlighted in colours of their own


@dataclass(frozen=True)
class Text:
    kind: ClassVar[str] = "text"

    label: str
    pieces: Sequence[Piece]
    folded: bool = False  # long, and shown on request
    markable: str = ""  # "output" or "source", if an assessor marks errors in it

    @classmethod
    def plain(cls, label: str, text: str, folded: bool = False) -> Self:
        return cls(label, [Piece(text)], folded)


@dataclass(frozen=True)
class Tokens:
    kind: ClassVar[str] = "tokens"

    label: str
    pieces: Sequence[Piece]


class Span(NamedTuple):
    """A range that includes both ends. It is empty if it ends before it starts."""

    start: int
    end: int

    @property
    def length(self) -> int:
        return max(0, self.end - self.start + 1)

    def overlap(self, other: "Span") -> "Span":
        return Span(max(self.start, other.start), min(self.end, other.end))


@dataclass(frozen=True)
class Spans:
    kind: ClassVar[str] = "spans"

    label: str
    gold: Span
    run: Span

    @property
    def extent(self) -> Span:
        ends = [*self.gold, *(self.run if self.run.length else ())]
        return Span(min(ends), max(ends))


@dataclass(frozen=True)
class Marked:
    """The errors that one person marked."""

    kind: ClassVar[str] = "marked"

    label: str
    passages: Sequence[Sequence[Piece]]  # the texts that have any, with those highlighted
    notes: Sequence[tuple[Piece, str]]  # each error's words, and what was said of it


@dataclass(frozen=True)
class Document:
    """A segment among the other segments of its document."""

    kind: ClassVar[str] = "document"

    label: str
    segments: Sequence[tuple[int, str, str]]  # each one's number, source and output
    current: int  # its number


class Side(NamedTuple):
    answer: str  # the preference that chooses it
    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Pair:
    """Two outputs side by side."""

    kind: ClassVar[str] = "pair"

    sides: Sequence[Side]


Block = Text | Tokens | Spans | Marked | Document | Pair | Table
