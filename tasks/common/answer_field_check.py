"""Finds a second field in a run that may hold its answers.

People add a prediction column to the file they were given, and the old column would be scored.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from tasks.common.options import Fields
from tasks.common.rows import is_prose
from tasks.i18n import gettext_noop
from tasks.problems import Fault, Place, Problem
from tasks.reading.numbers import as_number
from tasks.reading.records import Record, fold

TWO_ANSWERS = Fault(
    "two-answers",
    gettext_noop(
        "The answers may be in the field {field} or in the field {other}. "
        "Put them in {field}, and remove {other}."
    ),
)

_PREDICTION = re.compile(r"pred(?!icate)|^hyp|^yhat$|generated|output|^mt$|^answer$")
_CERTAINTY = re.compile("score|prob|conf|logit")


def other_answer_fields(
    records: Sequence[Record], field: str, fields: Fields, other_names: Sequence[str]
) -> Iterator[Problem]:
    """Yield a problem for each field that is named like a prediction and holds other answers."""
    own_key = fold(field)
    taken = fields.taken(field)
    # pandas names a duplicate column `label_y` when merging, and `label.1` when reading.
    wanted = {*map(fold, other_names), f"{own_key}y", f"{own_key}.1"}
    for key, name in records[0].spellings.items() if records else ():
        is_prediction = _PREDICTION.search(key) and not _CERTAINTY.search(key.replace(own_key, ""))
        if key not in taken and (key in wanted or is_prediction):
            own, other = ([_plain(row.get(each)) for row in records] for each in (field, name))
            if own != other and any(value != "" for value in other) and _are_alike(own, other):
                yield TWO_ANSWERS(Place(records[0].place.file), field=field, other=name)


def _plain(value: Any) -> str | float:
    number = as_number(value)
    return number if number is not None else "" if value is None else str(value).strip()


def _are_alike(own: Sequence[str | float], other: Sequence[str | float]) -> bool:
    """Return whether the other values could be answers, unlike a label's index."""
    known = set(own)
    if len(known) == 1 or 2 * sum(value in known for value in other) > len(other):
        return True
    if all(any(isinstance(v, float) and v % 1 for v in values) for values in (own, other)):
        return True
    return (is_prose(own) and is_prose(other)) or (_has_tuples(own) and _has_tuples(other))


def _has_tuples(values: Sequence[str | float]) -> bool:
    return any(str(value).startswith(("[{", "[[", "[(")) for value in values)
