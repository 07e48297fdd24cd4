"""How a request's body is read."""

import json
from collections.abc import Iterable, Mapping
from typing import IO, Any

from django.utils.translation import gettext_noop
from rest_framework import parsers
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

from tasks.problems import NOWHERE, Fault, Place, Refused
from tasks.reading import limits
from tasks.reading.files import too_large

NOT_AN_OBJECT = Fault(
    "not-a-json-object", gettext_noop("This is not a JSON object in UTF-8. Check its syntax.")
)
LARGEST_JSON = limits.MEGABYTE


def json_object(text: str | bytes, place: Place = NOWHERE) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Refused(NOT_AN_OBJECT(place)) from error
    if not isinstance(value, dict):
        raise Refused(NOT_AN_OBJECT(place))
    return value


class JSONParser(parsers.BaseParser):
    """The library's own reads a body of any size, and lets deep nesting crash it."""

    media_type = "application/json"

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> dict[str, Any]:
        body = stream.read(LARGEST_JSON + 1)
        if len(body) > LARGEST_JSON:
            raise too_large("", LARGEST_JSON)
        return json_object(body)


class AnyAccept(DefaultContentNegotiation):
    """Each route answers in one format, so no `Accept` header is refused."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type
