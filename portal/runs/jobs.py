"""A scoring's way through the queue."""

import logging
import time
import traceback
from collections.abc import Iterable

from celery.exceptions import SoftTimeLimitExceeded
from django.conf import settings
from django.db import DatabaseError, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext_noop

from portal.campaigns.models import Basis
from portal.runs.claims import BACK_IN_LINE, claim, fail, kept_alive, renew, send, sweep
from portal.runs.models import UNFINISHED, Run, Scoring, Status
from portal.runs.queues import ELSEWHERE, app
from portal.runs.scorer import RunRefused, feedback_measures, score
from tasks.problems import Fault, Problem

__all__ = ["claim", "fail", "renew", "sweep"]

logger = logging.getLogger(__name__)

CRASHED = Fault(
    "scorer-failed",
    gettext_noop("The scorer stopped with an error. The organizers can see why."),
)
TOO_SLOW = Fault("scorer-too-slow", gettext_noop("Scoring took more than {seconds} seconds."))
NO_LONGER_FITS = Fault(
    "no-longer-fits", gettext_noop("The run does not fit the task's present options: {reason}")
)


def queue_scorings(runs: Iterable[Run], basis: Basis, queue: str) -> None:
    """Adds the scorings that the runs lack on this basis. Messages follow the commit."""
    runs = [run for run in runs if not run.is_first_sitting]
    place = {"queue": queue}
    if basis.task_type().scored_elsewhere:
        place = {"queue": ELSEWHERE, "status": Status.WAITING}
    scorings = [
        Scoring(run=run, basis=basis, variant=variant.name, is_primary=not index, **place)
        for index, variant in enumerate(basis.variants())
        for run in runs
    ]
    Scoring.objects.bulk_create(scorings, ignore_conflicts=True)
    unsent = basis.scorings.filter(run__in=runs, status=Status.QUEUED, sent__isnull=True)
    transaction.on_commit(lambda: send(unsent), robust=True)


def try_again(scorings: QuerySet[Scoring]) -> None:
    """Queues those of the scorings that failed."""
    failed = scorings.filter(status=Status.FAILED)
    again = Scoring.objects.filter(pk__in=list(failed.values_list("pk", flat=True)))
    again.update(status=BACK_IN_LINE, tries=0, sent=None, stored_failure=None, traceback="")
    transaction.on_commit(lambda: send(again.filter(status=Status.QUEUED)), robust=True)


def score_here(scorings: QuerySet[Scoring]) -> None:
    """For commands that need no server. Returns when all are finished, by us or by a worker."""
    unfinished = scorings.filter(status__in=UNFINISHED).exclude(queue=ELSEWHERE)
    while ids := list(unfinished.values_list("pk", flat=True)):
        if not sum(process(scoring_id) for scoring_id in sorted(ids)):
            time.sleep(0.2)
            sweep()


@app.task(
    name=Scoring.CELERY_TASK,
    soft_time_limit=settings.SCORER_SECONDS,
    time_limit=settings.SCORER_SECONDS + 10,
)  # type: ignore[untyped-decorator]
def score_task(scoring_id: int) -> None:
    process(scoring_id)


def process(scoring_id: int) -> bool:
    """Claims a scoring and does it. False if it was not ours to do, as with a repeated message."""
    scoring = Scoring.objects.filter(pk=scoring_id, status=Status.QUEUED).first()
    if scoring is None or not claim(scoring):
        return False
    ours = Scoring.objects.filter(pk=scoring_id, status=Status.SCORING, claims=scoring.claims + 1)
    try:
        with kept_alive(ours):
            tallies, fields = score(scoring)
        with transaction.atomic():
            task = scoring.run.task
            task.lock()  # so that a subset that is changing just now cannot miss this scoring
            feedback = feedback_measures(scoring.basis.scheme(), tallies, task.subset)
            ours.update(status=Status.SCORED, finished=timezone.now(), feedback=feedback, **fields)
    except DatabaseError:
        raise  # not the run's fault: the claim lapses, and the sweep sends it again
    except Exception as error:  # a scorer may be a stranger's code, and must fail only this run
        logger.error("Scoring %s failed with %s", scoring_id, type(error).__name__)
        fail(ours, _reason(error), traceback.format_exc())
    return True


def _reason(error: Exception) -> Problem:
    if isinstance(error, SoftTimeLimitExceeded):
        return TOO_SLOW(seconds=settings.SCORER_SECONDS)
    if isinstance(error, RunRefused):
        return NO_LONGER_FITS(reason=error.problems[0])
    return CRASHED()
