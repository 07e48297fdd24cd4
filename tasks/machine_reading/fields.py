"""What the readers of both formats share."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from tasks.i18n import gettext_noop
from tasks.problems import Fault, Findings, Place, Refused, quoted
from tasks.reading.values import is_blank

MISSING_ID = Fault("missing-id", gettext_noop("This id is missing. Add it."))
BAD_ID = Fault(
    "bad-id", gettext_noop("{value} cannot be an id. Use a string of up to {limit} characters.")
)
BAD_VALUE = Fault("bad-value", gettext_noop("{value} is not allowed here. Use {allowed}."))
REPEATED_OPTION = Fault(
    "repeated-option", gettext_noop("Two options have the id {id}. Give each its own.")
)

LONGEST_ID = 60

Source = TypeVar("Source")
Result = TypeVar("Result")


def read_each(
    sources: Iterable[Source], read: Callable[[Source], Result], findings: Findings
) -> Iterator[Result]:
    """Goes on after one that is refused, so that all problems are reported together."""
    for source in sources:
        try:
            yield read(source)
        except Refused as refusal:
            findings.refuse(*refusal.problems)


def read_id(value: object, place: Place) -> str:
    if is_blank(value):
        raise Refused(MISSING_ID(place))
    text = str(value).strip()
    if type(value) not in (str, int) or len(text) > LONGEST_ID or not text.isprintable():
        raise Refused(BAD_ID(place, value=quoted(value), limit=LONGEST_ID))
    return text


def read_options(given: Iterable[tuple[object, str, Place]]) -> dict[str, str]:
    options = {}
    for raw_id, text, place in given:
        option = read_id(raw_id, place)
        if option in options:
            raise Refused(REPEATED_OPTION(place, id=quoted(option)))
        options[option] = text
    return options


def not_allowed(value: object, allowed: Iterable[object], place: Place) -> Refused:
    return Refused(BAD_VALUE(place, value=quoted(value), allowed=", ".join(map(str, allowed))))
