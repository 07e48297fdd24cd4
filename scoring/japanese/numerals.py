"""Numerals as the PoliInfo scorer reads them.

The value is often not the number meant (二十 gives 2). The official figures depend on that.
"""

import re

_MYRIADS = re.compile(r"(?:([^兆億万]+)兆)?(?:([^兆億万]+)億)?(?:([^兆億万]+)万)?([^兆億万]*)")
_PLACES = re.compile(r"([^千百十]*)千([^千百十]*)百([^千百十]*)十")
_DIGITS = str.maketrans("〇一二三四五六七八九", "0123456789")
_MOST_DIGITS = 4000  # Python refuses to convert much longer numbers


def numeral_value(lemmas: str) -> int:
    parts = _MYRIADS.match(lemmas.replace("ゼロ-zero", "〇").replace("零", "〇"))
    assert parts is not None  # every part of the pattern is optional
    scales = (10**12, 10**8, 10**4, 1)
    return sum(
        _below_myriad(part) * scale for part, scale in zip(parts.groups(""), scales, strict=True)
    )


def _below_myriad(text: str) -> int:
    if places := _PLACES.match(text):
        return sum(
            scale for digits, scale in zip(places.groups(), (1000, 100, 10), strict=True) if digits
        )
    return int(re.sub(r"[^0-9]", "", text.translate(_DIGITS))[:_MOST_DIGITS] or 0)
