"""Finds task types. Ours register through the same entry point as a stranger's."""

from datetime import datetime
from functools import cache
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from importlib.resources import files
from importlib.util import find_spec

from tasks.base import AnyTaskType
from tasks.i18n import gettext_noop
from tasks.problems import Fault, Refused, nearest, quoted
from tasks.reading.files import File

ENTRY_POINT = "formalrun.task_types"

UNKNOWN_TYPE = Fault(
    "unknown-type",
    gettext_noop("There is no task type {name}. Did you mean {nearest}? The types are: {known}."),
)


@cache
def _entry_points() -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group=ENTRY_POINT)}


def type_names() -> list[str]:
    return sorted(_entry_points())


def task_type(name: str) -> type[AnyTaskType]:
    if name not in _entry_points():
        known = type_names()
        raise Refused(
            UNKNOWN_TYPE(name=quoted(name), nearest=nearest(name, known), known=", ".join(known))
        )
    found: type[AnyTaskType] = _entry_points()[name].load()
    return found


def campaign_templates() -> dict[str, str]:
    """The `template.toml` beside each type that has one, by the name of its package."""
    found = {package: files(package) / "template.toml" for package in _packages()}
    return {
        package.rpartition(".")[2]: path.read_text(encoding="utf-8")
        for package, path in found.items()
        if path.is_file()
    }


def demo_campaigns(now: datetime) -> list[list[File]]:
    """What `demo_files(now)` makes in the module `demo` beside each type that has one.

    That is a `campaign.toml`, the files that it names, and files to upload under `samples/`.
    """
    modules = [f"{package}.demo" for package in _packages()]
    return [import_module(name).demo_files(now) for name in modules if find_spec(name)]


def _packages() -> list[str]:
    return sorted({entry.module.rpartition(".")[0] for entry in _entry_points().values()} - {""})
