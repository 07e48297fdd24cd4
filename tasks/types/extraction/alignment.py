"""Checks that a run in CoNLL has the sheet's sentences, in order, with as many tokens."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from operator import eq

from tasks.common.runs import PARTIAL_RUN
from tasks.i18n import gettext_noop
from tasks.problems import Fault, Findings, Place, Problem, Refused, quoted
from tasks.types.extraction.conll import Sentence

WRONG_TOKEN_COUNT = Fault(
    "wrong-token-count",
    gettext_noop(
        "The number of tokens in this sentence is {count}, and the sheet's has {wanted}: {start}. "
        "Give each token of the sheet one line, with a blank line only after each sentence."
    ),
)
LOST_BLANK_LINE = Fault(
    "wrong-token-count",
    gettext_noop(
        "This sentence has the tokens of two sentences of the sheet. "
        "Put a blank line before this line."
    ),
)
MOVED_SENTENCE = Fault(
    "moved-sentence",
    gettext_noop(
        "This is the sheet's sentence {other}, and the one that belongs here is {start}. "
        "Give all the sentences, in the sheet's order."
    ),
)
TOO_FEW_SENTENCES = Fault(
    "wrong-sentence-count",
    gettext_noop(
        "The file ends with sentence {count}, and the sheet has {wanted}. Add the others."
    ),
)
TOO_MANY_SENTENCES = Fault(
    "wrong-sentence-count",
    gettext_noop("The sheet ends with sentence {wanted}. Remove the lines from here on."),
)
OTHER_TOKENS = Fault(
    "foreign-file",
    gettext_noop(
        "The tokens of this file are not the sheet's: here it has {given}, and the sheet has "
        "{start}. Is it for another task or phase? Start from this task's answer sheet."
    ),
)
CHANGED_TOKENS = Fault(
    "changed-tokens",
    gettext_noop(
        "{count} tokens are not spelled as in the sheet. The first is {given} for {token}. "
        "Their tags are scored by position."
    ),
    singular=gettext_noop(
        "The token {given} is {token} in the sheet. Its tag is scored by position."
    ),
)

MOST_SEARCHES = 100  # for a sentence among all the sheet's

Words = tuple[str, ...]


def words_of(tokens: Sequence[str]) -> Words:
    """Return the tokens without case, and without what a file with no tabs would cut off."""
    return tuple(token.partition(" ")[0].casefold() for token in tokens)


def likeness(one: Words, other: Words) -> float:
    """Return the share of equal words, as far as both go."""
    return sum(map(eq, one, other)) / min(len(one), len(other))


class Alignment:
    """A part's sentences in a run and in the sheet. Nothing but their position pairs them."""

    def __init__(self, given: Sequence[Sentence], asked: Sequence[Sentence], items: Sequence[str]):
        self.has_tokens = all(sentence.has_tokens for sentence in given)
        self.given = given if self.has_tokens else _without_document_tags(given, asked)
        self.asked, self.items = asked, items
        self._given_words = [words_of(sentence.tokens) for sentence in self.given]
        self._asked_words = [words_of(sentence.tokens) for sentence in asked]
        self._pairs = range(min(len(self.given), len(asked)))
        self._searches = 0

    def check(self, allow_partial: bool, findings: Findings) -> None:
        """Raise `Refused` unless the sentences pair up. Stop where the rest is out of step."""
        problems: list[Problem] = []
        for n in self._pairs:
            if (other := self._belongs_at(n)) is not None:
                place, start = self._place(n), _start(self.asked[n])
                raise Refused(*problems, MOVED_SENTENCE(place, other=other + 1, start=start))
            if len(self.given[n].tokens) != len(self.asked[n].tokens):
                problems.append(self._wrong_count(n))
                if not self._fits(n + 1):
                    raise Refused(*([self._foreign(n)] if self._is_foreign() else problems))
        if problems:
            raise Refused(*problems)
        if self.has_tokens:
            self._compare_tokens(findings)
        count, wanted, last = len(self.given), len(self.asked), self.given[-1]
        if count > wanted:
            raise Refused(TOO_MANY_SENTENCES(self.given[wanted].place(""), wanted=wanted))
        if count < wanted and not allow_partial:
            raise Refused(TOO_FEW_SENTENCES(last.place("", -1), count=count, wanted=wanted))
        if count < wanted:
            findings.warn(PARTIAL_RUN(Place(last.file), count=wanted - count, total=wanted))

    def _place(self, n: int, position: int = 0) -> Place:
        return self.given[n].place(self.items[n], position)

    def _likeness(self, n: int, other: int) -> float:
        """Return how like the sheet's sentence `other` the run's sentence `n` is, if it has one."""
        is_given = n < len(self.given)
        return likeness(self._given_words[n], self._asked_words[other]) if is_given else 0

    def _fits(self, n: int) -> bool:
        """Return whether the run and the sheet are in step at this sentence."""
        if n not in self._pairs:
            return False
        if self.has_tokens:
            return self._likeness(n, n) > 0.5
        return len(self.given) == len(self.asked) and (
            len(self.given[n].tags) == len(self.asked[n].tokens)
        )

    def _belongs_at(self, n: int) -> int | None:
        """Return the sheet's other sentence that this one is, even with some tokens respelled."""
        words = self._given_words[n]
        if not self.has_tokens or words == self._asked_words[n]:
            return None
        own, others = self._likeness(n, n), self._positions.get(words, [])[:MOST_SEARCHES]
        if others and own < 0.5 and len(words) > 3:  # a shorter one may be respelled into another
            return min(others, key=lambda other: abs(other - n))
        if own <= 0.5 and self._searches < MOST_SEARCHES:
            self._searches += 1
            others = [at for at, asked in enumerate(self._asked_words) if len(asked) == len(words)]
        for other in others:
            if self._likeness(n, other) > max(0.5, own, self._likeness(other, other)):
                return other
        return None

    @cached_property
    def _positions(self) -> dict[Words, list[int]]:
        found = defaultdict(list)
        for position, words in enumerate(self._asked_words):
            found[words].append(position)
        return found

    def _wrong_count(self, n: int) -> Problem:
        count, wanted = len(self.given[n].tokens), len(self.asked[n].tokens)
        joined = sum(len(sentence.tokens) for sentence in self.asked[n : n + 2])
        if count == joined and not self._fits(n + 1):
            return LOST_BLANK_LINE(self._place(n, wanted))
        start = _start(self.asked[n])
        return WRONG_TOKEN_COUNT(self._place(n), count=count, wanted=wanted, start=start)

    def _is_foreign(self) -> bool:
        """Return whether most of the run's words are nowhere in the sheet, or hardly in order."""
        if not self.has_tokens:
            return False
        given, asked = (
            {pair for words in sentences for pair in zip(("", *words), words, strict=False)}
            for sentences in (self._given_words, self._asked_words)
        )
        return 2 * len(given & asked) < min(len(given), len(asked))

    def _foreign(self, n: int) -> Problem:
        given, start = _start(self.given[n]), _start(self.asked[n])
        return OTHER_TOKENS(self._place(n), given=given, start=start)

    def _compare_tokens(self, findings: Findings) -> None:
        """Warn of respelled tokens. Refuse a run in which much of the text is another."""
        sizes = [len(self.asked[n].tokens) for n in self._pairs]
        strange = [n for n in self._pairs if self._likeness(n, n) < 0.5]
        if 4 * sum(sizes[n] for n in strange) > sum(sizes):
            raise Refused(self._foreign(strange[0]))
        changed = [
            (n, position, *pair)
            for n in self._pairs
            for position, pair in enumerate(
                zip(self.given[n].tokens, self.asked[n].tokens, strict=True)
            )
            if pair[0] != pair[1]
        ]
        if changed:
            n, position, given, token = changed[0]
            spellings = {"given": quoted(given), "token": quoted(token)}
            findings.warn(CHANGED_TOKENS(self._place(n, position), count=len(changed), **spellings))


def _without_document_tags(
    given: Sequence[Sentence], asked: Sequence[Sentence]
) -> Sequence[Sentence]:
    """In a file of tags alone, leave out the tag of each -DOCSTART- line if it has them."""
    counts = [len(sentence.tags) for sentence in given]
    # CoNLL-2003 has a blank line after -DOCSTART-, and CoNLL-2002 has none.
    lengths = [n for s in asked for n in ([0] * s.opens_document + [len(s.tokens)])]
    if counts == [length or 1 for length in lengths]:
        return [sentence for sentence, length in zip(given, lengths, strict=True) if length]
    if counts == [s.opens_document + len(s.tokens) for s in asked]:
        return [s.after(own.opens_document) for s, own in zip(given, asked, strict=True)]
    return given


def _start(sentence: Sentence) -> str:
    return quoted(" ".join(sentence.tokens[:20]))
