"""The files that an archive leaves out, found by their digests among what `--gold` names."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from portal.archive.record import Stored
from tasks.problems import Place, Refused
from tasks.reading import limits
from tasks.reading.archives import unpack
from tasks.reading.files import UNREADABLE, File

_PACKED = (".zip", ".gz")


def find_supplies(paths: Sequence[Path], wanted: Collection[Stored]) -> dict[str, bytes]:
    """Only files of a wanted size, and zips, are read: a folder may hold much else."""
    sizes, digests = {file.size for file in wanted}, {file.sha256 for file in wanted}
    found = {}
    for path in paths:
        try:
            for file in _candidates(path, sizes):
                if file.digest in digests:
                    found[file.digest] = file.data
        except OSError as error:
            place = Place(str(error.filename or path))
            raise Refused(UNREADABLE(place, reason=error.strerror)) from error
    return found


def _candidates(path: Path, sizes: Collection[int]) -> Iterator[File]:
    for member in filter(Path.is_file, path.rglob("*")) if path.is_dir() else [path]:
        size = member.stat().st_size
        is_packed = member.suffix.lower() in _PACKED and size <= limits.UNPACKED_BYTES
        if is_packed or size in sizes:
            yield (file := File(member.name, member.read_bytes()))
            with suppress(Refused):  # a damaged zip holds nothing that is wanted
                yield from unpack([file], stored=True) if is_packed else []
