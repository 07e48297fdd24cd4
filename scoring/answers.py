"""Exact match and token F1 of a short answer, as SQuAD 2.0's official script computes them."""

import re
import string
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from scoring.tokenizers import TOKENIZERS, Letters, Split

Tokens = Sequence[str]

_WITHOUT_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLE = re.compile(r"\b(a|an|the)\b")


def squad_tokens(text: str) -> list[str]:
    """Return the words in lower case, without ASCII punctuation and English articles."""
    return _ARTICLE.sub(" ", text.lower().translate(_WITHOUT_PUNCTUATION)).split()


ANSWER_TOKENIZERS: Mapping[str, Split] = {"squad": squad_tokens, "words": TOKENIZERS["words"]}


def fitting_tokenizer(answers: Iterable[str]) -> str:
    """Return `words` if half of the answers with letters are in a script that has no spaces."""
    # Answers are counted, and not letters: a name in Latin letters has many more of those.
    worded = [answer for answer in answers if any(map(str.isalpha, answer))]
    unspaced = sum(not text.isascii() and Letters([text]).unspaced_share > 0 for text in worded)
    return "words" if worded and 2 * unspaced >= len(worded) else "squad"


def right_answers(references: Iterable[str], split: Split) -> list[Tokens]:
    """Return the references that have tokens. If none has, the empty answer is the right one."""
    return [tokens for tokens in map(split, references) if tokens] or [[]]


def token_f1(answer: Tokens, reference: Tokens) -> float:
    if not answer or not reference:
        return float(not answer and not reference)
    shared = (Counter(answer) & Counter(reference)).total()
    return 2 * shared / (len(answer) + len(reference))


def score_answer(answer: str, references: Iterable[str], split: Split) -> dict[str, float]:
    """Return F1 and exact match, each against the reference that is best for it."""
    tokens, right = split(answer), right_answers(references, split)
    f1 = max(token_f1(tokens, reference) for reference in right)
    return {"f1": f1, "exact_match": float(tokens in right)}
