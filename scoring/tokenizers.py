"""Tokenizers that split generated text into words, without case and punctuation."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache, partial

from scoring.japanese.tokenizers import TOKENIZERS as JAPANESE
from scoring.japanese.word_forms import token_views

Split = Callable[[str], list[str]]

ENGLISH = ("english", "english-stemmed")
# The morphological analyser behind each Japanese tokenizer.
ANALYSERS = {**JAPANESE, "unidic-content": JAPANESE["unidic"]}

_UNSPACED = ("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR")
_KANA = re.compile("[ぁ-ヶｦ-ﾝ]")
_JOINERS = "\u200c\u200d"


class _Kinds(dict[int, str]):
    """A `str.translate` table: w is a letter or digit, u one of an unspaced script, m a mark."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if character.isalnum():
            name = unicodedata.name(character, "").removeprefix("HALFWIDTH ")
            kind = "u" if name.startswith(_UNSPACED) else "w"
        else:
            kind = "m" if unicodedata.category(character)[0] == "M" else " "
        self[code] = kind
        return kind


_KINDS = _Kinds(dict.fromkeys(map(ord, _JOINERS), "m"))


def _cut(pattern: str, text: str) -> list[str]:
    # Not `\w`: it leaves out marks, and so cuts a Hindi word at every vowel.
    text = text.lower()
    return [text[slice(*found.span())] for found in re.finditer(pattern, text.translate(_KINDS))]


def _english(text: str) -> list[str]:
    from rouge_score.tokenize import tokenize

    return list(tokenize(text, None))


def _english_stemmed(text: str) -> list[str]:
    return [stem for token in _english(text) for stem in _stem(token)]


@lru_cache(maxsize=50_000)
def _stem(token: str) -> tuple[str, ...]:
    return tuple(_stemming_tokenizer()(token))


@cache
def _stemming_tokenizer() -> Split:
    from rouge_score.tokenizers import DefaultTokenizer

    split: Split = DefaultTokenizer(use_stemmer=True).tokenize
    return split


def _japanese(name: str, text: str) -> list[str]:
    surfaces = (word.surface for word in JAPANESE[name].words(text))
    return [surface.lower() for surface in surfaces if any(map(str.isalnum, surface))]


def _content_words(text: str) -> list[str]:
    """Return the lemmas that PoliInfo's scorer counts. It keeps their case."""
    return token_views(text, JAPANESE["unidic"])["content"]


TOKENIZERS: Mapping[str, Split] = {
    "english": _english,
    "english-stemmed": _english_stemmed,
    "words": partial(_cut, "um*|w[wm]*"),
    "characters": partial(_cut, "[uw]m*"),
    **{name: partial(_japanese, name) for name in JAPANESE},
    "unidic-content": _content_words,
}


def spaced_out(text: str) -> str:
    """Return the text with spaces around each letter of a script that is written without them."""
    cuts = [end for found in re.finditer("um*", text.translate(_KINDS)) for end in found.span()]
    return " ".join(text[a:b] for a, b in zip([0, *cuts], [*cuts, len(text)], strict=True))


class Letters:
    """The letters of some texts, counted, to tell which tokenizers can read them."""

    def __init__(self, texts: Iterable[str]) -> None:
        found = Counter("".join(texts))
        self._counts = Counter({c: n for c, n in found.items() if _is_letter(c)})

    def dropped_by(self, tokenizer: str) -> str:
        """Return the letters that this tokenizer drops, the most frequent first."""
        if tokenizer not in ENGLISH:
            return ""
        return "".join(letter for letter, _ in self._counts.most_common() if not letter.isascii())

    def share(self, letters: Iterable[str]) -> float:
        return sum(self._counts[letter] for letter in letters) / (self._counts.total() or 1)

    @property
    def unspaced_share(self) -> float:
        return self.share(letter for letter in self._counts if _KINDS[ord(letter)] == "u")

    @property
    def best_tokenizer(self) -> str:
        """Return a tokenizer that drops no letter. Kana tell Japanese from Chinese."""
        return "unidic" if self.share(filter(_KANA.match, self._counts)) > 0.25 else "words"


def _is_letter(character: str) -> bool:
    """Return whether this is a letter, an accent or a vowel sign, and no emoji selector."""
    return unicodedata.category(character)[0] in "LM" and not "\ufe00" <= character <= "\ufe0f"
