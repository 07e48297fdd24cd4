"""Reading each item's references from the gold's rows."""

from collections.abc import Mapping, Sequence
from typing import Any

from tasks.common.catalog import place_of
from tasks.common.rows import is_prose
from tasks.i18n import gettext_noop
from tasks.problems import Fault, Findings, Place, Refused
from tasks.reading.files import File
from tasks.reading.paths import is_path
from tasks.reading.records import Record, fold
from tasks.reading.values import is_blank, is_spreadsheet_error, printed_texts, scored_text
from tasks.reading.wrong_file import SHEET_AS_GOLD
from tasks.types.generation.file_roles import SOURCE, role_of
from tasks.types.generation.format_check import ERROR_AS_TEXT, PRINTED_VALUES, are_printed_values
from tasks.types.generation.options import Settings, output_fields, reference_fields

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
UNCLEAR_REFERENCE = Fault(
    "unclear-reference",
    gettext_noop(
        "The reference may be in the field {text} or in {others}. "
        "Name its field in the option references."
    ),
)
TABLE_OF_SOURCES = Fault(
    "table-of-sources",
    gettext_noop(
        "The name of this file says that it holds sources, so its field {text} may not be a "
        "reference. Put the sources into a column of the references' table. "
        "If it does hold references, name the field in the option references."
    ),
)
SOME_LISTS = Fault(
    "some-lists",
    gettext_noop(
        "This may be a list of references or one text, since other rows hold no list here. "
        "Write all the rows alike. If it is one text, set the option verbatim."
    ),
)


def find_fields(
    files: Sequence[File], rows: Mapping[str, Record], settings: Settings
) -> Sequence[str]:
    """Return the fields of a table that hold references."""
    present = list(dict.fromkeys(name for row in rows.values() for name in row.fields))
    named = settings.references or reference_fields(present)
    fields, place = named or [settings.text], Place(files[0].name)
    if absent := [name for name in fields if fold(name) not in map(fold, present)]:
        raise Refused(*(NO_SUCH_FIELD(place.at(name)) for name in absent))
    if len(rows) > 1 and all(is_blank(row.get(n)) for row in rows.values() for n in fields):
        raise Refused(SHEET_AS_GOLD(place))
    # Beside a nested text, a field such as `references` may list the documents that it cites.
    if named and not settings.references and is_path(settings.text) and settings.text in present:
        raise Refused(UNCLEAR_REFERENCE(place, text=settings.text, others=", ".join(named)))
    if not named:
        # The field of a run's text often holds the source in a gold.
        if source := next((file for file in files if role_of(file.name) == SOURCE), None):
            raise Refused(TABLE_OF_SOURCES(Place(source.name), text=settings.text))
        if others := _other_texts(present, rows, settings):
            raise Refused(UNCLEAR_REFERENCE(place, text=settings.text, others=", ".join(others)))
    return fields


def read_references(
    rows: Mapping[str, Record],
    fields: Sequence[str],
    settings: Settings,
    findings: Findings,
    by_line: bool,
) -> dict[str, list[str]]:
    """Return each item's references. A field holds one reference or a list of them.

    In a table, a blank one is left out. A blank line is an empty reference, as in sacrebleu.
    """
    references: dict[str, list[str]] = {item: [] for item in rows}
    for field in fields:
        for item, values in _values(rows, field, settings, findings).items():
            place = place_of(rows[item], item, field)
            # R writes NA where an item has fewer references than others.
            absent = ("NA",) if references[item] else ()
            wanted = [v for v in values if by_line or not (is_blank(v) or v in absent)]
            references[item] += [
                read_text(value, place, findings, by_line or settings.verbatim) or ""
                for value in wanted
            ]
    empty = (item for item, texts in references.items() if not texts)
    findings.refuse_each(NO_REFERENCE(place_of(rows[item], item)) for item in empty)
    if not settings.verbatim and are_printed_values([t for r in references.values() for t in r]):
        findings.refuse(PRINTED_VALUES(Place(next(iter(rows.values())).place.file)))
    return references


def read_text(value: object, place: Place, findings: Findings, verbatim: bool) -> str | None:
    """Return a text trimmed and with LF line breaks, so that every format gives the same length."""
    if not verbatim and isinstance(value, str) and is_spreadsheet_error(value):
        findings.refuse(ERROR_AS_TEXT(place))
    try:
        return scored_text(value, place).replace("\r\n", "\n").strip()
    except Refused as refusal:
        findings.refuse(*refusal.problems)
        return None


def _other_texts(names: Sequence[str], rows: Mapping[str, Record], settings: Settings) -> list[str]:
    taken = settings.fields.taken(settings.text, *settings.fields.tags)
    others = [name for name in names if name and fold(name) not in taken]
    outputs = output_fields(others)
    return [n for n in others if n in outputs or is_prose([row.get(n) for row in rows.values()])]


def _values(
    rows: Mapping[str, Record], field: str, settings: Settings, findings: Findings
) -> dict[str, list[Any]]:
    """Return each item's values of the field. A list that was printed into a cell is parsed."""
    cells = {item: row.get(field) for item, row in rows.items()}
    if fold(field) == fold(settings.text):
        cells = {item: settings.as_text(cell) for item, cell in cells.items()}
    values = {item: cell if isinstance(cell, list) else [cell] for item, cell in cells.items()}
    if settings.verbatim:
        return values
    texts = {
        item: found[0]
        for item, found in values.items()
        if len(found) == 1 and isinstance(found[0], str) and found[0].strip() not in ("", "[]")
    }
    lists = {item: found for item, text in texts.items() if (found := printed_texts(text))}
    if not lists:
        return values
    if len(lists) < len(texts):
        item = next(iter(lists))
        findings.refuse(SOME_LISTS(place_of(rows[item], item, field)))
    return values | {item: [] for item, cell in cells.items() if cell == "[]"} | lists
