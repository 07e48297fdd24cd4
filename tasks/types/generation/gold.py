"""Reading the gold and the sheet from tables or plain text files, and writing the sheet."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from scoring.tokenizers import Letters
from tasks.common.catalog import Catalog, place_of, read_catalog, read_inputs
from tasks.common.format_file import is_format
from tasks.common.gold import read_gold_catalog, require_tags
from tasks.common.rows import Row, as_name
from tasks.i18n import gettext_noop
from tasks.problems import Fault, Findings, Place, Problem, Refused, quoted
from tasks.reading.files import File
from tasks.reading.limits import TEXT_TOKENS
from tasks.reading.records import Record, storable
from tasks.reading.values import is_blank, whole_number
from tasks.types.generation.file_roles import group_gold, group_sheet
from tasks.types.generation.options import SOURCE, Settings
from tasks.types.generation.plain_text import REFERENCES, is_plain, read_plain_items
from tasks.types.generation.references import find_fields, read_references
from tasks.types.generation.tokenizer_check import check_reference_letters, settings_for

TOO_MANY_TOKENS = Fault(
    "too-many-tokens",
    gettext_noop("This text has more than {limit} tokens, too many for ROUGE-L. Shorten it."),
)
BAD_LIMIT = Fault(
    "bad-limit",
    gettext_noop("{value} is not a length limit. Write a whole number above 0, or nothing."),
)
MIXED_FORMATS = Fault(
    "mixed-formats",
    gettext_noop("This is plain text, and other files are tables. Use one kind for all of them."),
)
NO_PART_FIELD = Fault(
    "no-part-field",
    gettext_noop("Plain text has no fields. Empty the option part: file names tell the parts."),
)

DOCUMENT = "document"


@dataclass(frozen=True)
class Sheet:
    catalog: Catalog
    inputs: Mapping[str, Row]
    limits: Mapping[str, int]  # 0 where there is none
    by_line: bool  # whether runs are expected as plain text
    takes_lines: bool  # whether runs may be plain text
    given: Collection[str] = ()  # the fields that an uploaded sheet has filled in
    warnings: Sequence[Problem] = ()  # the gold's, for a user who scores with the gold
    # Each item's document, in the order of the rows. It is `PART:NAME` if there are parts.
    documents: Mapping[str, str] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)  # the options in format.json

    def source(self, item: str) -> str:
        """Return the longest of the item's inputs."""
        texts = (value for value in self.inputs[item].values() if isinstance(value, str))
        return storable(max(texts, key=len, default="")).strip()

    def sources(self) -> dict[str, str]:
        """Return the items' texts in one input field: `source`, or else the one with most text."""
        sizes: Counter[str] = Counter()
        for row in self.inputs.values():
            sizes.update({n: len(value) for n, value in row.items() if isinstance(value, str)})
        name = SOURCE if sizes[SOURCE] else max(sizes, key=sizes.__getitem__, default="")
        texts = {item: storable(str(row.get(name, ""))) for item, row in self.inputs.items()}
        return {item: text.strip() for item, text in texts.items() if text.strip()}

    def tagged_items(self) -> Iterator[tuple[str, dict[str, str]]]:
        """Yield each item's id with the tags of its tally."""
        for item in self.catalog.items:
            yield item, self.catalog.tags_of(item)


@dataclass(frozen=True)
class Gold:
    sheet: Sheet
    references: Mapping[str, Sequence[str]]
    settings: Mapping[str, Settings]  # each part's, with the tokenizers that `auto` has chosen
    warnings: Sequence[Problem]

    def settings_of(self, item: str) -> Settings:
        return self.settings[self.sheet.catalog.part_by_item[item]]


