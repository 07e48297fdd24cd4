"""A Celery worker for one queue.

The supervisor runs it as `python -m portal.jobs.worker QUEUE CONCURRENCY`.
"""

import os
import signal
import sys
import threading

import django
from django.conf import settings

from portal import garbage

# One core for each process. A thread for each core would also use up a scorer's memory limit.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def work(queue: str, concurrency: int) -> None:
    """Run the worker until SIGTERM or Ctrl-C, then finish the work in progress.

    On the embedded broker it also ends when one of its processes does, so it needs a supervisor.
    """
    from django.db import connection

    from portal.jobs.queues import app

    if not settings.BROKER_URL:
        # Without prefetching, it would wait for the next poll after each message of a backlog.
        app.conf.worker_prefetch_multiplier = 4
        app.conf.worker_pool = "portal.jobs.embedded_broker:Pool"
    connection.close()  # or the processes that Celery forks would share it
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    quietly = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.start(["--quiet", "worker", f"--queues={queue}", f"--concurrency={concurrency}", *quietly])


def _stop_with_parent() -> None:
    # The pipe closes even if the supervisor is killed outright.
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    garbage.collect_less_often()
    os.environ["DJANGO_SETTINGS_MODULE"] = "portal.settings"
    django.setup()  # before Celery does it, with the current folder on the path
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    work(sys.argv[1], int(sys.argv[2]))
