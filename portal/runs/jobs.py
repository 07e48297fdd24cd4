"""A scoring's way through the queue: queued, sent, claimed, finished, or found again."""

import logging
import threading
import time
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from celery.exceptions import SoftTimeLimitExceeded
from django.db import DatabaseError, connection, transaction
from django.db.models import Case, F, Q, QuerySet, Value, When
from django.utils import timezone
from django.utils.translation import gettext_noop

from portal.campaigns.models import Basis, Task
from portal.runs.models import UNFINISHED, Run, Scoring, Status
from portal.runs.queues import ELSEWHERE, TIME_LIMIT, app
from portal.runs.scorer import RunRefused, feedback_measures, score
from tasks.problems import Fault, Problem

logger = logging.getLogger(__name__)

CLAIM_LASTS = timedelta(seconds=40)
SEND_AGAIN_AFTER = timedelta(seconds=30)
MOST_TRIES = 3
# What is scored elsewhere is never sent: it waits until the organizers' command fetches it.
BACK_IN_LINE = Case(When(queue=ELSEWHERE, then=Value(Status.WAITING)), default=Value(Status.QUEUED))

CRASHED = Fault(
    "scorer-failed",
    gettext_noop("The scorer stopped with an error. The organizers can see why."),
)
TOO_SLOW = Fault("scorer-too-slow", gettext_noop("Scoring took more than {seconds} seconds."))
KILLED = Fault(
    "scorer-killed", gettext_noop("The worker died {tries} times while it was scoring this run.")
)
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
    transaction.on_commit(lambda: _send(unsent), robust=True)


def try_again(scorings: QuerySet[Scoring]) -> None:
    """Queues those of the scorings that failed."""
    failed = scorings.filter(status=Status.FAILED)
    again = Scoring.objects.filter(pk__in=list(failed.values_list("pk", flat=True)))
    again.update(status=BACK_IN_LINE, tries=0, sent=None, stored_failure=None, traceback="")
    transaction.on_commit(lambda: _send(again.filter(status=Status.QUEUED)), robust=True)


def sweep() -> None:
    """Sends again what a lost message or a dead worker left behind."""
    now = timezone.now()
    lapsed = Scoring.objects.filter(status=Status.SCORING, claim_lapses__lt=now)
    fail(lapsed.filter(tries__gte=MOST_TRIES).exclude(queue=ELSEWHERE), KILLED(tries=MOST_TRIES))
    lapsed.update(status=BACK_IN_LINE, sent=None)
    not_lately = Q(sent__isnull=True) | Q(sent__lt=now - SEND_AGAIN_AFTER)
    _send(Scoring.objects.filter(not_lately, status=Status.QUEUED))


def score_here(scorings: QuerySet[Scoring]) -> None:
    """For commands that need no server. Returns when all are finished, by us or by a worker."""
    unfinished = scorings.filter(status__in=UNFINISHED).exclude(queue=ELSEWHERE)
    while ids := list(unfinished.values_list("pk", flat=True)):
        if not sum(process(scoring_id) for scoring_id in sorted(ids)):
            time.sleep(0.2)
            sweep()


@app.task(name="formalrun.score")  # type: ignore[untyped-decorator]
def score_task(scoring_id: int) -> None:
    process(scoring_id)


def process(scoring_id: int) -> bool:
    """Claims a scoring and does it. False if it was not ours to do, as with a repeated message."""
    scoring = Scoring.objects.filter(pk=scoring_id, status=Status.QUEUED).first()
    if scoring is None or not claim(scoring):
        return False
    ours = Scoring.objects.filter(pk=scoring_id, status=Status.SCORING, claims=scoring.claims + 1)
    try:
        with _kept_alive(ours):
            tallies, fields = score(scoring)
        with transaction.atomic():
            # Locked, so that a subset that is changing just now cannot miss this scoring.
            task = Task.objects.select_for_update(of=["self"]).get(pk=scoring.run.task_id)
            feedback = feedback_measures(scoring.basis.scheme(), tallies, task.subset)
            ours.update(status=Status.SCORED, finished=timezone.now(), feedback=feedback, **fields)
    except DatabaseError:
        raise  # not the run's fault: the claim lapses, and the sweep sends it again
    except Exception as error:  # a scorer may be a stranger's code, and must fail only this run
        logger.error("Scoring %s failed with %s", scoring_id, type(error).__name__)
        fail(ours, _reason(error), traceback.format_exc())
    return True


def claim(scoring: Scoring) -> bool:
    unclaimed = Scoring.objects.filter(pk=scoring.pk, status=scoring.status, claims=scoring.claims)
    return bool(
        unclaimed.update(
            status=Status.SCORING,
            claims=F("claims") + 1,
            tries=F("tries") + 1,
            claim_lapses=timezone.now() + CLAIM_LASTS,
        )
    )


def renew(claimed: QuerySet[Scoring]) -> None:
    claimed.update(claim_lapses=timezone.now() + CLAIM_LASTS)


def fail(scorings: QuerySet[Scoring], reason: Problem, details: str = "") -> None:
    """The team sees the reason; only organizers see the details."""
    scorings.update(
        status=Status.FAILED,
        finished=timezone.now(),
        stored_failure=reason.stored(),
        traceback=details.replace("\0", "").encode(errors="replace").decode(),
    )


@contextmanager
def _kept_alive(claimed: QuerySet[Scoring]) -> Iterator[None]:
    """Renews the claim for as long as this process lives and works."""
    done = threading.Event()

    def keep_renewing() -> None:
        while not done.wait(CLAIM_LASTS.total_seconds() / 4):
            renew(claimed)
            connection.close()

    threading.Thread(target=keep_renewing, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def _reason(error: Exception) -> Problem:
    if isinstance(error, SoftTimeLimitExceeded):
        return TOO_SLOW(seconds=TIME_LIMIT)
    if isinstance(error, RunRefused):
        return NO_LONGER_FITS(reason=error.problems[0])
    return CRASHED()


def _send(scorings: QuerySet[Scoring]) -> None:
    sent = []
    try:
        for scoring_id, queue in list(scorings.order_by("pk").values_list("pk", "queue")):
            score_task.apply_async([scoring_id], queue=queue)
            sent.append(scoring_id)
    except Exception:  # each transport has errors of its own
        logger.exception("The broker took no message; the sweep will send it again")
    Scoring.objects.filter(pk__in=sent).update(sent=timezone.now())
