"""ROUGE-1, -2, -L and -Lsum of a text, as in rouge-score or ROUGE-1.5.5."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache

from scoring.rouge import Score, english, rouge
from scoring.rouge.ngrams import Overlap, Summary, flatten, ngram_overlap
from scoring.rouge.subsequences import subsequence_overlaps
from scoring.tokenizers import TOKENIZERS, Split

KINDS = ("rouge1", "rouge2", "rougeL", "rougeLsum")

Program = Callable[[str, Sequence[str], str, str], dict[str, Score]]

_ORIGINAL_ENGLISH = {"english": english.tokens, "english-stemmed": english.stemmed_tokens}


def by_rouge_score(
    text: str, references: Sequence[str], tokenizer: str, sentences: str = "lines"
) -> dict[str, Score]:
    """Score as rouge-score does: each measure takes the reference with the best F."""
    # Both programs count alike. Our own counting is faster, and avoids importing NLTK.
    split = cache(TOKENIZERS[tokenizer])

    def scores(reference: str) -> list[Score]:
        ours, theirs = split(text), split(reference)
        overlaps = [
            ngram_overlap(ours, theirs, 1),
            ngram_overlap(ours, theirs, 2),
            _lcs_overlap([ours], [theirs]),
            _lcs_overlap(*(_summary(each, sentences, split) for each in (text, reference))),
        ]
        return list(map(_unrounded, overlaps))

    by_kind = zip(KINDS, zip(*map(scores, references), strict=True), strict=True)
    return {kind: max(found, key=lambda score: score.f) for kind, found in by_kind}


def by_original(
    text: str, references: Sequence[str], tokenizer: str, sentences: str = "lines"
) -> dict[str, Score]:
    """Score as ROUGE-1.5.5 does, with the references pooled. Its L is called Lsum here."""
    split = _ORIGINAL_ENGLISH.get(tokenizer, TOKENIZERS[tokenizer])
    peer, *models = summaries = [_summary(each, sentences, split) for each in (text, *references)]
    scores = flat = rouge(peer, models, measures=("n1", "n2", "l"))
    if any(len(summary) > 1 for summary in summaries):
        flat = rouge([flatten(peer)], [[flatten(model)] for model in models], measures=("l",))
    return dict(zip(KINDS, (scores["n1"], scores["n2"], flat["l"], scores["l"]), strict=True))


def _summary(text: str, sentences: str, split: Split) -> list[list[str]]:
    return [split(sentence) for sentence in SPLITTERS[sentences](text) if sentence]


@cache
def _punkt() -> Split:
    """Return NLTK's sentence splitter, untrained, since a trained one must be downloaded."""
    from nltk.tokenize.punkt import PunktSentenceTokenizer

    split: Split = PunktSentenceTokenizer().tokenize
    return split


def _lcs_overlap(peer: Summary, reference: Summary) -> Overlap:
    return subsequence_overlaps(peer, reference, weighted=False)["l"]


def _unrounded(overlap: Overlap) -> Score:
    if not overlap.hit:
        return Score(0.0, 0.0, 0.0)
    recall, precision = overlap.hit / overlap.reference, overlap.hit / overlap.peer
    return Score(recall, precision, 2 * precision * recall / (precision + recall))


PROGRAMS: Mapping[str, Program] = {"rouge-score": by_rouge_score, "1.5.5": by_original}
SPLITTERS: Mapping[str, Split] = {
    "lines": lambda text: text.split("\n"),
    "punkt": lambda text: _punkt()(text),
}
