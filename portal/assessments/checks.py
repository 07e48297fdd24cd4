"""Hidden checks: who gets each of them, and who has passed.

A check is assigned like any unit, so the screen treats it like any. It is none of the round's
`units`, and that is why it never counts.
"""

import uuid
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Q, QuerySet

from portal.assessments.models import (
    Assessor,
    Assignment,
    Duty,
    Judgment,
    KnownUnit,
    Round,
    State,
    Unit,
)
from scoring.assignment import shuffle_key
from tasks.judging.base import Grades
from tasks.judging.checks import Rule, failed_questions, read_rules
from tasks.judging.preferences import turned


class Answer(NamedTuple):
    assessor: Assessor
    grades: Grades
    comment: str
    failed: Sequence[str]  # the questions whose answer does not pass


@dataclass(frozen=True)
class CheckResult:
    check: KnownUnit
    rules: Mapping[str, Rule]
    holders: set[int]  # the ids of the assessors who have it, answered or not
    answers: Sequence[Answer]

    @property
    def failures(self) -> list[Answer]:
        return [answer for answer in self.answers if answer.failed]

    @property
    def passed(self) -> int:
        return len(self.answers) - len(self.failures)


@dataclass
class CheckCount:
    """One assessor's checks."""

    given: int = 0
    answered: int = 0
    failed: int = 0


def hidden_units(round: Round) -> QuerySet[Unit]:
    """Return the round's checks, and the other segments of the documents that hold them."""
    documents = round.checks.exclude(unit__context="").values("unit__context")
    return Unit.objects.filter(Q(pk__in=round.checks.values("unit")) | Q(context__in=documents))


def fits_sample(round: Round, item: str) -> bool:
    """Return whether a check of this item can hide. A topic or a document must be in the sample."""
    needs_company = round.judging.by_item or round.in_context
    return not (needs_company and round.items) or item in round.items


def assign_checks(round: Round) -> None:
    """Give each check of an open round to the assessors among whose units it would not stand out.

    Where one person takes a whole item, those are the item's assessors. Whoever has the very
    response among their own units does not get it twice: that unit tests them.
    """
    checks = [check.unit for check in _checks_of(round)] if round.state == State.OPEN else []
    if not checks:
        return
    held = Assignment.objects.filter(assessor__round=round)
    real = held.filter(unit__rounds=round)
    active = {assessor.pk for assessor in round.assessors.at_work().filter(duty=Duty.ACTIVE)}
    working = _people(real)
    for check in checks:
        units = _units_to_judge(round, check)
        people = _people(real.filter(unit__item=check.item)) if round.judging.by_item else working
        people = people - _people(real.filter(unit__in=_twins(round, check)))
        begun = _people(Judgment.objects.filter(unit__in=units))
        people = active & (people | begun if fits_sample(round, check.item) else begun)
        held.filter(unit__in=units).exclude(assessor__in=people).unfinished().delete()
        new = (Assignment(assessor_id=pk, unit_id=unit) for pk in people for unit in units)
        Assignment.objects.bulk_create(new, ignore_conflicts=True)


def check_results(round: Round) -> list[CheckResult]:
    """Return each check with the current answers of the people who work on the site."""
    people = round.assessors.filter(duty__in=[Duty.ACTIVE, Duty.STOPPED]).in_bulk()
    results = []
    for check in _checks_of(round):
        rules, units = read_rules(round.form, check.grades), [check.unit]
        units += _twins(round, check.unit)
        theirs = Q(unit__in=units, assessor__in=list(people))
        given = Judgment.objects.filter(theirs, is_current=True, is_complete=True)
        answers: dict[int, Answer] = {}
        for judgment in sorted(given.order_by("pk"), key=lambda j: j.unit_id != check.unit_id):
            unit = next(unit for unit in units if unit.pk == judgment.unit_id)
            is_turned = unit.sides[0].text != check.unit.sides[0].text
            grades = turned(judgment.grades) if is_turned else judgment.grades
            if rules.keys() & grades.keys():  # a row of a file may leave out a question
                failed = failed_questions(rules, grades)
                answer = Answer(people[judgment.assessor_id], grades, judgment.comment, failed)
                answers.setdefault(judgment.assessor_id, answer)
        holders = _people(Assignment.objects.filter(theirs)) | answers.keys()
        by_name = sorted(answers.values(), key=lambda answer: answer.assessor.name)
        results.append(CheckResult(check, rules, holders, by_name))
    return results


def count_by_assessor(results: Iterable[CheckResult]) -> dict[int, CheckCount]:
    counts = defaultdict[int, CheckCount](CheckCount)
    for result in results:
        for assessor in result.holders:
            counts[assessor].given += 1
        for answer in result.answers:
            counts[answer.assessor.pk].answered += 1
            counts[answer.assessor.pk].failed += bool(answer.failed)
    return dict(counts)


def _checks_of(round: Round) -> QuerySet[KnownUnit]:
    return round.checks.select_related("unit__first", "unit__second")


def _people(rows: QuerySet[Assignment] | QuerySet[Judgment]) -> set[int]:
    return set(rows.values_list("assessor", flat=True).distinct())


def _twins(round: Round, check: Unit) -> list[Unit]:
    """Return the round's own units that show the same as the check, in either order."""
    shown = [(side.text, side.details) for side in check.sides]
    units = round.units.filter(item=check.item).select_related("first", "second")
    return [u for u in units if [(s.text, s.details) for s in u.sides] in (shown, shown[::-1])]


def _units_to_judge(round: Round, check: Unit) -> list[int]:
    """Return the check's id. In a document, return those of all its segments in the sample."""
    if round.in_context and not check.context:
        _put_in_document(round, check)
    if not check.context:
        return [check.pk]
    segments = Unit.objects.filter(context=check.context).values_list("pk", "item")
    return [pk for pk, item in segments if fits_sample(round, item)]


def _put_in_document(round: Round, check: Unit) -> None:
    """Make a document around the check. It mixes the runs' segments, so that it repeats no run."""
    contexts = round.units.filter(item=check.item).exclude(context="").values("context")
    choices = defaultdict(list)
    for unit in Unit.objects.filter(context__in=contexts).order_by("position", "pk"):
        choices[unit.item].append(unit)
    context = uuid.uuid4().hex
    for position, (item, units) in enumerate(choices.items(), start=1):
        segment = check
        if item != check.item:
            chosen = min(units, key=lambda unit: shuffle_key(context, unit.pk))
            segment = Unit(task_id=check.task_id, **vars(chosen.plain()))
        segment.context, segment.position = context, position
        segment.save()
