"""What every ROUGE measure takes and gives for one reference."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

Sentence = Sequence[Hashable]
Summary = Sequence[Sentence]


class Overlap(NamedTuple):
    """How much two texts share, and how much each holds, in one measure's units."""

    hit: float
    reference: float
    peer: float


def flatten(summary: Summary) -> list[Hashable]:
    return [token for sentence in summary for token in sentence]
