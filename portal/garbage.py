"""Settings of Python's garbage collector, for the processes that formalrun starts."""

import atexit
import gc


def collect_less_often() -> None:
    """Raise the collector's threshold. At Python 3.11's 700, it takes an eighth of our time."""
    gc.set_threshold(10_000)


def skip_collection_at_exit() -> None:
    """Leave the memory to the system. Collecting it takes a fifth of a short command's time.

    An open database is then not closed, so the process must close its own.
    """
    atexit.register(gc.freeze)
