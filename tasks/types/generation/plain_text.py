"""Reading plain text files, in which line 7 of each file belongs to item 7."""

import re
from collections.abc import Mapping
from dataclasses import replace

from tasks.common.catalog import Catalog
from tasks.common.lines import exact_lines, is_plain_text, last_filled_line
from tasks.common.options import join_names
from tasks.common.parts import read_lines
from tasks.problems import Place, Refused
from tasks.reading.files import File
from tasks.reading.records import EMPTY_FILE, Record, fold
from tasks.types.generation.file_roles import PartFiles
from tasks.types.generation.format_check import check_plain_text
from tasks.types.generation.options import SOURCE, Settings, reference_fields

REFERENCES = "references"  # the field of the records that are made from lines

_TABLE_NAME = re.compile(r"\.(csv|tsv|xlsx?)$", re.IGNORECASE)


def is_plain(file: File, settings: Settings) -> bool:
    """Return whether the file is plain text: neither its name nor its first lines show a table."""
    known = set(map(fold, (settings.text, *settings.references, *settings.fields.inputs)))

    def is_field(name: str) -> bool:
        return fold(name) in known or bool(reference_fields([name]))

    return not _TABLE_NAME.search(file.name) and is_plain_text(file, settings.fields.ids, is_field)


def read_texts(file: File, settings: Settings) -> list[str]:
    """Return the lines of a run or of references. A lone CR becomes a space, not a line break."""
    lines = [line.replace("\r", " ") for line in read_lines(file)]
    if not settings.verbatim:
        check_plain_text(file.name, lines, settings.fields.id, settings.text)
    return lines


def read_plain_items(
    groups: Mapping[str, PartFiles], settings: Settings
) -> tuple[Catalog, dict[str, Record]]:
    """Return each part's items, and a record for each with its source and its references."""
    found = {part: _records(groups[part], settings) for part in sorted(groups)}
    # A line's number is its whole id, whatever fields the option names.
    fields = settings.fields
    catalog = Catalog.of(
        fields if len(fields.ids) == 1 else replace(fields, id=join_names([fields.id])), found
    )
    return catalog, catalog.by_item(found)


def _records(group: PartFiles, settings: Settings) -> dict[str, Record]:
    texts, source = group.references, group.source
    files = [*texts, *filter(None, [source])]
    contents = [read_texts(file, settings) for file in texts]
    contents += [read_lines(source)] if source else []
    if not (count := max(map(last_filled_line, contents))):
        raise Refused(EMPTY_FILE(Place(files[0].name)))
    columns = [exact_lines(file, lines, count) for file, lines in zip(files, contents, strict=True)]
    return {
        str(line): Record.of(
            Place(files[0].name, line),
            {REFERENCES: list(row[: len(texts)]), **({SOURCE: row[-1]} if source else {})},
        )
        for line, row in enumerate(zip(*columns, strict=True), 1)
    }
