"""Made-up summaries with the shape of REALSumm's, whose texts are not ours to ship.

As there, 25 systems summarize each article, and the reference has three to five short sentences.
Words follow Zipf's law. A summary repeats phrases of its reference among other words, so that
the mean ROUGE recall is near REALSumm's: about 0.5 for ROUGE-1 and 0.23 for ROUGE-2.
"""

from itertools import accumulate
from random import Random
from typing import NamedTuple

SYSTEMS = 25
_COMMON = "the to a in of and was for on is he with his at has said by from after have been she"
_ENDINGS = ("", "", "", "", "s", "s", "e", "ed", "ing", "er", "ly", "al", "ation", "ment", "ies")


class Pair(NamedTuple):
    summary: str  # a sentence on each line
    reference: str


def news_pairs(count: int) -> list[Pair]:
    writer, pairs = _Writer(), []
    while len(pairs) < count:
        reference = writer.reference()
        pairs += [Pair(_text(writer.summary(reference)), _text(reference)) for _ in range(SYSTEMS)]
    return pairs[:count]


class _Writer:
    def __init__(self) -> None:
        self.random = Random(1)
        self.vocabulary = _COMMON.split() + [self._new_word() for _ in range(12_000)]
        self.weights = list(accumulate(1 / rank for rank in range(2, len(self.vocabulary) + 2)))

    def reference(self) -> list[list[str]]:
        return [self._words(9, 17) for _ in range(self.random.randint(3, 5))]

    def summary(self, reference: list[list[str]]) -> list[list[str]]:
        sources = self.random.sample(reference, self.random.randint(3, len(reference)))
        return [self._retold(source, self.random.choice(reference)) for source in sources]

    def _retold(self, source: list[str], other: list[str]) -> list[str]:
        words = self._words(0, 3)
        for sentence in (source, source, source, other):
            start = self.random.randrange(len(sentence) - 1)
            words += sentence[start : start + self.random.choice((1, 1, 1, 1, 2, 3, 6))]
            words += self._words(1, 5)
        return words

    def _words(self, fewest: int, most: int) -> list[str]:
        count = self.random.randint(fewest, most)
        return self.random.choices(self.vocabulary, cum_weights=self.weights, k=count)

    def _new_word(self) -> str:
        choose, consonants = self.random.choice, "bcdfghlmnprstvw"
        syllables = (choose(consonants) + choose("aeiou") for _ in range(choose((1, 2, 2, 3))))
        return "".join(syllables) + choose(consonants) + choose(_ENDINGS)


def _text(sentences: list[list[str]]) -> str:
    return "\n".join(" ".join(words).capitalize() + "." for words in sentences)
