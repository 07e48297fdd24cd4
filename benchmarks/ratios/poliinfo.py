"""PoliInfo's real gold and runs, which lie outside the checkout."""

from pathlib import Path

from benchmarks.ratios.timing import Unmeasurable
from tasks.reading.files import File
from tests.needs import SHARED


def data_folder() -> Path:
    folder = SHARED / "data" / "poliinfo"
    if not folder.is_dir():
        raise Unmeasurable(f"it needs the PoliInfo data in {folder}")
    return folder


def files_in(path: Path) -> list[File]:
    paths = sorted(path.iterdir()) if path.is_dir() else [path]
    return [File(each.name, each.read_bytes()) for each in paths]
