"""Equivalence classes: an item's correct units, grouped by what they mean."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from django.db import transaction
from django.utils.translation import gettext_noop

from portal.accounts.models import User
from portal.assessments.counted_judgments import counted_judgments
from portal.assessments.models import ROUND_CLOSED, Round, State, Unit
from portal.assessments.units import parsed_task
from portal.digests import short_digest
from tasks.judging.base import Verdict
from tasks.problems import Fault, Findings, Place, Refused

NOT_GROUPED = Fault(
    "not-grouped",
    gettext_noop("Its correct responses are not sorted into classes yet. Do that under Classes."),
)
CLASSES_CHANGED = Fault(
    "classes-changed",
    gettext_noop(
        "Someone saved other classes after you opened the page: {stored}. Nothing is saved yet. "
        "Save again to replace them with what you see here."
    ),
)


@dataclass(frozen=True)
class ItemClasses:
    item: str
    known: Mapping[int, Sequence[str]]  # the classes that the gold has already
    numbers: Mapping[Unit, int]  # the stored numbers, or else the suggested ones
    is_sorted: bool


def classes_of(round: Round, items: Collection[str] | None = None) -> list[ItemClasses]:
    """Return the classes of each item that has a unit which someone judged correct."""
    rule = round.judging.grouping
    if rule is None:
        return []
    rows = counted_judgments(round)
    correct = {row.unit for row in rows if row.grades[rule.question] in rule.codes}
    by_item = defaultdict(list)
    for unit in round.units.order_by("item", "text", "key"):
        if unit.pk in correct and (items is None or unit.item in items):
            by_item[unit.item].append(unit)
    _type, _sheet, gold = parsed_task(round.task)
    given = dict(round.classes.values_list("unit", "number"))
    return [
        _classes(item, units, round.judging.known_classes(item, gold) if gold else {}, given)
        for item, units in by_item.items()
    ]


def classes_version(round: Round, item: str) -> str:
    return short_digest(sorted(round.classes.filter(unit__item=item).values_list("unit", "number")))


@transaction.atomic
def set_classes(
    round: Round, item: str, numbers: Mapping[Unit, int], user: User | None, shown: str = ""
) -> None:
    """Store an item's classes. Refuse if `classes_version` has changed from the one `shown`."""
    round.lock()
    if round.state == State.CLOSED:
        raise Refused(ROUND_CLOSED())
    stored = round.classes.filter(unit__in=numbers).select_related("unit").order_by("number", "pk")
    differs = any(numbers[each.unit] != each.number for each in stored)
    if differs and shown and shown != classes_version(round, item):
        listed = ", ".join(f"{each.unit.text} = {each.number}" for each in stored)
        raise Refused(CLASSES_CHANGED(stored=listed))
    for unit, number in numbers.items():
        round.classes.update_or_create(unit=unit, defaults={"number": number})
    round.log(user, gettext_noop("Set the classes of {item} in round {round} of {task}"), item=item)


def with_classes(round: Round, verdicts: Sequence[Verdict]) -> list[Verdict]:
    """Add each verdict's class. Refuse an unsorted item, where one entity could score twice."""
    rule, findings = round.judging.grouping, Findings()
    found = classes_of(round)
    findings.refuse(*(NOT_GROUPED(Place(item=c.item)) for c in found if not c.is_sorted))
    findings.raise_if_refused()
    numbers = {(u.item, u.key): number for c in found for u, number in c.numbers.items()}
    return [
        verdict._replace(group=numbers[verdict.unit.item, verdict.unit.key])
        if rule and verdict.grades[rule.question] in rule.codes
        else verdict
        for verdict in verdicts
    ]


def _classes(
    item: str, units: Sequence[Unit], known: Mapping[int, Sequence[str]], given: Mapping[int, int]
) -> ItemClasses:
    """Suggest one class for each spelling. An item with only one class needs no sorting."""
    by_text = {text.casefold(): number for number, texts in known.items() for text in texts}
    by_text |= {unit.text.casefold(): given[unit.pk] for unit in units if unit.pk in given}
    numbers: dict[Unit, int] = {}
    for unit in units:
        fresh = 1 + max([0, *known, *by_text.values(), *(given.get(u.pk, 0) for u in units)])
        numbers[unit] = given.get(unit.pk) or by_text.setdefault(unit.text.casefold(), fresh)
    all_given = all(unit.pk in given for unit in units)
    return ItemClasses(item, known, numbers, all_given or len({*known, *numbers.values()}) == 1)
