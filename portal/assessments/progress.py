"""A round's progress, and reminders to the assessors who have work left."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from django.conf import settings
from django.db import transaction
from django.db.models import Count, Max, Q
from django.utils import timezone
from django.utils.translation import gettext_noop

from portal.accounts.mail import compose, deliver, send_to
from portal.accounts.models import User
from portal.assessments.assignments import runs_without_judgment, units_awaiting_text
from portal.assessments.cache import remembered
from portal.assessments.models import (
    Assessor,
    Assignment,
    AssignmentQuerySet,
    Duty,
    Judgment,
    Round,
    State,
)
from portal.assessments.subjects import runs_in, subjects_by_unit
from portal.campaigns.times import show_time
from portal.runs.models import Run

REMINDER = "mail/judging_reminder.txt"
REMINDER_INTERVAL = timedelta(minutes=1)  # nobody is reminded twice within this time


@dataclass
class Progress:
    done: int = 0
    total: int = 0
    skipped: int = 0

    @property
    def left(self) -> int:
        return self.total - self.done


@dataclass(frozen=True)
class RoundProgress:
    whole: Progress
    units: int
    understaffed: int  # units with fewer assessors than the round asks for
    awaiting_text: int  # pooled documents that are not handed out yet, and not counted above
    by_assessor: list[tuple[Assessor, Progress, datetime | None]]  # with their latest grade's time
    by_run: list[tuple[Run, Progress]]


class _Counts(NamedTuple):
    units: int
    understaffed: int
    awaiting_text: int
    of_run: Mapping[int, Progress]
    latest: Mapping[int, datetime]


def round_progress(round: Round) -> RoundProgress:
    """Return the round's progress. The total and the runs ignore left-out assessors."""
    counts = remembered([round], ("progress", round.copies), lambda: _count(round))
    of_assessor = _by_assessor(round)
    assessors = round.assessors.exclude(duty=Duty.TIES).select_related("team")
    runs = round.runs.select_related("team").order_by("team__code", "number")
    return RoundProgress(
        whole_of(round),
        counts.units,
        counts.understaffed,
        counts.awaiting_text,
        [(a, of_assessor.get(a.pk, Progress()), counts.latest.get(a.pk)) for a in assessors],
        [(run, counts.of_run.get(run.pk, Progress())) for run in runs],
    )


def whole_of(round: Round) -> Progress:
    counting = set(round.assessors.filter(left_out=False).values_list("pk", flat=True))
    rows = [astuple(progress) for pk, progress in _by_assessor(round).items() if pk in counting]
    return Progress(*map(sum, zip(*rows, strict=True)))


def assessor_progress(assessor: Assessor) -> Progress:
    """Return the numbers that the assessor sees, which include their hidden checks."""
    total = assessor.assignments.count()
    return Progress(total - assessor.assignments.unfinished().count(), total)


@transaction.atomic
def remind(round: Round, organizer: User | None) -> tuple[int, list[Assessor]]:
    """Mail each assessor who has work left. Return how many got a mail, and who did not."""
    sent, missed, campaign = 0, [], round.task.campaign
    context = {
        "round": round,
        "campaign": campaign,
        "deadline": round.deadline and show_time(round.deadline, campaign.timezone),
    }
    assessors = round.assessors.at_work().filter(round__state=State.OPEN)
    round.lock()
    assessors = assessors.exclude(reminded__gt=timezone.now() - REMINDER_INTERVAL)
    for assessor in assessors.select_related("user", "link"):
        if left := assessor_progress(assessor).left:
            if _send_reminder(assessor, {**context, "left": left}):
                sent += 1
                assessor.reminded = timezone.now()
                assessor.save(update_fields=["reminded"])
            else:
                missed.append(assessor)
    if sent:
        action = gettext_noop("Reminded {count} assessors of round {round} of {task}")
        singular = gettext_noop("Reminded one assessor of round {round} of {task}")
        round.log(organizer, action, singular=singular, count=sent)
    return sent, missed


def _send_reminder(assessor: Assessor, context: Mapping[str, object]) -> int:
    if assessor.user:
        return send_to(assessor.round.task.campaign.recipients([assessor.user]), REMINDER, context)
    link = getattr(assessor, "link", None)
    if not (link and link.email and settings.HAS_MAIL_SERVER):
        return 0
    return deliver([compose(link.email, link.language, REMINDER, context)])


def _by_assessor(round: Round) -> Mapping[int, Progress]:
    def count() -> dict[int, Progress]:
        by_key = _progress_by(_assignments(round), "assessor")
        # A file may hold a judgment for each run of a unit, which is still one assignment.
        imported = round.judgments().filter(run__isnull=False).values_list("assessor")
        for assessor, more in imported.annotate(more=Count("pk") - Count("unit", distinct=True)):
            if progress := by_key.get(assessor):
                progress.done, progress.total = progress.done + more, progress.total + more
        return by_key

    return remembered([round], "by assessor", count)


def _count(round: Round) -> _Counts:
    counting, wanted = _assignments(round).filter(assessor__left_out=False), round.units_to_assign()
    staffed = counting.values("unit").annotate(held=Count("pk")).filter(held__gte=round.copies)
    judgments = Judgment.objects.filter(assessor__round=round)
    latest = dict(judgments.values_list("assessor").annotate(Max("given")))
    pooled = counting.filter(unit__unit_runs__rank__lte=round.depth) if round.depth else counting
    of_run = _progress_by(pooled, "unit__unit_runs__run")
    counted = set(round.assessors.filter(left_out=False).values_list("pk", flat=True))
    missing = runs_without_judgment(round)
    subjects = subjects_by_unit(round) if missing else {}
    for (assessor, unit), lacking in missing.items():
        if assessor in counted:  # their assignment was counted for all the unit's runs
            judged = {
                run for each in subjects[unit] if each not in lacking for run in runs_in(each)
            }
            runs = {run for each in lacking for run in runs_in(each)} - judged
            for progress in filter(None, map(of_run.get, runs)):
                progress.done, progress.total = progress.done - 1, progress.total - 1
    units = round.units_to_judge().count()
    waiting = len(units_awaiting_text(round))
    understaffed = wanted.exclude(pk__in=staffed.values("unit")).count() - waiting
    return _Counts(units, understaffed, waiting, of_run, latest)


def _assignments(round: Round) -> AssignmentQuerySet:
    return Assignment.objects.filter(assessor__round=round, unit__rounds=round)


def _progress_by(assignments: AssignmentQuerySet, by: str) -> dict[int, Progress]:
    totals = assignments.values_list(by).annotate(Count("pk"))
    by_key = {key: Progress(total, total) for key, total in totals}
    counts = {"left": Count("pk"), "skips": Count("pk", filter=Q(skipped=True))}
    for key, left, skipped in assignments.unfinished().values_list(by).annotate(**counts):
        if progress := by_key.get(key):  # unless it was assigned between the two queries
            progress.done, progress.skipped = progress.total - left, skipped
    return by_key
