"""A text as surface forms, as stems, and as content words."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from scoring.japanese.numerals import numeral_value
from scoring.japanese.tokenizers import Tokenizer, Word

_FORMAL_NOUNS = frozenset({"所", "為", "くらい", "の", "事", "物", "積り", "訳"})
_FUNCTION_WORDS = ("助詞", "助動詞", "感動詞", "空白", "補助記号", "記号-一般")


def token_views(text: str, tokenizer: Tokenizer) -> dict[str, list[str]]:
    words = tokenizer.words(text)
    return {
        "surface": [word.surface for word in words],
        "stem": [word.lemma for word in words],
        "content": [word for word in _content_words(words) if word not in tokenizer.light_verbs],
    }


def is_function_word(word: Word) -> bool:
    return word.pos.startswith(_FUNCTION_WORDS)


def _content_words(words: Iterable[Word]) -> Iterator[str]:
    for nominal, stretch in groupby(words, _is_nominal):
        if not nominal:
            yield from (word.lemma.strip() for word in stretch if not is_function_word(word))
        elif compound := _compound(stretch):
            yield compound


def _is_nominal(word: Word) -> bool:
    nominal = word.pos.startswith(("名詞", "接尾辞-名詞的")) or word.pos in ("記号-文字", "接頭辞")
    return nominal and word.surface not in _FORMAL_NOUNS


def _compound(nouns: Iterable[Word]) -> str:
    parts = []
    for numeral, stretch in groupby(nouns, lambda word: word.pos == "名詞-数詞"):
        lemmas = "".join(word.lemma.strip() for word in stretch)
        parts.append(str(numeral_value(lemmas)) if numeral and lemmas else lemmas)
    return "".join(parts)
