"""`format.json`: the options in a sheet that say how runs are read.

So a participant's check needs no options, and a run stays readable if the task's options change.
"""

import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from tasks.base import AnyTaskType
from tasks.i18n import gettext_noop
from tasks.options import stated_options
from tasks.problems import Fault, Findings, Place, Refused
from tasks.reading.archives import NO_FILES
from tasks.reading.files import File
from tasks.reading.records import read_records

BAD_FORMAT = Fault(
    "bad-format-file",
    gettext_noop("This file does not fit the sheet's other files. Use the whole sheet, unchanged."),
)

FORMAT_FILE = "format.json"


class Format(NamedTuple):
    place: Place
    options: Mapping[str, Any]  # they take the place of the task's own
    content: Mapping[str, Any]  # the whole file


def write_format(task: AnyTaskType, names: Sequence[str], **more: Any) -> File:
    """Return the file with these of the task's options, and whatever else the type needs."""
    stated = stated_options(task.declared_options, task.options)
    options = {name: stated[name] for name in names if name in stated}
    options |= {key: stated[key] for key in sorted(stated) if key.rpartition(".")[2] in names}
    text = json.dumps({"options": options, **more}, ensure_ascii=False, indent=2) + "\n"
    return File(FORMAT_FILE, text.encode(errors="backslashreplace"))


def read_format(task: AnyTaskType, names: Collection[str], files: Sequence[File]) -> Format | None:
    """Return what the sheet's format file says of these options, or `None` if it has none."""
    if (file := next(filter(is_format, files), None)) is None:
        return None
    content = next((record.fields for record in read_records(file, Findings())), {})
    if not isinstance(given := content.get("options"), dict):
        raise Refused(BAD_FORMAT(Place(file.name)))
    own = {o.name: o.default for o in task.declared_options if o.is_added and o.name in names}
    own |= {k: v for k, v in given.items() if k.rpartition(".")[2] in names and v is not None}
    parsed = type(task)(task.options | own).options
    return Format(Place(file.name), {key: parsed[key] for key in own if key in parsed}, content)


def is_format(file: File) -> bool:
    return file.base_name.lower() == FORMAT_FILE


def without_format(files: Sequence[File]) -> list[File]:
    if not (others := [file for file in files if not is_format(file)]):
        raise Refused(NO_FILES())
    return others
