"""What scorings and jobs share: each is sent, claimed, finished, or found again."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.db import connection
from django.db.models import Case, F, Q, QuerySet, Value, When
from django.utils import timezone
from django.utils.translation import gettext_noop

from portal.runs.models import Job, Scoring, Status
from portal.runs.queues import ELSEWHERE, app
from tasks.problems import Fault, Problem

logger = logging.getLogger(__name__)

CLAIM_LASTS = timedelta(seconds=40)
SEND_AGAIN_AFTER = timedelta(seconds=30)
MOST_TRIES = 3
BACK_IN_LINE = Case(When(queue=ELSEWHERE, then=Value(Status.WAITING)), default=Value(Status.QUEUED))

KILLED = Fault(
    "scorer-killed", gettext_noop("The worker died {tries} times while it was scoring this run.")
)


def sweep() -> None:
    now = timezone.now()
    for kind in (Scoring, Job):
        lapsed = kind.objects.filter(status=kind.CLAIMED, claim_lapses__lt=now)
        spent = lapsed.filter(tries__gte=MOST_TRIES).exclude(queue=ELSEWHERE)
        fail(spent, KILLED(tries=MOST_TRIES))
        lapsed.update(status=BACK_IN_LINE, sent=None)
        not_lately = Q(sent__isnull=True) | Q(sent__lt=now - SEND_AGAIN_AFTER)
        send(kind.objects.filter(not_lately, status=Status.QUEUED))


def claim(work: Scoring | Job) -> bool:
    unclaimed = type(work).objects.filter(pk=work.pk, status=work.status, claims=work.claims)
    return bool(
        unclaimed.update(
            status=work.CLAIMED,
            claims=F("claims") + 1,
            tries=F("tries") + 1,
            claim_lapses=timezone.now() + CLAIM_LASTS,
        )
    )


def renew(claimed: QuerySet[Any]) -> None:
    claimed.update(claim_lapses=timezone.now() + CLAIM_LASTS)


def fail(works: QuerySet[Any], reason: Problem, details: str = "") -> None:
    """The team sees the reason; only organizers see the details."""
    works.update(
        status=Status.FAILED,
        finished=timezone.now(),
        stored_failure=reason.stored(),
        traceback=details.replace("\0", "").encode(errors="replace").decode(),
    )


@contextmanager
def kept_alive(claimed: QuerySet[Any]) -> Iterator[None]:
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


def send(works: QuerySet[Any]) -> None:
    sent = []
    try:
        for work_id, queue in list(works.order_by("pk").values_list("pk", "queue")):
            app.send_task(works.model.CELERY_TASK, [work_id], queue=queue)
            sent.append(work_id)
    except Exception:  # each transport has errors of its own
        logger.exception("The broker took no message; the sweep will send it again")
    works.model.objects.filter(pk__in=sent).update(sent=timezone.now())
