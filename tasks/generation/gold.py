"""The gold and the sheet, from rows or from plain text files."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from tasks.general.catalog import Catalog, place_of, read_catalog, read_inputs
from tasks.general.rows import Row
from tasks.generation.aligned import REFERENCES, is_plain, is_source, read_aligned
from tasks.generation.letters import vet_references
from tasks.generation.settings import Settings
from tasks.i18n import gettext_noop
from tasks.problems import Fault, Findings, Place, Problem, Refused, quoted
from tasks.reading.files import File
from tasks.reading.limits import TEXT_TOKENS
from tasks.reading.mixups import SHEET_AS_GOLD
from tasks.reading.records import Record, fold, storable
from tasks.reading.values import is_blank, scored_text, whole_number

NO_REFERENCE = Fault(
    "no-reference", gettext_noop("This item has no reference. Give it one, or remove the item.")
)
NO_SUCH_FIELD = Fault(
    "no-such-field",
    gettext_noop(
        "No row has this field. Is this the blank sheet, or for another task? "
        "If not, name the references' fields in the option references."
    ),
)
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

_REFERENCE_FIELD = re.compile(r"(ref|reference)(s|[0-9]+|[a-d])?")


@dataclass(frozen=True)
class Sheet:
    catalog: Catalog
    inputs: Mapping[str, Row]
    limits: Mapping[str, int]  # 0 where there is none
    by_line: bool  # whether runs are expected as plain text
    warnings: Sequence[Problem] = ()  # of the gold, for one who scores with it in hand

    def source(self, item: str) -> str:
        """The longest of the item's inputs."""
        texts = (value for value in self.inputs[item].values() if isinstance(value, str))
        return storable(max(texts, key=len, default="")).strip()


@dataclass(frozen=True)
class Gold:
    sheet: Sheet
    references: Mapping[str, Sequence[str]]
    warnings: Sequence[Problem]


def read_gold(files: Sequence[File], settings: Settings) -> Gold:
    findings = Findings()
    if by_line := _are_plain(files, settings):
        texts = [file for file in files if not is_source(file)] or files
        sources = [file for file in files if file not in texts]
        catalog, rows = read_aligned(texts, sources, settings.fields)
        fields: Sequence[str] = [REFERENCES]
    else:
        catalog, rows = read_catalog(files, settings.fields, findings)
        findings.raise_if_refused()
        present = dict.fromkeys(name for row in rows.values() for name in row.fields)
        fields = settings.references or reference_fields(present) or [settings.text]
        if absent := [name for name in fields if fold(name) not in map(fold, present)]:
            raise Refused(*(NO_SUCH_FIELD(Place(files[0].name, field=name)) for name in absent))
        if len(rows) > 1 and all(is_blank(row.get(n)) for row in rows.values() for n in fields):
            raise Refused(SHEET_AS_GOLD(Place(files[0].name)))
    references = {item: _references(item, row, fields, findings) for item, row in rows.items()}
    for item, texts_of_item in references.items():
        if any(map(settings.has_too_many_tokens, texts_of_item)):
            findings.refuse(TOO_MANY_TOKENS(place_of(rows[item], item), limit=TEXT_TOKENS))
    inputs = read_inputs(rows, settings.fields, [*fields, settings.text])
    sheet = Sheet(catalog, inputs, _limits(rows, settings, findings), by_line)
    findings.raise_if_refused()
    for part, items in catalog.parts.items():
        found = [text for item in items.values() for text in references[item]]
        place = Place(rows[next(iter(items.values()))].place.file, field=part)
        vet_references(found, place, settings, findings)
    findings.raise_if_refused()
    return Gold(sheet, references, findings.warnings)


def read_sheet(files: Sequence[File], settings: Settings) -> Sheet:
    """A sheet in plain text holds the sources."""
    findings = Findings()
    if _are_plain(files, settings):
        catalog, rows = read_aligned([], files, settings.fields)
    else:
        catalog, rows = read_catalog(files, settings.fields, findings)
    limits = _limits(rows, settings, findings)
    findings.raise_if_refused()
    by_line = is_numbered(catalog) and not any(settings.text in row for row in rows.values())
    return Sheet(catalog, read_inputs(rows, settings.fields, [settings.text]), limits, by_line)


def write_sheet(sheet: Sheet, settings: Settings) -> list[File]:
    def row(item: str) -> Row:
        has_limit = settings.limit_field and sheet.limits[item]
        limit = {settings.limit_field: sheet.limits[item]} if has_limit else {}
        return {**sheet.inputs[item], **limit, **({} if sheet.by_line else {settings.text: ""})}

    return sheet.catalog.write("sheet", row)


def is_numbered(catalog: Catalog) -> bool:
    """Whether the ids are 1, 2, 3 and so on, so that a line's number can stand for one."""
    return all(str(n) in ids for ids in catalog.parts.values() for n in range(1, len(ids) + 1))


def reference_fields(names: Iterable[str]) -> list[str]:
    return [name for name in names if _REFERENCE_FIELD.fullmatch(fold(name))]


def read_text(value: object, place: Place, findings: Findings) -> str | None:
    """Trimmed and with one kind of line break, so that every format gives the same length."""
    try:
        return re.sub(r"\r\n?", "\n", scored_text(value, place)).strip()
    except Refused as refusal:
        findings.refuse(*refusal.problems)
        return None


def _are_plain(files: Sequence[File], settings: Settings) -> bool:
    plain = [file for file in files if is_plain(file, settings.fields)]
    if 0 < len(plain) < len(files):
        raise Refused(MIXED_FORMATS(Place(plain[0].name)))
    if plain and settings.fields.part:
        raise Refused(NO_PART_FIELD(Place(plain[0].name, field=settings.fields.part)))
    return bool(plain)


def _references(item: str, row: Record, fields: Sequence[str], findings: Findings) -> list[str]:
    """A field holds one, or in JSON a list. A blank one is no reference."""
    texts = []
    for field in fields:
        value, place = row.get(field), place_of(row, item, field)
        values = value if isinstance(value, list) else [value]
        texts += [read_text(each, place, findings) for each in values if not is_blank(each)]
    if not texts:
        findings.refuse(NO_REFERENCE(place_of(row, item)))
    return [text for text in texts if text]


def _limits(rows: Mapping[str, Record], settings: Settings, findings: Findings) -> dict[str, int]:
    limits = dict.fromkeys(rows, settings.limit)
    for item, row in rows.items():
        if settings.limit_field and not is_blank(value := row.get(settings.limit_field)):
            limits[item] = whole_number(value) or 0
            if limits[item] < 1:
                place = place_of(row, item, settings.limit_field)
                findings.refuse(BAD_LIMIT(place, value=quoted(value)))
    return limits
