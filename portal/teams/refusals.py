"""How the rules about teams say no."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import ValidationError

from tasks.problems import Fault, Place, Refused
from tasks.reading.values import TEXT_TOO_LONG, scored_text

NOT_VALID = Fault("not-valid", "{reason}")


class NotAllowed(Refused):
    """Nothing is wrong with the input: this person may not do this now."""


@contextmanager
def invalid_as_refused() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        reasons = error.message_dict.items()
        problems = (NOT_VALID(Place(field=field), reason=" ".join(why)) for field, why in reasons)
        raise Refused(*problems) from error


def clean_text(value: object, field: str, limit: int) -> str:
    """What a person typed, fit for any database."""
    place = Place(field=field)
    text = scored_text(value, place).replace("\r\n", "\n").strip()
    if len(text) > limit:
        raise Refused(TEXT_TOO_LONG(place, limit=limit))
    return text
