"""ROUGE as ROUGE-1.5.5 computes it, also where that program departs from its paper."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from scoring.rouge.ngrams import ngram_overlap, skip_bigram_overlap
from scoring.rouge.overlap import Overlap, Summary, flatten
from scoring.rouge.subsequences import WEIGHT, lcs_overlap, weighted_lcs_overlap

__all__ = ["MEASURES", "Score", "rouge"]

MEASURES = ("n1", "n2", "n3", "n4", "l", "su4", "w1.2")
DECIMALS = 5


class Score(NamedTuple):
    recall: float
    precision: float
    f: float


def rouge(
    peer: Summary,
    references: Sequence[Summary],
    combine: Literal["average", "best"] = "average",
) -> dict[str, Score]:
    """Score a summary, given as sentences of tokens, against one or more references.

    `average` pools the references' counts; `best` keeps, for each measure, the reference
    with the highest recall.
    """
    if combine not in ("average", "best"):
        raise ValueError(f"combine must be 'average' or 'best', not {combine!r}")
    if not references:
        raise ValueError("ROUGE needs at least one reference")
    by_reference = [_overlaps(peer, reference) for reference in references]
    scores = {}
    for name in MEASURES:
        overlaps = [found[name] for found in by_reference]
        if combine == "best":
            overlaps = [max(overlaps, key=lambda overlap: _merit(name, overlap))]
        scores[name] = _score(name, overlaps)
    return scores


def _overlaps(peer: Summary, reference: Summary) -> dict[str, Overlap]:
    peer_tokens, reference_tokens = flatten(peer), flatten(reference)
    return {
        **{f"n{n}": ngram_overlap(peer_tokens, reference_tokens, n) for n in (1, 2, 3, 4)},
        "l": lcs_overlap(peer, reference),
        "su4": skip_bigram_overlap(peer_tokens, reference_tokens),
        "w1.2": weighted_lcs_overlap(peer, reference),
    }


def _merit(name: str, overlap: Overlap) -> float:
    """The recall by which the original picks a best reference; each measure has its own."""
    recall = _share(overlap.hit, overlap.reference)
    if name == "w1.2":
        return float(recall ** (1 / WEIGHT))
    return recall if name == "l" else round(recall, DECIMALS)


def _score(name: str, overlaps: Sequence[Overlap]) -> Score:
    # The original weights W's reference length a second time.
    weight = WEIGHT if name == "w1.2" else 1
    hit = sum(overlap.hit for overlap in overlaps)
    recall = _share(hit, sum(overlap.reference**weight for overlap in overlaps))
    precision = _share(hit, sum(overlap.peer for overlap in overlaps))
    recall = round(recall ** (1 / weight), DECIMALS)
    precision = round(precision ** (1 / weight), DECIMALS)
    f = _share(precision * recall, 0.5 * precision + 0.5 * recall)
    return Score(recall, precision, round(f, DECIMALS))


def _share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0
