"""Keeps the embedded workers alive, and sweeps."""

import logging
import os
import subprocess
import sys
import threading
from typing import Self

from django.conf import settings
from django.db import connection

from portal import datadir
from portal.runs.jobs import sweep
from portal.runs.queues import LONG, UPLOADS, prune_broker

logger = logging.getLogger(__name__)

SWEEP_SECONDS = 5
GRACE_SECONDS = 8


class Supervisor:
    def __init__(self) -> None:
        self._workers: dict[str, subprocess.Popen[bytes]] = {}
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> Self:
        self._workers = {queue: _start_worker(queue) for queue in (UPLOADS, LONG)}
        self._thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._stopping.set()
        self._thread.join()
        for worker in self._workers.values():
            worker.terminate()
        for worker in self._workers.values():
            try:
                worker.wait(GRACE_SECONDS)
            except subprocess.TimeoutExpired:
                worker.kill()  # its job's claim lapses, and the next start finds it

    def _watch(self) -> None:
        while True:
            try:
                sweep()
                prune_broker()
            except Exception:  # whatever it was, the next sweep must still happen
                logger.exception("The sweep failed")
            connection.close()
            if self._stopping.wait(SWEEP_SECONDS):
                return
            for queue, worker in self._workers.items():
                if worker.poll() is not None:
                    logger.warning("The worker for %s ended; starting another", queue)
                    self._workers[queue] = _start_worker(queue)


def _start_worker(queue: str) -> subprocess.Popen[bytes]:
    # -P, or a tasks.py in the current folder would hide our package.
    command = [sys.executable, "-P", "-m", "portal.runs.worker", queue]
    own = {datadir.VARIABLE: str(settings.DATA_DIR), "CELERY_SKIP_CHECKS": "1"}
    return subprocess.Popen(command, stdin=subprocess.PIPE, env={**os.environ, **own})
