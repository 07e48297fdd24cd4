"""Any text as LaTeX that prints it."""

import re
import unicodedata

from tasks.tables.widths import is_japanese, width

_ESCAPES = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
    # After the \\ that ends a row, these two would be read as its arguments.
    "[": "{[}",
    "*": "{*}",
    "–": "--",
    "†": r"\dag{}",
    "‡": r"\ddag{}",
    "§": r"\S{}",
    "¶": r"\P{}",
    # Our own labels have these, and pdfLaTeX knows them only in mathematics.
    "∞": r"$\infty$",
    "−": "$-$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "≈": r"$\approx$",
    "α": r"$\alpha$",
    "κ": r"$\kappa$",
    "ρ": r"$\rho$",
    "τ": r"$\tau$",
}
_TOKEN = re.compile(r"(?P<apostrophe>(?<=\w)'(?=\w))|(?P<ligature>[-–](?=[-–])|,(?=,))|.")
_UP_TO_PUNCTUATION = re.compile(r"[^/.?&=_|:-]*[/.?&=_|:-]*")
_VARIATION_SELECTORS = re.compile("[\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_BREAK = r"\allowbreak{}"


def escape(text: str, room: float = 14) -> str:
    """A word wider than `room` ems, such as a URL, may break over lines. It gains no hyphen."""
    words = printable(text).split(" ")
    return " ".join(
        _BREAK.join(_TOKEN.sub(_token, piece) for piece in _pieces(word, room)) for word in words
    )


def printable(text: str) -> str:
    """On one line, and without the characters that have no shape."""
    text = _VARIATION_SELECTORS.sub("", unicodedata.normalize("NFC", text))
    text = re.sub(r"[^\S\u3000]+", " ", text)
    return "".join(c for c in text if unicodedata.category(c) not in ("Cc", "Cf", "Cs"))


def widest_word(text: str) -> float:
    return max(map(width, "".join(" " if is_japanese(c) else c for c in text).split()), default=0)


def _pieces(word: str, room: float) -> list[str]:
    if widest_word(word) <= room:
        return [word]
    pieces = []
    for piece in filter(None, _UP_TO_PUNCTUATION.findall(word)):
        pieces += [piece] if widest_word(piece) <= room else re.findall(".{1,3}", piece)
    return pieces


def _token(match: re.Match[str]) -> str:
    if match["apostrophe"]:
        return "'"
    return _ESCAPES.get(match[0], match[0]) + ("{}" if match["ligature"] else "")
