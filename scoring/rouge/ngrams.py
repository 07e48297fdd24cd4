"""ROUGE-N and ROUGE-SU4: shared units, each counted as often as the rarer side has it."""

from collections import Counter
from collections.abc import Hashable

from scoring.rouge.overlap import Overlap, Sentence

LONGEST_SKIP = 4


def ngram_overlap(peer: Sentence, reference: Sentence, n: int) -> Overlap:
    return _overlap(_ngrams(peer, n), _ngrams(reference, n))


def skip_bigram_overlap(peer: Sentence, reference: Sentence) -> Overlap:
    return _overlap(_skip_units(peer), _skip_units(reference))


def _ngrams(tokens: Sentence, n: int) -> Counter[Hashable]:
    return Counter(zip(*(tokens[start:] for start in range(n)), strict=False))


def _skip_units(tokens: Sentence) -> Counter[Hashable]:
    # The original leaves out the last token's unigram.
    units: Counter[Hashable] = Counter(zip(tokens[:-1], strict=False))
    for distance in range(1, LONGEST_SKIP + 2):
        units.update(zip(tokens, tokens[distance:], strict=False))
    return units


def _overlap(peer: Counter[Hashable], reference: Counter[Hashable]) -> Overlap:
    hit = sum(min(peer[unit], reference[unit]) for unit in peer.keys() & reference.keys())
    return Overlap(hit, reference.total(), peer.total())
