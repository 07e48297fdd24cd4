"""Crashes the tests' own PostgreSQL and starts it again."""

import os
import subprocess
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote, urlsplit


@contextmanager
def crashed(url):
    """`url` is from `postgres_url`. The server stops with no checkpoint, and has to recover."""
    folder = unquote(urlsplit(url).netloc.rpartition("@")[2])
    server = Path(Path(folder, "data/postmaster.opts").read_text().split()[0])

    def control(*arguments):
        command = [server.with_name("pg_ctl"), "--pgdata", f"{folder}/data", "--wait", *arguments]
        owner = "postgres" if os.geteuid() == 0 else None
        subprocess.run(command, check=True, user=owner, cwd=folder, capture_output=True)

    control("stop", "--mode=immediate")
    try:
        yield
    finally:
        control("restart", "--log", f"{folder}/log")  # with the options that it had
