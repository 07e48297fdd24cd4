"""Reads the list of spans or tuples in a record's field."""

import ast
import json
import re
import unicodedata
import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from tasks.common.options import join_names
from tasks.common.parts import listed
from tasks.common.rows import LONGEST_NAME, MISSING_VALUE, NOT_A_NAME, as_name
from tasks.i18n import gettext_noop
from tasks.problems import Fault, Place, Refused, quoted
from tasks.reading import limits
from tasks.reading.files import File
from tasks.reading.paths import PathFinder, is_valid_path, steps_of
from tasks.reading.records import Record, fold, is_too_deep
from tasks.reading.values import is_blank, whole_number
from tasks.types.extraction.sheet import Element, Passage, Shape

NOT_A_LIST = Fault(
    "bad-list",
    gettext_noop(
        "{value} is not a list. Write a JSON list of objects with the keys {keys}, or [] for none."
    ),
)
BAD_ELEMENT = Fault(
    "bad-element",
    gettext_noop(
        "{value} is neither an object with the keys {keys}, nor a list of just their values. "
        "Correct it."
    ),
)
MISSING_KEY = Fault(
    "missing-key", gettext_noop("This object has no {key}. Add it. It has the keys {keys}.")
)
BAD_SPAN = Fault(
    "bad-span",
    gettext_noop(
        "{start} to {end} is not a span. Write two whole numbers from 0, with the start first."
    ),
)
OUTSIDE_TEXT = Fault(
    "span-outside-text",
    gettext_noop(
        "The span from {start} to {end} is outside the field {text}, whose length is {length}. "
        "Count its characters from 0, or its tokens if it is a list."
    ),
)

_DECIMAL = re.compile(r"-?(0|[1-9][0-9]*)\.[0-9]+")


def as_list(value: object) -> list[Any] | None:
    """Return a JSON list, or one that JSON or Python printed into a cell. A blank is empty."""
    if as_name(value) == "":
        return []
    if isinstance(value, str) and value.lstrip().startswith("["):
        value = _parse(value.strip())
    return value if isinstance(value, list) else None


def plain(value: object) -> str:
    """Return one spelling for what JSON and CSV write differently: 5, 5.0 and "5" are alike."""
    if isinstance(value, dict | list):
        return json.dumps(_plain_inside(value), ensure_ascii=False, sort_keys=True)
    if not isinstance(value, str):
        name = as_name(value)
        return str(value) if name is None else name
    text = unicodedata.normalize("NFC", value.strip())
    return text.rstrip("0").removesuffix(".") if _DECIMAL.fullmatch(text) else text


class ElementReader:
    def __init__(self, shape: Shape, text_field: str, files: Sequence[File]) -> None:
        self._shape, self._text_field = shape, text_field
        self._paths = set(filter(is_valid_path, shape.keys))
        self._finder = PathFinder(*files)

    def members(self, value: object, place: Place) -> list[Any]:
        if (members := as_list(value)) is None:
            raise Refused(NOT_A_LIST(place, value=quoted(value), keys=join_names(self._shape.keys)))
        return members

    def element(self, member: Any, text: Passage | None, place: Place) -> Element:
        """Return an object's or a list's values for the keys, or raise `Refused`."""
        given, shape = self._values(member, place), self._shape
        values: list[Any] = list(map(plain, given))
        for start, end in shape.offsets:
            if values[start] or values[end]:
                values[start], values[end] = self._span(given[start], given[end], text, place)
        if shape.label and not as_name(label := given[shape.keys.index(shape.label)]):
            if is_blank(label):
                raise Refused(MISSING_VALUE(place.at(f"{place.field}.{shape.label}")))
            raise Refused(NOT_A_NAME(place, value=quoted(label), limit=LONGEST_NAME))
        return tuple(values)

    def _values(self, member: Any, place: Place) -> Sequence[Any]:
        keys = self._shape.keys
        if isinstance(member, dict):
            record = Record.of(place, member)
            return [self._value(record, key) for key in keys]
        values = member if isinstance(member, list) else [member]
        if len(values) != len(keys):
            raise Refused(BAD_ELEMENT(place, value=quoted(member), keys=join_names(keys)))
        return values

    def _value(self, record: Record, key: str) -> Any:
        if key in record:
            return record.get(key)
        found = self._finder.find(key, record.fields, record.place) if key in self._paths else None
        if found is None and not _meets_null(key, record):
            raise Refused(MISSING_KEY(record.place, key=quoted(key), keys=listed(record.fields)))
        return found

    def _span(self, first: Any, last: Any, text: Passage | None, place: Place) -> tuple[int, int]:
        start, end = whole_number(first), whole_number(last)
        if start is None or end is None or not 0 <= start <= end:
            raise Refused(BAD_SPAN(place, start=quoted(first), end=quoted(last)))
        if text is not None and end > len(text):
            sizes = {"start": quoted(start), "end": quoted(end), "length": len(text)}
            raise Refused(OUTSIDE_TEXT(place, text=self._text_field, **sizes))
        return start, end


def _meets_null(path: str, record: Record) -> bool:
    """Return whether the path ends at a null that is written out, and not at a missing key."""
    value: Any = record.fields
    for step in steps_of(path):
        if not isinstance(value, dict) or step not in (inner := Record.of(record.place, value)):
            return False
        if (value := inner.get(step)) is None:
            return True
    return False


def _plain_inside(value: object) -> object:
    if isinstance(value, dict):
        return {fold(key): _plain_inside(inner) for key, inner in value.items()}
    return list(map(_plain_inside, value)) if isinstance(value, list) else plain(value)


def _parse(text: str) -> Any:
    """Return the value in a cell, or `None` if it is neither JSON nor printed by Python."""
    errors = (ValueError, TypeError, SyntaxError, RecursionError, MemoryError)
    for read in (json.loads, _printed):
        with suppress(*errors):
            return None if is_too_deep(value := read(text)) else value
    return None


def _printed(text: str) -> Any:
    if len(text) > limits.TEXT_CHARACTERS:
        raise ValueError(len(text))
    with warnings.catch_warnings(action="ignore"):  # of unknown escapes
        return json.loads(json.dumps(ast.literal_eval(text)))  # only JSON's kinds of values
