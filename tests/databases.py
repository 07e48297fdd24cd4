"""Which database the tests run on: SQLite, or PostgreSQL with FORMALRUN_TEST_POSTGRESQL=1."""

import atexit
import os
from contextlib import ExitStack
from functools import cache
from itertools import count

import psycopg

from tests.postgres import postgres_url

ON_POSTGRESQL = os.environ.get("FORMALRUN_TEST_POSTGRESQL") == "1"

_numbers = count(1)


@cache
def shared_server():
    """One server for all tests of this process. Do not stop or break it."""
    running = ExitStack()
    atexit.register(running.close)
    return running.enter_context(postgres_url())


def new_database():
    """The address of an empty database on the shared server."""
    name = f"site_{next(_numbers)}"
    with psycopg.connect(shared_server(), autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
    return f"{shared_server().rpartition('/')[0]}/{name}"


@cache
def database_of(folder):
    """The FORMALRUN_DATABASE_URL for a site in this folder."""
    return new_database() if ON_POSTGRESQL else ""
