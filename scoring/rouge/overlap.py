"""What every ROUGE measure takes and gives for one reference."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

Sentence = Sequence[Hashable]
Summary = Sequence[Sentence]


class Overlap(NamedTuple):
    """How much two texts share, and how much each holds, in one measure's units."""

    hit: float
    reference: float
    peer: float


def flatten(summary: Summary) -> list[Hashable]:
    return list(chain.from_iterable(summary))


def count_shared(these: Iterable[Hashable], those: Iterable[Hashable]) -> int:
    """Each unit counts as often as the rarer side has it."""
    left = dict(Counter(these))  # a plain dict is quicker to change
    shared = 0
    for unit in filter(left.get, those):
        left[unit] -= 1
        shared += 1
    return shared
