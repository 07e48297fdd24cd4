"""Bytes to text. A wrong guess would change scores in silence, so what is unclear is refused."""

import codecs
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from tasks.i18n import gettext_noop
from tasks.problems import Fault, Place, Refused
from tasks.reading.files import File

NOT_TEXT = Fault(
    "not-text",
    gettext_noop("This is not plain text, or it is damaged. Save it as text in UTF-8."),
)
UNCLEAR_ENCODING = Fault(
    "unclear-encoding",
    gettext_noop("This line is not in UTF-8, and its encoding is unclear. Save the file as UTF-8."),
)

_MARKS = {  # UTF-32's come first: one of them starts like UTF-16's
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
}
_UNMARKED = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")

_STRETCH = re.compile(r"[^\0-\x7f]{1,100}")
_STRETCHES_READ = 1000
_MOST_ODD = 0.25  # of the characters outside ASCII
_MOST_WITHOUT_KANA = 15  # different characters; Chinese and Korean also decode as EUC-JP
_KANA = re.compile("[ぁ-ヶ]")
_WESTERN = re.compile(
    # A little punctuation around a letter or two. Ã and Â before a sign are damaged UTF-8.
    r"(?![ÃÂ][^A-Za-zÀ-ÿ])[‘“„«¿¡–—…\xa0]{0,2}(?P<letters>[À-ÖØ-öø-ÿŒœŠšž]{0,2})"
    r"[‘’“”«»–—…€£¢°ºª·•§©®™±×÷µ²³¼½¾´\xa0]{0,2}(?:(?<=’)[À-ÿœ])?"
)


class _Stretch(NamedTuple):
    """Characters outside ASCII, in a row."""

    text: str
    touches_letter: bool


def decode(file: File) -> str:
    data = file.data
    for encoding, marks in _MARKS.items():
        if data.startswith(marks):
            return _plain(file, _read(data, encoding))
    if b"\0" in data:
        # Without a mark, the ASCII with which every format starts tells the width and the order.
        readings = (_read(data, encoding) for encoding in _UNMARKED)
        return _plain(file, next((text for text in readings if text and text[:2].isascii()), None))
    try:
        return data.decode().removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        likely = [] if data.startswith(codecs.BOM_UTF8) else list(_likely_readings(data))
        if len(likely) != 1:
            line = data.count(b"\n", 0, error.start) + 1
            raise Refused(UNCLEAR_ENCODING(Place(file.name, line))) from error
        return likely[0]


def _read(data: bytes, encoding: str) -> str | None:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError:
        return None


def _plain(file: File, text: str | None) -> str:
    if text is None or "\0" in text:
        raise Refused(NOT_TEXT(Place(file.name)))
    return text


def _likely_readings(data: bytes) -> Iterator[str]:
    """Most bytes are valid in several code pages, so each reading must look like its language."""
    pages = {"cp932": _is_japanese, "euc_jp": _is_japanese, "cp1252": _is_western}
    for encoding, is_likely in pages.items():
        if (text := _read(data, encoding)) and (found := _stretches(text)) and is_likely(found):
            yield text


def _stretches(text: str) -> list[_Stretch]:
    found = []
    for match in islice(_STRETCH.finditer(text), _STRETCHES_READ):
        start, end = match.span()
        neighbours = text[max(0, start - 1) : start] + text[end : end + 1]
        found.append(_Stretch(match[0], any(c.isalpha() for c in neighbours)))
    return found


def _is_japanese(stretches: list[_Stretch]) -> bool:
    characters = "".join({c for stretch in stretches for c in stretch.text})
    if len(characters) > _MOST_WITHOUT_KANA and not _KANA.search(characters):
        return False
    return _is_seldom(_odd_in_japanese, stretches)


def _is_western(stretches: list[_Stretch]) -> bool:
    return _is_seldom(_odd_in_western, stretches)


def _is_seldom(count_odd: Callable[[_Stretch], int], stretches: list[_Stretch]) -> bool:
    return sum(map(count_odd, stretches)) <= _MOST_ODD * sum(len(s.text) for s in stretches)


def _odd_in_japanese(stretch: _Stretch) -> int:
    if stretch.touches_letter and len(stretch.text) == 1 and stretch.text >= "一":
        return 1  # what becomes of an accent or an apostrophe: don’t reads as don稚
    # In this code page, signs and kana lead with 81 to 83 or 87, and common kanji with 88 to 98.
    codes = (character.encode("cp932", "replace") for character in stretch.text)
    return sum(not (b"\x81" < code < b"\x83\x97" or b"\x87" < code < b"\x98\x73") for code in codes)


def _odd_in_western(stretch: _Stretch) -> int:
    found = _WESTERN.fullmatch(stretch.text)
    is_usual = found and (stretch.touches_letter or not found["letters"] or len(stretch.text) == 1)
    return 0 if is_usual else len(stretch.text)