def read_gold(files: Sequence[File], settings: Settings) -> Gold:
    findings = Findings()
    if by_line := _are_plain(files, settings):
        catalog, rows = read_plain_items(group_gold(files, settings.fields.parts), settings)
        require_tags(catalog, rows)
        fields: Sequence[str] = [REFERENCES]
    else:
        others = [settings.text, settings.limit_field]
        catalog, rows = read_gold_catalog(files, settings.fields, settings.references, others)
        fields = find_fields(files, rows, settings)
    references = read_references(rows, fields, settings, findings, by_line)
    for item, texts in references.items():
        if any(map(settings.of_part(catalog.part_by_item[item]).has_too_many_tokens, texts)):
            findings.refuse(TOO_MANY_TOKENS(place_of(rows[item], item), limit=TEXT_TOKENS))
    inputs = read_inputs(rows, catalog.fields, [*fields, settings.text])
    limits = _limits(catalog, rows, settings, findings)
    documents = _documents(catalog, rows)
    takes_lines = settings.fields.aligned or _is_numbered(catalog)
    sheet = Sheet(catalog, inputs, limits, by_line, takes_lines, documents=documents)
    findings.raise_if_refused()
    chosen = {}
    for part, items in catalog.parts.items():
        found = [text for item in items.values() for text in references[item]]
        place = Place(rows[next(iter(items.values()))].place.file, field=part)
        own = settings.of_part(part)
        letters = Letters(map(own.normalised, found))
        chosen[part] = settings_for(letters, own)
        check_reference_letters(found, letters, place, own, findings)
    findings.raise_if_refused()
    return Gold(sheet, references, chosen, findings.warnings)


def read_sheet(files: Sequence[File], settings: Settings) -> Sheet:
    """Read a sheet. In plain text, it holds the sources."""
    findings = Findings()
    if not any(map(is_format, files)) and _are_plain(files, settings):
        catalog, rows = read_plain_items(group_sheet(files, settings.fields.parts), settings)
    else:
        others = [settings.text, *settings.references, settings.limit_field]
        catalog, rows = read_catalog(files, settings.fields, findings, others)
    limits = _limits(catalog, rows, settings, findings)
    findings.raise_if_refused()
    # In a sheet with another order, line 1 of a run could answer the first row or the id 1.
    takes_lines = all(list(ids) == _line_numbers(len(ids)) for ids in catalog.parts.values())
    takes_lines |= settings.fields.aligned
    by_line = takes_lines and not any(settings.text in row for row in rows.values())
    inputs = read_inputs(rows, catalog.fields, [settings.text])
    given = {n for row in rows.values() for n, value in row.fields.items() if not is_blank(value)}
    return Sheet(
        catalog, inputs, limits, by_line, takes_lines, given, documents=_documents(catalog, rows)
    )


def write_sheet(sheet: Sheet, settings: Settings) -> list[File]:
    def row(item: str) -> Row:
        has_limit = settings.limit_field and sheet.limits[item]
        limit = {settings.limit_field: sheet.limits[item]} if has_limit else {}
        return {**sheet.inputs[item], **limit, **({} if sheet.by_line else {settings.text: ""})}

    return sheet.catalog.write("sheet", row)


def _documents(catalog: Catalog, rows: Mapping[str, Record]) -> dict[str, str]:
    """Return the items' documents, or none if the field holds texts to summarize and not names."""
    names = {item: as_name(row.get(DOCUMENT)) for item, row in rows.items()}
    if None in names.values():
        return {}
    parts = catalog.part_by_item
    return {i: f"{parts[i]}:{name}" if parts[i] else name for i, name in names.items() if name}


def _is_numbered(catalog: Catalog) -> bool:
    """Return whether the ids are 1, 2, 3 and so on, so that line numbers can serve as ids."""
    return all(set(ids) == set(_line_numbers(len(ids))) for ids in catalog.parts.values())


def _line_numbers(count: int) -> list[str]:
    return list(map(str, range(1, count + 1)))


def _are_plain(files: Sequence[File], settings: Settings) -> bool:
    plain = [file for file in files if not settings.fields.columns and is_plain(file, settings)]
    if 0 < len(plain) < len(files):
        raise Refused(MIXED_FORMATS(Place(plain[0].name)))
    if plain and settings.fields.part:
        raise Refused(NO_PART_FIELD(Place(plain[0].name, field=settings.fields.part)))
    return bool(plain)


def _limits(
    catalog: Catalog, rows: Mapping[str, Record], settings: Settings, findings: Findings
) -> dict[str, int]:
    limits = {item: settings.of_part(part).limit for item, part in catalog.part_by_item.items()}
    for item, row in rows.items():
        if settings.limit_field and not is_blank(value := row.get(settings.limit_field)):
            limits[item] = whole_number(value) or 0
            if limits[item] < 1:
                place = place_of(row, item, settings.limit_field)
                findings.refuse(BAD_LIMIT(place, value=quoted(value)))
    return limits
