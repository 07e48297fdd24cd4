"""What a command prints, and the files that it writes."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from tasks.i18n import gettext_noop
from tasks.problems import Fault, Place, Refused

UNWRITABLE = Fault(
    "unwritable", gettext_noop("This cannot be written: {reason}. Choose another path.")
)


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Refused(UNWRITABLE(Place(str(path)), reason=error.strerror)) from error


def say(message: str) -> None:
    """News goes to standard error, so that standard output holds only the answer."""
    show(message, sys.stderr)


def show(message: str, stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    try:
        print(message, file=stream, flush=True)
    except BrokenPipeError:  # a reader such as `head` has left, which must not stop the work
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def print_json(answer: dict[str, Any]) -> None:
    show(json.dumps(answer))
