"""ROUGE-1, -2, -L and -Lsum of a text, by either program. A line is a sentence."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from types import SimpleNamespace

from scoring.rouge import Score, english, rouge
from scoring.words import TOKENIZERS, Split

KINDS = ("rouge1", "rouge2", "rougeL", "rougeLsum")

Program = Callable[[str, Sequence[str], str], dict[str, Score]]

_ORIGINAL_ENGLISH = {"english": english.tokens, "english-stemmed": english.stemmed_tokens}


def by_rouge_score(text: str, references: Sequence[str], tokenizer: str) -> dict[str, Score]:
    """Each measure takes the reference that gives it the best F."""
    from rouge_score.rouge_scorer import RougeScorer

    split = SimpleNamespace(tokenize=cache(TOKENIZERS[tokenizer]))
    scores = RougeScorer(KINDS, tokenizer=split).score_multi(references, text)
    return {kind: Score(s.recall, s.precision, s.fmeasure) for kind, s in scores.items()}


def by_original(text: str, references: Sequence[str], tokenizer: str) -> dict[str, Score]:
    """The references' counts are pooled. What ROUGE-1.5.5 calls L is Lsum here."""
    split = _ORIGINAL_ENGLISH.get(tokenizer, TOKENIZERS[tokenizer])
    peer, *models = summaries = [_sentences(each, split) for each in (text, *references)]
    scores = flat = rouge(peer, models, measures=("n1", "n2", "l"))
    if any(len(summary) > 1 for summary in summaries):
        peer, *models = ([[t for sentence in summary for t in sentence]] for summary in summaries)
        flat = rouge(peer, models, measures=("l",))
    return dict(zip(KINDS, (scores["n1"], scores["n2"], flat["l"], scores["l"]), strict=True))


def _sentences(text: str, split: Split) -> list[list[str]]:
    return [split(line) for line in text.split("\n") if line]


PROGRAMS: Mapping[str, Program] = {"rouge-score": by_rouge_score, "1.5.5": by_original}
