"""An assessor's units, in the order in which the screen shows them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple
from uuid import UUID

from portal.assessments.models import SHARED_FIRST, Assessor
from scoring.assignment import shuffle_key
from tasks.judging.base import Grades


@dataclass(frozen=True)
class QueueEntry:
    """What the assessor's browser gets about a unit, apart from its text."""

    unit: str  # its token
    grades: Grades  # with the drafts
    comment: str
    at: int  # when it was last saved, in milliseconds
    skipped: bool
    practice: bool


class _Assigned(NamedTuple):
    position: int
    unit: int
    token: UUID
    item: str
    key: str
    context: str
    skipped: bool


def queue_of(assessor: Assessor) -> list[QueueEntry]:
    """Return the practice units, then the started units in order, then the rest, shuffled.

    The segments of one run's document stay in order. The outputs for one item or document stay
    together, so that its source is read once. The shuffle changes with the number of units;
    otherwise the units of a late run, or late checks, would all come in a row. An item that the
    assessor takes as a whole is finished first.
    """
    current = assessor.judgments.filter(is_current=True).order_by(SHARED_FIRST)
    judgments = {judgment.unit_id: judgment for judgment in reversed(current)}  # each unit's first
    started = dict(assessor.judgments.order_by("-pk").values_list("unit", "pk"))  # likewise
    of_unit = (f"unit__{name}" for name in ("position", "pk", "token", "item", "key", "context"))
    assigned = sorted(map(_Assigned._make, assessor.assignments.values_list(*of_unit, "skipped")))
    salt, documents = (assessor.round.seed, assessor.name, len(assigned)), defaultdict(list)
    for row in assigned:
        documents[row.context or row.unit].append(row)
    latest = max(started, key=started.__getitem__, default=None)
    at_hand = {
        row.item for row in assigned if row.unit == latest and assessor.round.judging.by_item
    }

    def order(rows: Sequence[_Assigned]) -> tuple[object, ...]:
        if begun := [started[row.unit] for row in rows if row.unit in started]:
            return 0, min(begun)
        item, key = rows[0].item, rows[0].context or rows[0].key
        return 1, item not in at_hand, shuffle_key(*salt, item), shuffle_key(*salt, item, key)

    def entry(unit: int, token: object, skipped: bool, practice: bool) -> QueueEntry:
        if judgment := judgments.get(unit):
            at = round(judgment.given.timestamp() * 1000)
            return QueueEntry(str(token), judgment.answers, judgment.comment, at, skipped, practice)
        return QueueEntry(str(token), {}, "", 0, skipped, practice)

    practice = assessor.round.practice.values_list("unit", "unit__token")
    ordered = (row for rows in sorted(documents.values(), key=order) for row in rows)
    return [
        *(entry(unit, token, False, True) for unit, token in practice),
        *(entry(row.unit, row.token, row.skipped, False) for row in ordered),
    ]
