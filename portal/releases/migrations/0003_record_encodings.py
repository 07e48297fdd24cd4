"""Copies the encodings of stored files into each release's record, and so into its archive."""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import migrations


def record_encodings(apps: Any, schema_editor: Any) -> None:
    sets = apps.get_model("campaigns", "FileSet").objects.values_list("entries", flat=True)
    entries = (entry for listed in sets.iterator() for entry in listed)
    encodings = {entry["digest"]: entry["encoding"] for entry in entries if "encoding" in entry}
    releases = apps.get_model("releases", "Release").objects
    for pk, digest in list(releases.values_list("pk", "record_digest")) if encodings else []:
        try:
            with default_storage.open(path_of(digest)) as stream:
                record = json.load(stream)
        except FileNotFoundError:  # `backup` reports it
            continue
        if files := [file for file in files_in(record) if file["sha256"] in encodings]:
            for file in files:
                file["encoding"] = encodings[file["sha256"]]
            data = json.dumps(record, ensure_ascii=False, indent=1).encode()
            digest = hashlib.sha256(data).hexdigest()
            default_storage.save(path_of(digest), ContentFile(data))
            releases.filter(pk=pk).update(record_digest=digest)


def files_in(record: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for task in record["tasks"]:
        yield from task["basis"]["gold"] if task["basis"] else []
        yield from (file for sheet in task["sheets"] for file in sheet)
        yield from task["documents"]
        for run in task["runs"]:
            yield from run["files"]
            yield from run["first_sitting"]["files"] if run["first_sitting"] else []


def path_of(digest: str) -> str:
    return f"{digest[:2]}/{digest}"


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0004_record_encodings"), ("releases", "0002_stored_changes")]

    operations = [migrations.RunPython(record_encodings, migrations.RunPython.noop, elidable=True)]
