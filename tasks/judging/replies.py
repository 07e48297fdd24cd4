"""Reading a model's reply. Whatever is not exactly one answer on the form's scales is refused."""

import json
import re
from typing import Any

from tasks.i18n import gettext_noop
from tasks.judging.forms import Form
from tasks.judging.questions import OUTPUT, BaseQuestion, Texts
from tasks.judging.spans import MOST_ERRORS, TOO_MANY
from tasks.problems import Fault, Place, Refused, quoted
from tasks.reading.records import fold
from tasks.reading.values import whole_number

NOT_AN_ANSWER = Fault(
    "not-an-answer", gettext_noop("The reply is not one JSON object with an answer for each key.")
)
AMBIGUOUS = Fault("ambiguous", gettext_noop("The reply can be read in more than one way."))
NOT_QUOTED = Fault(
    "bad-errors", gettext_noop("{value} is not a list of errors that each have a quote.")
)
QUOTE_NOT_FOUND = Fault("quote-not-found", gettext_noop("The text lacks the quote {value}."))
QUOTE_REPEATED = Fault(
    "ambiguous",
    gettext_noop("The text has the quote {value} several times, and the reply does not say which."),
)

_THOUGHTS = re.compile(r"\A\s*<think>.*?(</think>|\Z)", re.DOTALL)  # no answer, even if unfinished
_FENCE_START, _FENCE_END = re.compile(r"\A```(?:json)?", re.IGNORECASE), "```"
_TWO_NUMBERS = re.compile(r"\d[,，]\d")  # or one with a decimal comma
_UNSPACED_SCRIPTS = "\u0e00"  # from Thai on, where Chinese and Japanese are too


def read_reply(reply: str, form: Form, texts: Texts, sent: str) -> dict[str, str]:
    """Return the canonical answers in a reply to the message `sent`."""
    given = _answers(_THOUGHTS.sub("", reply).strip(), form, sent)
    grades = {}
    for question in form.questions:
        if (value := given.get(fold(question.name))) is None:
            raise Refused(NOT_AN_ANSWER(Place(field=question.name)))
        grades[question.name] = _read(question, value, texts)
    return grades


def _answers(reply: str, form: Form, sent: str) -> dict[str, Any]:
    """Return the object that ends the reply. A form of one question may get its bare answer."""
    body = _FENCE_START.sub("", reply).removesuffix(_FENCE_END).strip()
    first, *others = form.questions
    if not others and first.has_spans and body.startswith("["):
        return {fold(first.name): _parsed(body)}
    if not others and len(body.split()) == 1 and "{" not in body:
        return {fold(first.name): body.strip('"')}
    words, brace, rest = body.partition("{")
    # Words before it may give another answer, or introduce one that is copied from a run's text.
    key = rf"""(?:{"|".join(form.names)})\\?["']?\s*:"""
    is_planted = re.search(rf"""(?:\\"|'|\{{) *{key}""", sent, re.IGNORECASE)
    if words and brace and (is_planted or re.search(rf"""["']{key}""", words, re.IGNORECASE)):
        raise Refused(AMBIGUOUS())
    found: dict[str, Any] = _parsed(brace + rest)
    return found


def _parsed(text: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise Refused(NOT_AN_ANSWER()) from error


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = {fold(key): value for key, value in pairs}
    if len(fields) < len(pairs):
        raise Refused(AMBIGUOUS())
    return fields


def _read(question: BaseQuestion, value: Any, texts: Texts) -> str:
    place = Place(field=question.name)
    if question.has_spans:
        if not (isinstance(value, list) and all(map(_is_quoted, value))):
            raise Refused(NOT_QUOTED(place, value=quoted(value)))
        if len(value) > MOST_ERRORS:
            raise Refused(TOO_MANY(place, limit=MOST_ERRORS))
        value = [_located(error, texts, place) for error in value]
    elif isinstance(value, str) and _TWO_NUMBERS.search(value):
        raise Refused(AMBIGUOUS(place))
    return question.read(value if isinstance(value, str) else json.dumps(value), place)


def _is_quoted(error: Any) -> bool:
    return isinstance(error, dict) and isinstance(error.get("quote", 0), str | None)


def _located(error: dict[str, Any], texts: Texts, place: Place) -> dict[str, Any]:
    """Return the error with offsets in place of its quote."""
    labels = {key: error.get(key) for key in ("severity", "category")}
    if not (quote := error["quote"]):
        return labels
    name = str(error.get("in") or OUTPUT).strip().lower()
    starts = _starts(quote, texts.get(name, ""))
    if not starts:
        raise Refused(QUOTE_NOT_FOUND(place, value=quoted(quote)))
    which = 1 if len(starts) == 1 else whole_number(error.get("occurrence"))
    if which is None or not 1 <= which <= len(starts):
        raise Refused(QUOTE_REPEATED(place, value=quoted(quote)))
    start = starts[which - 1]
    return {"in": name, "start": start, "end": start + len(quote), **labels}


def _starts(quote: str, text: str) -> list[int]:
    """Return where the text has the quote as whole words, or else anywhere."""

    def is_inside_word(at: int) -> bool:
        around = text[at - 1 : at + 1] if 0 < at < len(text) else " "
        return around.isalnum() and max(around) < _UNSPACED_SCRIPTS

    found = [match.start() for match in re.finditer(re.escape(quote), text)]
    whole = [at for at in found if not (is_inside_word(at) or is_inside_word(at + len(quote)))]
    return whole or found
