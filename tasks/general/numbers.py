"""A number as people and spreadsheets write it."""

import re
import unicodedata

LARGEST = 1e100  # squares of it can still be summed

_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")


def as_number(value: object) -> float | None:
    """`0,5` is a half, but `1,000` could be either of two numbers, and so is none."""
    if isinstance(value, str):
        text = unicodedata.normalize("NFKC", value).strip().replace("−", "-")
        if len(text) > 400 or _THOUSANDS.fullmatch(text):
            return None
        text = text.replace(",", ".")
        value = float(text) if _NUMBER.fullmatch(text) else None
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return float(value) if abs(value) <= LARGEST else None
