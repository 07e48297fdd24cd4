"""Highlighting a query's words in a document, also where no spaces separate words."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from tasks.item_view import Piece

LONGEST_QUERY = 1000  # characters
LONGEST_HIGHLIGHTED = 100_000  # the rest of a document is plain, so that it appears quickly

_HAN, _HIRAGANA, _KATAKANA = "\u3005\u3400-\u9fff\uf900-\ufaff", "\u3041-\u309f", "\u30a1-\u30ff"
_HANGUL, _THAI_TO_KHMER = "\uac00-\ud7a3", "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_UNSPACED = _HAN + _HIRAGANA + _KATAKANA + _HANGUL + _THAI_TO_KHMER
_WORD = re.compile(
    f"(?P<compound>[{_HAN}]+|[{_HANGUL}]+)|(?P<hiragana>[{_HIRAGANA}]+)"
    f"|(?P<whole>[{_KATAKANA}]+|[{_THAI_TO_KHMER}]+)|(?P<spaced>[^ {_UNSPACED}]+)"
)
_LETTER = rf"[^\W_{_UNSPACED}]"
_ENDING = "(?:ies|ied|ing|es|ed|s|e|y)"
_STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about an and any are as at be been by can could did do does for from had has have how i
        if in into is it its of on or s should that the their there these this to was were what when
        where which who why will with would""",
    )
)
# Hiragana are mostly grammar. What is left without these may be a word, as in りんごの.
_PARTICLES = re.compile(
    "について|における|による|どのよう|ような|ため|する|した|して|され|ている|たい|です|ます|ある|こと|とは"
    "|^[のをにはがとでへやも]|[のをにはがとでへやも]$"
)
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}  # Ａ as A, at the same position


def highlighted(text: str, query: str) -> list[Piece]:
    """Return the text in pieces, with the query's words highlighted."""
    pattern, marked = _pattern(query[:LONGEST_QUERY]), list[list[int]]()
    for found in pattern.finditer(text[:LONGEST_HIGHLIGHTED].translate(_NARROW)) if pattern else ():
        start, end = found.span(1)
        if marked and start <= marked[-1][1]:
            marked[-1][1] = max(end, marked[-1][1])
        else:
            marked.append([start, end])
    edges = [0, *(edge for span in marked for edge in span), len(text)]
    pieces = (Piece(text[edges[n] : edges[n + 1]], n % 2 == 1) for n in range(len(edges) - 1))
    return [piece for piece in pieces if piece.text]


@lru_cache(maxsize=256)
def _pattern(query: str) -> re.Pattern[str] | None:
    spaced, unspaced = set[str](), set[str]()
    for found in _WORD.finditer(_without_punctuation(query)):
        if found.lastgroup == "spaced":
            spaced.update(_inflected(found[0]))
        else:
            unspaced.update(_substrings(found[0], found.lastgroup))
    choices = sorted(unspaced, key=len, reverse=True)
    if spaced:
        choices.append(f"(?<!{_LETTER})(?:{'|'.join(sorted(spaced))})(?!{_LETTER})")
    # A lookahead, so that matches may overlap.
    return re.compile(f"(?=({'|'.join(choices)}))", re.IGNORECASE) if choices else None


def _without_punctuation(query: str) -> str:
    text = unicodedata.normalize("NFKC", query)
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in text)


def _inflected(word: str) -> Iterator[str]:
    """Yield a pattern for the word with any of the usual English endings."""
    if word.lower() in _STOP_WORDS and not (len(word) > 1 and word.isupper()):  # WHO is a name
        return
    stem = re.sub(f"(?<=...){_ENDING}$", "", word.lower())
    yield re.escape(word)
    if len(stem) > 3:
        yield f"{re.escape(stem)}{_ENDING}?"
    elif len(stem) == 3:  # with every ending, "car" would find "care"
        yield f"{re.escape(word.lower().removesuffix('s'))}s?"


def _substrings(word: str, script: str | None) -> list[str]:
    """Return what to look for. A compound is found by its pairs of characters, and so in part."""
    if script == "compound":
        return [word[start : start + 2] for start in range(max(1, len(word) - 1))]
    if script == "hiragana":
        return [each for each in _PARTICLES.split(word) if len(each) > 2]
    return [word]
