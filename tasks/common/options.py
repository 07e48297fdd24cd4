"""The options that say where a file's items are, and which field holds the id, inputs and part."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from tasks.i18n import gettext_noop
from tasks.options import PARTIAL, Option
from tasks.reading.paths import QUOTED, is_valid_path, steps_of
from tasks.reading.records import fold

ID_FIELD = Option(
    "id",
    "id",
    gettext_noop(
        "The field that holds each item's id, or several that together are the id, "
        "separated by commas."
    ),
)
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
COLUMNS = Option(
    "columns",
    "",
    gettext_noop(
        "For a table with no header: the names of its columns, separated by commas. "
        "Its cells may be separated by tabs, commas or spaces."
    ),
    is_added=True,
)
RECORDS = Option(
    "records",
    "",
    gettext_noop(
        "For nested JSON: where the items are, as a JMESPath expression such as data[].items[]. "
        "An option that names a field may be a path too."
    ),
    is_added=True,
)
ALIGNED = Option(
    "aligned",
    False,
    gettext_noop(
        "Whether the sheet keeps the gold's order, so that a run may be plain text with a line "
        "for each item. That order must not reveal the answers."
    ),
    is_added=True,
)
ROW_OPTIONS = (ID_FIELD, INPUTS, PARTS, PART_FIELD, PARTIAL, TAGS, COLUMNS, RECORDS, ALIGNED)
# Those of them that the check of a run needs.
FORMAT_OPTIONS = ("id", "part", "parts", "columns", "records", "aligned")

_TOKEN = re.compile(rf"{QUOTED.pattern}|[()\[\]{{}},]")


@dataclass(frozen=True)
class Fields:
    id: str = "id"  # as the option spells it; `ids` has the fields
    inputs: tuple[str, ...] = ()
    part: str = ""
    parts: str = "auto"
    allow_partial: bool = False
    tags: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    records: str = ""
    aligned: bool = False

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Self:
        """Read the options of a type that declares `ROW_OPTIONS`."""
        return cls(
            options["id"] or "id",
            tuple(split_fields(options["inputs"])),
            options["part"],
            options["parts"],
            options["partial"] == "allow",
            tuple(split_fields(options["tags"])),
            tuple(_split_columns(options["columns"])),
            options["records"],
            options["aligned"],
        )

    @cached_property
    def ids(self) -> tuple[str, ...]:
        return tuple(split_fields(self.id) or [self.id])

    @cached_property
    def keys(self) -> tuple[str, ...]:
        """Return the fields that tell which item a row is."""
        return tuple(dict.fromkeys([*self.ids, *filter(None, [self.part])]))

    def taken(self, *others: str) -> set[str]:
        """Return the folded names of the keys, inputs and `others`, with their paths' steps."""
        names = (*self.keys, *self.inputs, *others)
        return {step for name in names for step in (fold(name), *steps_of(name))}


def split_names(text: str) -> list[str]:
    """Return the names in a list such as `joy, fear, "yes, but"`."""
    return list(dict.fromkeys(filter(None, _cells(text))))


def split_fields(text: str) -> list[str]:
    """Return the names and paths in a list. A comma in a path's brackets or quotes stays in it."""
    names = []
    for piece in _outermost_pieces(text):
        is_whole = is_valid_path(piece) and not QUOTED.fullmatch(piece)
        names += [piece] if is_whole else split_names(piece)
    return list(dict.fromkeys(names))


def join_names(names: Iterable[str]) -> str:
    def spelled(name: str) -> str:
        buffer = io.StringIO()
        csv.writer(buffer, lineterminator="").writerow([name])
        return buffer.getvalue()

    return ", ".join(map(spelled, names))


def _cells(text: str) -> list[str]:
    lines = csv.reader(text[: csv.field_size_limit()].splitlines(), skipinitialspace=True)
    return [name.strip() for line in lines for name in line]


def _split_columns(text: str) -> list[str]:
    """Return every column's name. One that is left blank, or is `_` or `-`, gets its number."""
    names = _cells(text)
    return [name if fold(name) else f"({number})" for number, name in enumerate(names, 1)]


def _outermost_pieces(text: str) -> Iterator[str]:
    depth = start = 0
    for token in _TOKEN.finditer(text):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if token[0] == "," and not depth:
            yield text[start : token.start()].strip()
            start = token.end()
    yield text[start:].strip()
