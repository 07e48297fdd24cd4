"""kombu's broker in a SQLite file, made quicker to hand out a message and to stop."""

from typing import Any

from kombu.transport import sqlalchemy

LONGEST_WAIT = 0.2  # seconds


class Transport(sqlalchemy.Transport):
    # As a transport option, this would be passed on to SQLAlchemy and refused.
    polling_interval = 0.1

    def drain_events(self, connection: Any, timeout: float | None = None, **more: Any) -> None:
        """Only between waits does a worker see that it should stop. Celery's last 2 s each."""
        timeout = timeout and min(timeout, LONGEST_WAIT)
        super().drain_events(connection, timeout, **more)  # type: ignore[no-untyped-call]
