"""An embedded worker: `python -m portal.runs.worker QUEUE`. It ends when its input closes."""

import os
import signal
import sys
import threading

import django

from portal.runs.queues import app


def _stop_with_parent() -> None:
    # The pipe closes even if `formalrun serve` is killed outright.
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    queue = sys.argv[1]
    django.setup()  # before Celery does it, with the current folder on the path
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    quietly = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.start(["--quiet", "worker", f"--queues={queue}", "--concurrency=1", *quietly])
