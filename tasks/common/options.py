"""The options that say which field of a row holds the id, the inputs and the part."""

import csv
import io
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from tasks.i18n import gettext_noop
from tasks.options import PARTIAL, Option

ID_FIELD = Option("id", "id", gettext_noop("The field that holds each item's id."))
INPUTS = Option(
    "inputs",
    "text",
    gettext_noop(
        "The gold's fields that participants get in the sheet, separated by commas. "
        "A field that holds an answer is always left out."
    ),
)
PARTS = Option(
    "parts",
    "auto",
    gettext_noop(
        "auto: several gold files are a part each, named by what sets their names apart, with a "
        "language pair such as en-de kept whole. files: the same, with no rule for pairs. "
        "none: they are joined into one set."
    ),
    choices=("auto", "files", "none"),
)
PART_FIELD = Option(
    "part",
    "",
    gettext_noop("The field that names each item's part, such as its language, if there is one."),
)
TAGS = Option(
    "tags",
    "",
    gettext_noop(
        "The gold's fields, such as domain, whose values become subsets of the results. "
        "Separate them by commas."
    ),
    is_added=True,
)
ROW_OPTIONS = (ID_FIELD, INPUTS, PARTS, PART_FIELD, PARTIAL, TAGS)


@dataclass(frozen=True)
class Fields:
    id: str = "id"
    inputs: tuple[str, ...] = ()
    part: str = ""
    parts: str = "auto"
    allow_partial: bool = False
    tags: tuple[str, ...] = ()

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Self:
        """Read the options of a type that declares `ROW_OPTIONS`."""
        return cls(
            options["id"] or "id",
            tuple(split_names(options["inputs"])),
            options["part"],
            options["parts"],
            options["partial"] == "allow",
            tuple(split_names(options["tags"])),
        )


def split_names(text: str) -> list[str]:
    """Return the names in a list such as `joy, fear, "yes, but"`."""
    lines = csv.reader(text[: csv.field_size_limit()].splitlines(), skipinitialspace=True)
    return list(dict.fromkeys(name.strip() for line in lines for name in line if name.strip()))


def join_names(names: Iterable[str]) -> str:
    def spelled(name: str) -> str:
        buffer = io.StringIO()
        csv.writer(buffer, lineterminator="").writerow([name])
        return buffer.getvalue()

    return ", ".join(map(spelled, names))
