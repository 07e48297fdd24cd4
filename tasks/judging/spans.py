"""Marked errors: their JSON, and how they are shown in their text. Offsets are code points."""

import json
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from tasks.i18n import gettext_noop
from tasks.item_view import Piece
from tasks.judging.questions import OUTPUT, SOURCE
from tasks.problems import NOWHERE, Fault, Place, Refused, quoted
from tasks.reading.values import whole_number

NOT_A_LIST = Fault(
    "bad-errors",
    gettext_noop("{value} is not a JSON list of errors, such as {example}. Write [] for none."),
)
TOO_MANY = Fault(
    "bad-errors", gettext_noop("This marks more than {limit} errors. Keep the worst of them.")
)
UNKNOWN_KEY = Fault(
    "bad-errors", gettext_noop("An error has the key {value}. Use only these keys: {allowed}.")
)
BAD_SPAN = Fault(
    "bad-span",
    gettext_noop(
        "{value} is not a span. “in” is output or source, and start and end are whole numbers "
        "from 0, with start first. For something missing, leave out both numbers."
    ),
)

MOST_ERRORS = 100
KEYS = ("in", "start", "end", "severity", "category")
_EXAMPLE = '[{"in": "output", "start": 4, "end": 9, "severity": "major"}]'


class Error(NamedTuple):
    text: str  # `OUTPUT` or `SOURCE`; empty where something is missing, which has no span
    start: int
    end: int  # the first character after it
    severity: str
    category: str


def read_errors(typed: str, place: Place) -> list[Error]:
    """Return the errors in a JSON list. The question checks their severities and categories."""
    try:
        listed = json.loads(typed)
    except (ValueError, RecursionError):
        listed = None
    if not (isinstance(listed, list) and all(isinstance(each, dict) for each in listed)):
        raise Refused(NOT_A_LIST(place, value=quoted(typed), example=_EXAMPLE))
    if len(listed) > MOST_ERRORS:
        raise Refused(TOO_MANY(place, limit=MOST_ERRORS))
    return [_error(fields, place) for fields in listed]


@lru_cache(maxsize=16_384)  # each of a question's measures reads the same answers
def errors_in(answer: str) -> Sequence[Error]:
    """Return the errors in a canonical answer."""
    return tuple(read_errors(answer, NOWHERE))


def write_errors(errors: Iterable[Error]) -> str:
    """Return the canonical answer, which is the same for the same errors in any order."""

    def fields(error: Error) -> dict[str, object]:
        span = dict(zip(KEYS[:3], error[:3], strict=True)) if error.text else {}
        category = {"category": error.category} if error.category else {}
        return {**span, "severity": error.severity, **category}

    ordered = sorted(errors, key=lambda error: (not error.text, error))
    return json.dumps(list(map(fields, ordered)), ensure_ascii=False)


def marked_pieces(text: str, errors: Sequence[Error], role: Callable[[Error], str]) -> list[Piece]:
    """Return the text with the errors highlighted. Where they overlap, it has all their roles."""
    cuts = sorted({0, len(text), *(at for error in errors for at in (error.start, error.end))})
    pieces = []
    for start, end in pairwise(cuts):
        roles = [role(error) for error in errors if error.start <= start < error.end]
        overlap = ["overlap"] if len(roles) > 1 else []
        pieces.append(Piece(text[start:end], bool(roles), " ".join(sorted({*roles, *overlap}))))
    return pieces


def _error(fields: dict[str, Any], place: Place) -> Error:
    # A key such as `begin` must not turn a span into something missing.
    if unknown := [key for key in fields if key not in KEYS]:
        raise Refused(UNKNOWN_KEY(place, value=quoted(unknown[0]), allowed=", ".join(KEYS)))
    severity, category = (str(fields.get(key) or "").strip() for key in KEYS[3:])
    if fields.get("start") is None and fields.get("end") is None:
        return Error("", 0, 0, severity, category)
    text = str(fields.get("in") or OUTPUT).strip().lower()
    start, end = whole_number(fields.get("start")), whole_number(fields.get("end"))
    if text not in (OUTPUT, SOURCE) or start is None or end is None or not 0 <= start <= end:
        span = {key: fields[key] for key in KEYS[:3] if key in fields}
        raise Refused(BAD_SPAN(place, value=quoted(span)))
    return Error(text, start, end, severity, category)
