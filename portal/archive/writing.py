"""From a record to the zip. The same record and choices always give the same bytes."""

import hashlib
import zipfile
from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import IO

from portal.archive.listings import listings
from portal.archive.readme import readme
from portal.archive.record import DIGESTS, README, RECORD, Record, Stored, Task
from portal.campaigns import storage
from portal.runs.bundle import free_path
from tasks.tables.csv import csv_file

_EPOCH = (1980, 1, 1, 0, 0, 0)
_UNIX, _PLAIN_FILE = 3, 0o100644 << 16


def write_archive(
    record: Record, stream: IO[bytes], with_gold: bool = False, with_documents: bool = False
) -> None:
    """One stored file is in memory at a time."""
    record, taken = _copy(record), set[str]()
    for task in record.tasks:
        task.rounds = [round for round in task.rounds if with_gold or round.outcome != "gold"]
        _place_files(task, taken, with_gold, with_documents)
    digests = []
    with zipfile.ZipFile(stream, "w") as archive:
        for path, data in _members(record):
            _add(archive, path, data)
            digests.append(f"{hashlib.sha256(data).hexdigest()}  {path}\n")
        _add(archive, DIGESTS, "".join(digests).encode())


def _copy(record: Record) -> Record:
    """It shares the judgments and the scorings, which are large and are not changed here."""
    rounds = [round for task in record.tasks for round in task.rounds]
    scorings = [run.scorings for task in record.tasks for run in task.runs]
    return deepcopy(record, {id(part): part for part in (*rounds, *scorings)})


def _place_files(task: Task, taken: set[str], with_gold: bool, with_documents: bool) -> None:
    """Gives a path to each file that goes in."""
    paths: dict[tuple[str, ...], str] = {}  # runs share their first sitting

    def place(files: Sequence[Stored], *folder: str) -> None:
        for file in files:
            same = (*folder, file.name, file.sha256)
            steps = ["tasks", *task.name.split("/"), *folder, file.name.rpartition("/")[2]]
            file.path = paths[same] = paths.get(same) or free_path(steps, taken)

    if with_gold and task.basis:
        place(task.basis.gold, "gold")
    if with_documents:
        place(task.documents, "documents")
    if with_gold or with_documents:  # a sheet quotes the same licensed text as they do
        for number, sheet in enumerate(task.sheets):
            place(sheet, "sheets", str(number))
    for sitting in (sitting for run in task.runs for sitting in run.sittings):
        if with_gold or not sitting.tells_gold:
            place(sitting.files, "runs", sitting.name)


def _members(record: Record) -> Iterator[tuple[str, bytes]]:
    yield README, readme(record).encode()
    yield RECORD, record.to_bytes()
    yield from ((name, csv_file(rows)) for name, rows in listings(record).items())
    stored = {f.path: f.sha256 for task in record.tasks for f in task.files() if f.path}
    yield from ((path, storage.get(digest)) for path, digest in stored.items())


def _add(archive: zipfile.ZipFile, path: str, data: bytes) -> None:
    entry = zipfile.ZipInfo(path, _EPOCH)
    entry.create_system, entry.external_attr = _UNIX, _PLAIN_FILE
    archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
