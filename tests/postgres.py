"""A PostgreSQL server of the tests' own, on a socket in a temporary folder."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from tests.needs import lacking


@contextmanager
def postgres_url(as_deployed=False):
    initdb = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=shutil.which("initdb"))
    if not initdb:
        lacking("PostgreSQL")
    owner = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root

    with tempfile.TemporaryDirectory() as folder:
        if owner:
            shutil.chown(folder, owner)

        def call(program, *arguments):
            command = [Path(initdb).with_name(program), "--pgdata", f"{folder}/data", *arguments]
            subprocess.run(command, check=True, user=owner, cwd=folder, stdout=subprocess.DEVNULL)

        call("initdb", "--auth=trust", "--username=tests", "--encoding=UTF8", "--no-sync")
        options = f"-c listen_addresses='' -k {folder}"
        if not as_deployed:
            # A vacuum cannot see the rows of a test's open transaction. It would record full
            # tables as empty, and the joins planned from that run for hours.
            options += " -c fsync=off -c autovacuum=off"
        call("pg_ctl", "start", "--wait", "--log", f"{folder}/log", "--options", options)
        try:
            yield f"postgres://tests@{quote(folder, safe='')}/postgres"
        finally:
            call("pg_ctl", "stop", "--mode=immediate")
