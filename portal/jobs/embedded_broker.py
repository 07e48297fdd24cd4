"""The broker that needs no server: kombu's transport on a SQLite file, and a pool to match."""

import os
import signal
from contextlib import closing, suppress
from queue import Empty
from typing import Any

from billiard import active_children
from celery.concurrency.prefork import TaskPool
from kombu.transport import sqlalchemy

LONGEST_WAIT = 0.2  # seconds
_WAITING = (
    "SELECT 1 FROM kombu_message JOIN kombu_queue ON kombu_queue.id = queue_id "
    "WHERE visible = 1 AND name = ? LIMIT 1"
)


class Channel(sqlalchemy.Channel):
    def _get(self, queue: str) -> Any:  # type: ignore[override]
        """Look for a message first. Kombu's way takes the write lock, and many times as long."""
        with closing(self.session.bind.raw_connection()) as broker:
            if not broker.cursor().execute(_WAITING, [queue]).fetchall():
                raise Empty
        return super()._get(queue)  # type: ignore[no-untyped-call]


class Transport(sqlalchemy.Transport):
    Channel = Channel
    # As a transport option, this would be passed on to SQLAlchemy and refused.
    polling_interval = 0.1

    def drain_events(self, connection: Any, timeout: float | None = None, **more: Any) -> None:
        """Wait less than Celery's 2 s: a worker can stop only between two waits."""
        timeout = timeout and min(timeout, LONGEST_WAIT)
        super().drain_events(connection, timeout, **more)  # type: ignore[no-untyped-call]


class Pool(TaskPool):  # type: ignore[misc]
    """A process pool that ends the whole worker when one of its processes ends.

    The processes share one locked queue. A killed process may never release the lock, and its
    replacement would wait for ever. The supervisor starts a new worker instead.
    """

    def on_start(self) -> None:
        self.options["on_process_down"] = self._end_worker
        super().on_start()

    def _end_worker(self, ended: object) -> None:
        if not self.active:  # the worker is shutting down, and the others may finish their work
            return
        for process in active_children():  # only Linux ends them with their parent
            with suppress(ProcessLookupError):
                os.kill(process.pid, signal.SIGKILL)
        os._exit(1)
