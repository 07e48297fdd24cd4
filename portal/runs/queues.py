"""The Celery app. A message holds only an id: the database is the record of every job."""

import os
import sqlite3
import sys
from contextlib import closing

from celery import Celery
from django.conf import settings
from kombu.transport.sqlalchemy import Transport

UPLOADS = "uploads"
LONG = "long"  # re-scoring, which must never delay an upload
ELSEWHERE = "elsewhere"  # no worker's: the organizers' own script scores these

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "portal.settings")
# As a transport option, this would be passed on to SQLAlchemy and refused.
Transport.polling_interval = 0.1

_import_path = list(sys.path)
app = Celery("formalrun", include=["portal.runs.jobs", "portal.runs.background"])
# Celery has put the current folder first, where a stray tasks.py would hide our package.
sys.path[:] = _import_path
app.conf.update(
    broker_url=f"sqla+sqlite:///{settings.BROKER_FILE}",
    broker_connection_retry_on_startup=True,
    task_acks_late=True,
    task_ignore_result=True,
    task_publish_retry=False,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_prefetch_multiplier=1,
)


def prepare_broker() -> None:
    """Makes the broker's tables before several processes race to."""
    with closing(sqlite3.connect(settings.BROKER_FILE, timeout=20)) as broker:
        broker.execute("PRAGMA journal_mode=WAL")
    with app.connection_for_write() as connection:
        for name in (UPLOADS, LONG):
            connection.default_channel.queue_declare(name)


def prune_broker() -> None:
    """The SQLite transport never deletes the messages that it has delivered."""
    with closing(sqlite3.connect(settings.BROKER_FILE, timeout=20)) as broker, broker:
        broker.execute("DELETE FROM kombu_message WHERE NOT visible")
