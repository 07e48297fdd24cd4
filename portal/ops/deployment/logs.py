"""Logs without the keys that some addresses hold, or the gold that an error may quote."""

import copy
import logging
import re
import traceback

from django.conf import settings

_BEFORE_KEY = "join|link|welcome|quickstart|folder|units|confirm-email|reset/key"
_KEY = re.compile(rf"(/(?:{_BEFORE_KEY})/)[^/\s\"']+")


class RedactingFormatter(logging.Formatter):
    """A formatter that hides keys and error messages, also in Django's and the servers' records."""

    def __init__(self) -> None:
        super().__init__("{asctime} {levelname} {name}: {message}", style="{")

    def format(self, record: logging.LogRecord) -> str:
        if record.exc_info and (error := record.exc_info[1]) and not settings.DEBUG:
            record = copy.copy(record)
            record.exc_text = _without_messages(error)
        return _KEY.sub(r"\1***", super().format(record))


def _without_messages(last: BaseException) -> str:
    """Return the traceback of the error and its causes, with types but no messages."""
    chain: list[BaseException] = []
    error: BaseException | None = last
    while error is not None and error not in chain:
        chain.append(error)
        error = error.__cause__ or error.__context__
    return "\n".join(
        "Traceback (most recent call last):\n"
        + "".join(traceback.format_tb(each.__traceback__))
        + type(each).__qualname__
        for each in reversed(chain)
    )
