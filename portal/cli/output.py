"""Files that a command writes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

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
