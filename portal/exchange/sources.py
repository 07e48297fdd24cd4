"""Where a campaign file's paths lead: to the disk, or only into the files that came with it."""

import glob
import posixpath
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple, Protocol

from django.utils.translation import gettext_noop

from tasks.problems import Fault, Place, Refused
from tasks.reading.archives import zip_members
from tasks.reading.files import File, clean_name, is_litter, read_paths

NOTHING_THERE = Fault(
    "no-such-path",
    gettext_noop("No file has this path. Paths start from the folder of the campaign file."),
)
NOT_ONE_CAMPAIGN = Fault(
    "not-one-campaign",
    gettext_noop("This zip holds {count} files named campaign.toml. It needs exactly one."),
)

CAMPAIGN_FILE = "campaign.toml"


class Match(NamedTuple):
    """A file, or a folder with all that is in it."""

    name: str
    files: Sequence[File]


class Source(Protocol):
    def matches(self, pattern: str) -> list[Match]: ...


class Folder:
    """For the command line, whose user may read any path."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def matches(self, pattern: str) -> list[Match]:
        pattern = pattern.replace("\\", "/")
        names = glob.glob(pattern, root_dir=self.root)  # noqa: PTH207  (Path.glob is never absolute)
        paths = sorted(self.root / name for name in names or [pattern])
        wanted = (path for path in paths if path.exists() and not is_litter(path.resolve().name))
        return [Match(clean_name(path.name), read_paths([path])) for path in wanted]


class Bundle:
    """Files in memory, named from the campaign file's folder. No path leads out of them."""

    def __init__(self, files: Sequence[File]) -> None:
        self.files = files

    def matches(self, pattern: str) -> list[Match]:
        wanted = posixpath.normpath(clean_name(pattern)).split("/")
        found: dict[tuple[str, ...], list[File]] = {}
        for file in self.files:
            steps = file.name.split("/")
            head, inside = steps[: len(wanted)], steps[len(wanted) :]
            fits = (s == w or fnmatchcase(s, w) for s, w in zip(head, wanted, strict=True))
            if len(head) == len(wanted) and all(fits):
                name = "/".join(inside) or head[-1]
                found.setdefault(tuple(head), []).append(File(name, file.data))
        return [Match(head[-1], files) for head, files in sorted(found.items())]


def open_bundle(archive: File) -> tuple[File, Bundle]:
    """The campaign file in a zip, and what lies beside and below it. A bare one stands alone."""
    if archive.name.lower().endswith((".toml", ".toml.gz")):
        return archive, Bundle([])
    members = zip_members(archive)
    named = [file for file in members if file.base_name.lower() == CAMPAIGN_FILE]
    top = min((file.name.count("/") for file in named), default=0)
    outermost = [file for file in named if file.name.count("/") == top]
    if len(outermost) != 1:
        raise Refused(NOT_ONE_CAMPAIGN(Place(archive.name), count=len(outermost)))
    folder = outermost[0].name.removesuffix(outermost[0].base_name)
    inside = (file for file in members if file.name.startswith(folder))
    return outermost[0], Bundle([File(f.name.removeprefix(folder), f.data) for f in inside])


def find(source: Source, patterns: Sequence[str]) -> list[Match]:
    found = []
    for pattern in patterns:
        if not (matches := source.matches(pattern)):
            raise Refused(NOTHING_THERE(Place(pattern)))
        found += matches
    return found


def files_at(source: Source, patterns: Sequence[str]) -> list[File]:
    return [file for match in find(source, patterns) for file in match.files]
