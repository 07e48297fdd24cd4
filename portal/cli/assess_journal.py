"""The units that `formalrun assess` has asked about, until the site has stored their replies."""

import json
import os
import sqlite3
import threading
from pathlib import Path
from typing import Self

from portal.cli.common import UNWRITABLE, Json, writing_to
from tasks.i18n import gettext_noop
from tasks.problems import Fault, Place, Refused

IN_USE = Fault(
    "already-running",
    gettext_noop("Another formalrun assess is asking this model. Wait for it, or stop it."),
)


class Journal:
    """A file that survives a kill. Only one process can have it open."""

    def __init__(self, name: str) -> None:
        state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state")
        path, self._lock = state / "formalrun" / f"assess-{Path(name).name}.db", threading.Lock()
        with writing_to(path.parent):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            self._file = sqlite3.connect(path, 0, isolation_level=None, check_same_thread=False)
            self._file.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE;"
                "CREATE TABLE IF NOT EXISTS replies (unit PRIMARY KEY, reply); COMMIT"
            )
        except sqlite3.Error as error:
            is_busy = error.sqlite_errorcode == sqlite3.SQLITE_BUSY
            problem = IN_USE() if is_busy else UNWRITABLE(Place(str(path)), reason=error)
            raise Refused(problem) from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._file.close()

    def replies(self) -> dict[str, Json]:
        return {unit: json.loads(text) for unit, text in self._run("SELECT * FROM replies")}

    def put(self, unit: str, reply: Json) -> None:
        self._run("REPLACE INTO replies VALUES (?, ?)", unit, json.dumps(reply))

    def remove(self, unit: str) -> None:
        self._run("DELETE FROM replies WHERE unit = ?", unit)

    def _run(self, statement: str, *values: str) -> list[tuple[str, str]]:
        with self._lock:
            return self._file.execute(statement, values).fetchall()
