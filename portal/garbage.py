"""The setting of Python's garbage collector, for the processes that formalrun starts."""

import gc


def collect_less_often() -> None:
    """Raise the collector's threshold. At Python 3.11's 700, it takes an eighth of our time."""
    gc.set_threshold(10_000)
