"""Judged units for an organizer to review. No run is named, so adjudication is blind too."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from portal.assessments.cache import remembered
from portal.assessments.counted_judgments import by_unit, comparable_grades, counted_judgments
from portal.assessments.models import Adjudication, Judgment, Round, Unit
from portal.assessments.pair_view import is_turned
from portal.assessments.subjects import Subject, named_by, subjects_by_unit
from portal.assessments.unit_view import blocks_of
from portal.assessments.units import texts_of
from portal.assessments.versions import adjudications_version
from scoring.assignment import shuffle_key
from tasks.item_view import Block
from tasks.judging.base import Form, Grades
from tasks.judging.questions import Texts

SEGMENTS_AROUND = 2  # a page has many units, so each shows little of its document

_Numbers = Mapping[Subject | None, int]


class Selection(TextChoices):
    DISPUTED = "disputed", _("Disagreements")
    UNSETTLED = "unsettled", _("Disagreements not yet adjudicated")
    ADJUDICATED = "adjudicated", _("Adjudicated")
    COMMENTED = "commented", _("With a comment")
    SKIPPED = "skipped", _("Skipped")
    ALL = "all", _("All units")


@dataclass(frozen=True)
class ReviewRow:
    """One row of a unit's table. Equal judgments from a file for several runs are one row."""

    judgment: Judgment | Adjudication
    runs: Sequence[int]  # which of the unit's runs it is for, counted from 1; empty for all
    is_turned: bool = False  # whether its assessor saw the pair in the other order


@dataclass(frozen=True)
class UnitReview:
    unit: Unit
    blocks: Sequence[Block]
    texts: Texts
    runs: int  # how many runs gave it
    given: Sequence[ReviewRow]  # each assessor's current judgments, and then their earlier ones
    disputed: Collection[str]  # the questions on which they differ
    adjudication: Adjudication | None  # for all its runs
    imported_adjudications: Sequence[ReviewRow]  # each for one of them
    version: str  # of its adjudications


def select_units(round: Round, selection: str) -> list[int]:
    """Return the ids of the selected units: disagreements widest first, any others by item."""
    units = round.units.order_by("item", "key", "context")
    adjudicated = units.filter(adjudications__round=round)
    narrowed = {
        Selection.ALL.value: units,
        Selection.ADJUDICATED.value: adjudicated,
        Selection.COMMENTED.value: units.filter(
            judgments__assessor__round=round, judgments__is_current=True, judgments__comment__gt=""
        ),
        Selection.SKIPPED.value: units.filter(
            assignments__assessor__round=round, assignments__skipped=True
        ),
    }
    if selection in narrowed:
        return list(dict.fromkeys(narrowed[selection].values_list("pk", flat=True)))

    disputed = _disputes(round)
    if selection != Selection.UNSETTLED:
        return list(disputed)
    settled = set(round.adjudications.values_list("unit", flat=True))
    return [pk for pk in disputed if pk not in settled]


def review(round: Round, ids: Sequence[int]) -> list[UnitReview]:
    units, disputes = Unit.objects.select_related("first", "second").in_bulk(ids), _disputes(round)
    subjects = subjects_by_unit(round, only=ids)
    adjudications, judgments = defaultdict(list), defaultdict(list)
    for adjudication in round.adjudications.filter(unit__in=ids).order_by("pk"):
        adjudications[adjudication.unit_id].append(adjudication)
    given = Judgment.objects.filter(unit__in=ids).select_related("assessor")
    for judgment in given.order_by("assessor__name", "-is_current", "-pk"):
        is_shown = judgment.is_current or not judgment.drafts  # each marked span is a version
        if is_shown and judgment.assessor.round_id == round.pk:  # as a filter, SQLite would scan
            judgments[judgment.unit_id].append(judgment)

    def reviewed(pk: int) -> UnitReview:
        shuffled = sorted(subjects[pk], key=lambda subject: shuffle_key(pk, subject))
        # These numbers are shown in place of the runs' names.
        runs: _Numbers = {subject: number for number, subject in enumerate(shuffled, start=1)}
        for_all = [each for each in adjudications[pk] if each.run_id is None or len(runs) == 1]
        for_one = [
            each for each in adjudications[pk] if each not in for_all and named_by(each) in runs
        ]
        return UnitReview(
            units[pk],
            blocks_of(round, units[pk], SEGMENTS_AROUND),
            texts_of(round, units[pk]),
            len(runs),
            _rows(units[pk], judgments[pk], runs),
            disputes.get(pk, ()),
            for_all[-1] if for_all else None,
            [ReviewRow(each, [runs[named_by(each)]]) for each in for_one],
            adjudications_version(adjudications[pk]),
        )

    return list(map(reviewed, ids))


def _disputes(round: Round) -> Mapping[int, Collection[str]]:
    """Return the questions on which assessors differ, by unit, with the widest gap first."""

    def find() -> dict[int, set[str]]:
        form, questions, gaps = round.form, {}, {}
        for unit, rows in by_unit(counted_judgments(round, adjudicated=False)):
            sets = [_gaps(form, grades.values()) for grades in comparable_grades(rows)]
            if differing := {name for found in sets for name in found}:
                questions[unit] = differing
                gaps[unit] = max(sum(found.values()) for found in sets)
        ids = round.units.order_by("item", "key", "context").values_list("pk", flat=True)
        ordered = sorted((pk for pk in ids if pk in gaps), key=lambda pk: -gaps[pk])
        return {pk: questions[pk] for pk in ordered}

    return remembered([round], "disputed", find)


def _rows(unit: Unit, judgments: Iterable[Judgment], numbers: _Numbers) -> list[ReviewRow]:
    alike = defaultdict(list)
    for each in judgments:
        values = each.assessor_id, *sorted(each.grades.items()), each.comment
        alike[values if each.run_id and each.is_current else each.pk].append(each)
    lines = []
    for same in alike.values():
        runs = sorted(numbers[named] for named in map(named_by, same) if named in numbers)
        turned = same[0].run_id is None and is_turned(unit, same[0].assessor_id)
        lines.append(ReviewRow(same[0], runs if len(runs) < len(numbers) else [], turned))
    return lines


def _gaps(form: Form, given: Collection[Grades]) -> dict[str, float]:
    """Return how far apart the assessors are on each question on which they disagree."""
    gaps = {}
    for question in form.questions:
        answers = {grades[question.name] for grades in given if question.name in grades}
        if len(answers) > 1 and (gap := question.gap(answers)) is not None:
            gaps[question.name] = gap
    return gaps
