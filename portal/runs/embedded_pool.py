"""Celery's pool of processes for the embedded broker. It ends the worker when a process ends.

With this broker the processes share one locked queue. A killed process may never release the lock,
and its replacement would wait for ever. The supervisor starts a clean worker instead.
"""

import os
import signal
from contextlib import suppress

from billiard import active_children
from celery.concurrency.prefork import TaskPool


class Pool(TaskPool):  # type: ignore[misc]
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
