"""Logs without the keys that some addresses hold."""

import logging
import re

_KEY = re.compile(r"(/(?:join|welcome|quickstart|units|confirm-email|reset/key)/)[^/\s\"']+")


class WithoutKeys(logging.Formatter):
    """A formatter, since Django and the servers also name the address when a request fails."""

    def __init__(self) -> None:
        super().__init__("{asctime} {levelname} {name}: {message}", style="{")

    def format(self, record: logging.LogRecord) -> str:
        return _KEY.sub(r"\1***", super().format(record))
