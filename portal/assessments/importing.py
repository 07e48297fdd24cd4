"""Importing judgments from a spreadsheet. An import is all or nothing, and idempotent."""

from collections.abc import Sequence
from typing import NamedTuple, cast

from django.utils.translation import gettext_noop

from portal.accounts.models import User
from portal.assessments.assignments import mark_left_out, update_assignments
from portal.assessments.gold import correct_gold
from portal.assessments.import_matching import match_lines
from portal.assessments.import_preview import GradeChange, ImportPlan
from portal.assessments.models import Adjudication, Assignment, Judgment, Round
from portal.assessments.pool_matching import pool_again
from portal.assessments.subjects import run_fields, subjects_by_unit
from tasks.judging.files import COUNTED, LEFT_OUT, JudgmentLine, read_judgments
from tasks.judging.pool_files import read_pool_judgments
from tasks.problems import Findings
from tasks.reading.files import File

OLDER_ROWS_SKIPPED = gettext_noop(
    "Skipped rows that are older than what round {round} of {task} holds: {count} ({places})"
)
PLACES_LOGGED = 10


class ImportCounts(NamedTuple):
    added: int
    changed: int
    unchanged: int


def plan_file(round: Round, file: File) -> ImportPlan:
    findings = Findings()
    return plan_lines(round, read_file(round, file, findings, needs_grades=False), findings)


def read_file(
    round: Round, file: File, findings: Findings, needs_grades: bool
) -> list[JudgmentLine]:
    if round.depth:
        return read_pool_judgments(file, round.form, findings, needs_grades)
    return read_judgments(file, round.form, findings, needs_grades, in_full=round.makes_gold)


def plan_lines(
    round: Round, lines: Sequence[JudgmentLine], findings: Findings, is_campaign_file: bool = False
) -> ImportPlan:
    """Return what importing the rows would change. `findings` has the problems of reading them.

    This locks the round and adds new assessors and pairs, so apply the plan in this transaction
    or roll back.
    """
    round.lock()
    if round.depth:
        pool_again(round, lines)
    matched = match_lines(round, lines, findings)
    return ImportPlan(round, matched, subjects_by_unit(round), is_campaign_file, findings.warnings)


def apply_plan(plan: ImportPlan, organizer: User | None, with_older: bool = False) -> ImportCounts:
    """Store the plan's changes. Skip and log the outdated rows, unless `with_older`."""
    round = plan.round
    grades = [change for change in plan.grades if with_older or not change.is_older]
    statuses = [change for change in plan.statuses if with_older or not change.is_older]
    _store_judgments(plan, [c for c in grades if c.key.assessor])
    _store_adjudications(plan, [c for c in grades if not c.key.assessor])
    for change in statuses:
        mark_left_out(change.assessor, change.leaves_out, organizer)
    if plan.is_campaign_file:
        _store_campaign_file_statuses(plan)

    if grades:
        action = gettext_noop("Imported {count} judgments into round {round} of {task}")
        singular = gettext_noop("Imported one judgment into round {round} of {task}")
        round.log(organizer, action, singular=singular, count=len(grades))
    if (older := plan.older) and not with_older:
        places = "; ".join(str(change.line.place) for change in older[:PLACES_LOGGED])
        round.log(organizer, OLDER_ROWS_SKIPPED, count=len(older), places=places)
    update_assignments(round, reshuffle=bool(grades or statuses))
    if grades or statuses:
        correct_gold(round, organizer)
    added = sum(change.before is None for change in grades)
    return ImportCounts(added, len(grades) - added, plan.unchanged)


def _store_judgments(plan: ImportPlan, changes: Sequence[GradeChange]) -> None:
    current, keys = plan.current, {change.key for change in changes}
    old = [*plan.superseded, *(current[key] for key in keys if key in current)]
    stored = current.keys() | keys
    for key in keys:
        # A judgment for all runs stays current while it still counts for one of them.
        shared = current.get(key._replace(run=None))
        if shared and all(key._replace(run=run) in stored for run in plan.runs[key.unit]):
            old.append(shared)
    Judgment.objects.filter(pk__in={judgment.pk for judgment in old}).update(is_current=False)
    new = Judgment.objects.bulk_create(
        Judgment(
            unit_id=change.key.unit,
            assessor_id=cast("int", change.key.assessor),
            **run_fields(change.key.run),
            grades=change.line.grades,
            comment=change.comment,
            is_complete=True,
        )
        for change in changes
    )
    held = (Assignment(assessor_id=j.assessor_id, unit_id=j.unit_id) for j in new)
    Assignment.objects.bulk_create(held, ignore_conflicts=True)


def _store_adjudications(plan: ImportPlan, changes: Sequence[GradeChange]) -> None:
    old = [plan.current[change.key].pk for change in changes if change.key in plan.current]
    Adjudication.objects.filter(pk__in=old).retire()
    Adjudication.objects.bulk_create(
        Adjudication(
            round=plan.round,
            unit_id=key.unit,
            **run_fields(key.run),
            name=line.assessor,
            grades=line.grades,
            comment=line.comment,
        )
        for key, line, _before, _is_older in changes
    )


def _store_campaign_file_statuses(plan: ImportPlan) -> None:
    for status in (COUNTED, LEFT_OUT):
        ids = {key.assessor for key, (line, _run) in plan.lines.items() if line.status == status}
        assessors = plan.round.assessors.filter(pk__in=list(filter(None, ids)))
        assessors.update(left_out_in_campaign_file=status == LEFT_OUT)
