"""Plain text files, in which line 7 of each is about item 7."""

import re
from collections import defaultdict
from collections.abc import Sequence

from tasks.general.catalog import Catalog
from tasks.general.fields import Fields
from tasks.general.parts import name_parts
from tasks.general.text_files import read_lines
from tasks.generation.settings import SOURCE
from tasks.i18n import gettext_noop
from tasks.problems import Fault, Place, Refused
from tasks.reading.files import File
from tasks.reading.records import EMPTY_FILE, Record, fold
from tasks.reading.text import decode
from tasks.reading.workbooks import is_workbook
from tasks.scheme import WHOLE

WRONG_LINE_COUNT = Fault(
    "wrong-line-count",
    gettext_noop(
        "This file has {count} lines, and needs {wanted}. Is it for another task or phase? "
        "Give each item one line, in order, with no line break inside a text."
    ),
)
STRAY_SOURCE = Fault(
    "stray-source",
    gettext_noop(
        "It is unclear which references this source belongs to. "
        "Name each part's files alike, as in source_de.txt and reference_de.txt."
    ),
)

REFERENCES = "references"  # the field of the records that are made from lines

_TABLE_NAME = re.compile(r"\.(csv|tsv|xlsx?|jsonl?|ndjson)$", re.IGNORECASE)
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')
_SOURCE_NAME = re.compile(r"(?<![a-z])(sources?|src|inputs?)(?![a-z])", re.IGNORECASE)
_REFERENCE_NAME = re.compile(
    r"(?<![a-z])(references?|refs?|gold|targets?|tgt)([._-]?([0-9]{1,2}|[a-z]))?(?![a-z0-9])",
    re.IGNORECASE,
)


def is_plain(file: File, fields: Fields) -> bool:
    """Whether neither its name nor its first line makes it a table."""
    if _TABLE_NAME.search(file.name) or is_workbook(file):
        return False
    start = decode(file)[:2000]
    header = re.split(r"[,;\t|]", re.split(r"[\r\n]", start.lstrip())[0])
    is_header = len(header) > 1 and fold(fields.id) in (fold(cell.strip('" ')) for cell in header)
    return not (is_header or _JSON_START.match(start))


def is_source(file: File) -> bool:
    return bool(_SOURCE_NAME.search(file.base_name)) and not _REFERENCE_NAME.search(file.base_name)


def fitted(file: File, lines: list[str], wanted: int) -> list[str]:
    """Exactly so many lines. Only blank ones at the end may be too many."""
    if not _filled(lines) <= wanted <= len(lines):
        raise Refused(WRONG_LINE_COUNT(Place(file.name), count=len(lines), wanted=wanted))
    return lines[:wanted]


def read_aligned(
    texts: Sequence[File], sources: Sequence[File], fields: Fields
) -> tuple[Catalog, dict[str, Record]]:
    """The items, and a record for each with its source and its references.

    Files whose names differ only as `ref1`, `ref2` and `source` do belong to one part.
    """
    leading = texts or sources
    named = name_parts([_shared_name(file) for file in leading]) if fields.files_are_parts else {}
    groups: dict[str, list[File]] = defaultdict(list)
    for file in leading:
        groups[named.get(_shared_name(file), WHOLE)].append(file)
    source_of: dict[str, File] = {}
    for file in sources:
        part = WHOLE if WHOLE in groups else named.get(_shared_name(file))
        if part is None or source_of.setdefault(part, file) is not file:
            raise Refused(STRAY_SOURCE(Place(file.name)))

    found = {p: _records(groups[p] if texts else [], source_of.get(p)) for p in sorted(groups)}
    catalog = Catalog.of(fields, found)
    return catalog, catalog.by_item(found)


def _records(texts: Sequence[File], source: File | None) -> dict[str, Record]:
    files = [*texts, *filter(None, [source])]
    contents = [read_lines(file) for file in files]
    if not (count := max(map(_filled, contents))):
        raise Refused(EMPTY_FILE(Place(files[0].name)))
    columns = [fitted(file, lines, count) for file, lines in zip(files, contents, strict=True)]
    return {
        str(line): Record.of(
            Place(files[0].name, line),
            {REFERENCES: list(row[: len(texts)]), **({SOURCE: row[-1]} if source else {})},
        )
        for line, row in enumerate(zip(*columns, strict=True), 1)
    }


def _filled(lines: Sequence[str]) -> int:
    """The number of the last line that is not blank."""
    return next((n for n in range(len(lines), 0, -1) if lines[n - 1].strip()), 0)


def _shared_name(file: File) -> str:
    """The file's name, with one word for whatever tells its role."""
    folder, slash, name = file.name.rpartition("/")
    return folder + slash + (_SOURCE_NAME if is_source(file) else _REFERENCE_NAME).sub("gold", name)
