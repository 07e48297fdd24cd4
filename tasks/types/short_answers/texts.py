"""Reading a run's answer, and a gold's right answers, from a field's value."""

import json
import re
from contextlib import suppress
from typing import Any

from tasks.i18n import gettext_noop
from tasks.problems import Fault, Place, Refused, quoted
from tasks.reading.records import Record
from tasks.reading.values import (
    is_spreadsheet_error,
    printed_list,
    printed_texts,
    scored_text,
    starts_like_a_list,
)

BAD_ANSWERS = Fault(
    "bad-list",
    gettext_noop(
        '{value} cannot be read as a list of answers. Write a JSON list, such as ["a", "b"].'
    ),
)
ERROR_AS_ANSWER = Fault(
    "error-as-text",
    gettext_noop(
        "{value} is a spreadsheet's error, which replaced an answer. Restore the answer. "
        "If it is meant so, leave out the #, which is not scored."
    ),
)

TEXT = "text"  # an answer's key in SQuAD, and that of all the answers on Hugging Face

# Hugging Face's object, as pandas prints it into a cell.
_PRINTED_OBJECT = re.compile(r"\{'text': (.*?)(?:, 'answer_\w+': [^{}]*)?\}", re.DOTALL)
_LONGEST_OBJECT = 10_000  # the pattern is slow on a long text


def read_answer(value: object, place: Place) -> str:
    """Return one answer. JSON's `null` is no answer, and its 7 is "7"."""
    if value is None or type(value) is int:
        return "" if value is None else str(value)
    text = scored_text(value, place).strip()
    if is_spreadsheet_error(text):
        raise Refused(ERROR_AS_ANSWER(place, value=quoted(text)))
    return text


def read_references(value: object, place: Place) -> list[str]:
    """Return the answers in a text, a list or an object with `text`. Blank ones are left out."""
    if isinstance(value, str):
        value = _parsed(value.strip(), place)
    value = _text_of(value, place)
    members = value if isinstance(value, list) else [value]
    return [text for each in members if (text := read_answer(_text_of(each, place), place))]


def _text_of(value: object, place: Place) -> object:
    if not isinstance(value, dict):
        return value
    if TEXT not in (record := Record.of(place, value)):
        raise Refused(BAD_ANSWERS(place, value=quoted(value)))
    return record.get(TEXT)


def _parsed(cell: str, place: Place) -> Any:
    """Return the list or the object that a program printed into a cell, or else the cell."""
    if not cell.startswith(("[", "{")):
        return printed_texts(cell) or cell
    inner = _PRINTED_OBJECT.fullmatch(cell) if len(cell) <= _LONGEST_OBJECT else None
    if (members := printed_list(inner[1] if inner else cell)) is not None:
        return members
    if not starts_like_a_list(cell):
        return cell
    with suppress(ValueError, RecursionError):
        return json.loads(cell)
    raise Refused(BAD_ANSWERS(place, value=quoted(cell)))
