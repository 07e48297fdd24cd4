"""Files in memory. A name is only ever a label: it never becomes a path."""

import hashlib
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tasks.i18n import gettext_noop
from tasks.problems import Fault, Place, Refused
from tasks.reading import limits

UNREADABLE = Fault("unreadable", gettext_noop("This cannot be read: {reason}. Check the path."))
TOO_LARGE = Fault(
    "too-large",
    gettext_noop("The files come to more than {megabytes} MB. Send only what the task asks for."),
)
TOO_MANY_FILES = Fault(
    "too-many-files",
    gettext_noop("There are more than {limit} files. Send only what the task asks for."),
)


@dataclass(frozen=True)
class File:
    name: str
    data: bytes

    @property
    def base_name(self) -> str:
        return self.name.rpartition("/")[2]

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.data).hexdigest()


def clean_name(name: str) -> str:
    """One spelling for a name from Windows, macOS or Linux."""
    name = unicodedata.normalize("NFC", name).replace("\\", "/")
    return "".join(c if c.isprintable() or c == "\u3000" else "_" for c in name)


def is_litter(name: str) -> bool:
    """Whether an operating system or a kind author added this file to a folder or a zip."""
    steps = [step for step in name.lower().split("/") if step not in ("", ".", "..")]
    if not steps or any(step.startswith(".") or step == "__macosx" for step in steps):
        return True
    return steps[-1] in ("thumbs.db", "desktop.ini") or steps[-1].startswith(("readme", "~$"))


def digest_of(files: Iterable[File]) -> str:
    """Names a set of files by what they are called and what they hold, in any order."""
    lines = sorted(f"{file.digest} {file.base_name}\n" for file in files)
    return hashlib.sha256("".join(lines).encode()).hexdigest()


def read_paths(paths: Iterable[Path]) -> list[File]:
    """The files at these paths; a folder stands for all that is in it."""
    files: list[File] = []
    room = limits.UNPACKED_BYTES
    for path in paths:
        try:
            for name, member in _members(path):
                if len(files) == limits.FILES:
                    raise Refused(TOO_MANY_FILES(Place(str(path)), limit=limits.FILES))
                with member.open("rb") as stream:
                    files.append(File(clean_name(name), stream.read(room + 1)))
                room -= len(files[-1].data)
                if room < 0:
                    raise too_large(name, limits.UNPACKED_BYTES)
        except OSError as error:
            raise Refused(UNREADABLE(Place(str(path)), reason=error.strerror)) from error
    return files


def too_large(name: str, limit: int) -> Refused:
    return Refused(TOO_LARGE(Place(name), megabytes=limit // limits.MEGABYTE))


def _members(path: Path) -> list[tuple[str, Path]]:
    if not path.is_dir():
        return [(path.name, path)]
    named = ((member.relative_to(path).as_posix(), member) for member in path.rglob("*"))
    return sorted((name, file) for name, file in named if file.is_file() and not is_litter(name))
