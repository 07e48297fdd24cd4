"""A field's value in the forms that people write it. Each type picks what its spec allows."""

import re
import unicodedata

from tasks.i18n import gettext_noop
from tasks.problems import Fault, Place, Refused, quoted
from tasks.reading import limits

NOT_A_STRING = Fault(
    "not-a-string", gettext_noop("{value} is not text. Write it as a string, in double quotes.")
)
BAD_LABEL = Fault("bad-label", gettext_noop("{value} is not a label here. Use one of {allowed}."))
TEXT_TOO_LONG = Fault(
    "text-too-long", gettext_noop("This text has more than {limit} characters. Shorten it.")
)
BROKEN_CHARACTER = Fault(
    "broken-character",
    gettext_noop("Character {position} of this text, {code}, is not a real character. Remove it."),
)

_WHOLE_NUMBER = re.compile(r"([+-]?[0-9]{1,18})(\.0*)?")
_ERROR = re.compile(r"#(N/A|NAME\?|(DIV/0|NULL|NUM|REF|SPILL|VALUE)!)")
_BROKEN = re.compile("[\0\ud800-\udfff]")


def is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def is_spreadsheet_error(text: str) -> bool:
    """Whether this is what a spreadsheet saves in place of a text that it took for a formula."""
    return bool(_ERROR.fullmatch(text))


def whole_number(value: object) -> int | None:
    """12 for `12`, `12.0`, `"12"` and `"１２"`; `None` for what is no whole number."""
    if type(value) is int:
        return value
    if isinstance(value, float | str):
        found = _WHOLE_NUMBER.fullmatch(unicodedata.normalize("NFKC", str(value)).strip())
        return int(found[1]) if found else None
    return None


def scored_text(value: object, place: Place) -> str:
    """Text exactly as it was written: what is scored is never trimmed or normalised."""
    if not isinstance(value, str):
        raise Refused(NOT_A_STRING(place, value=quoted(value)))
    if len(value) > limits.TEXT_CHARACTERS:
        raise Refused(TEXT_TOO_LONG(place, limit=limits.TEXT_CHARACTERS))
    if broken := _BROKEN.search(value):
        code = f"U+{ord(broken[0]):04X}"
        raise Refused(BROKEN_CHARACTER(place, position=broken.start() + 1, code=code))
    return value
