"""Matches a run's rows to the sheet's items."""

from collections.abc import Mapping, Sequence
from functools import cache

from tasks.general.catalog import Catalog, place_of, repeated, with_ids
from tasks.general.parts import PART, listed, part_in_name
from tasks.general.rows import as_name, read_rows
from tasks.i18n import gettext_noop
from tasks.problems import Fault, Findings, Place, Refused, quoted
from tasks.reading.files import File
from tasks.reading.mixups import BLANK_SHEET, FOREIGN_FILE
from tasks.reading.records import Record, fold
from tasks.scheme import WHOLE

UNKNOWN_ID = Fault(
    "unknown-id", gettext_noop("The sheet has no item with this id. Correct it or remove the row.")
)
LOST_ZEROS = Fault(
    "lost-zeros",
    gettext_noop("The sheet spells this id {id}. Keep ids as text, with their leading zeros."),
)
UNKNOWN_PART = Fault("unknown-part", gettext_noop("{value} is not a part. Use one of {parts}."))
UNCLEAR_PART = Fault(
    "unclear-part",
    gettext_noop(
        "It is unclear which part this file answers. Put the part into the file's name, "
        "or into a field called {field}. The parts are {parts}."
    ),
)
MISSING_ITEM = Fault("missing-item", gettext_noop("This item has no answer. Add a row for it."))
PARTIAL_RUN = Fault(
    "partial-run",
    gettext_noop("Items without an answer: {count} of {total}. A rank needs them all."),
)


def match_run(
    files: Sequence[File], catalog: Catalog, findings: Findings, columns: Sequence[str] = ()
) -> dict[str, Record]:
    """Each answered item's row. A run may skip parts, but one that it touches must be whole.

    A table must have the id and `columns`.
    """
    rows: dict[str, Record] = {}
    touched: dict[str, str] = {}  # each part, and a file that answers it
    unpadded = cache(lambda part: {name.lstrip("0"): name for name in catalog.parts[part]})
    for file in files:
        placer = _Placer(catalog, findings)
        records = _read(file, catalog, columns, findings)
        names = (as_name(record.get(catalog.fields.id)) or "" for record in records)
        if len(records) > 1 and not any(
            not name or name in ids or name.lstrip("0") in unpadded(part)
            for name in names
            for part, ids in catalog.parts.items()
        ):
            findings.refuse(FOREIGN_FILE(Place(file.name)))
            continue
        for name, record in with_ids(records, catalog.fields, findings):
            if (part := placer.part_of(name, record)) is None:
                continue
            if (item := catalog.parts[part].get(name)) is None:
                place, meant = place_of(record, name), unpadded(part).get(name.lstrip("0"))
                findings.refuse(LOST_ZEROS(place, id=quoted(meant)) if meant else UNKNOWN_ID(place))
            elif (first := rows.setdefault(item, record)) is not record:
                findings.refuse(repeated(record, name, first))
            elif part not in touched:
                touched[part] = record.place.file
    for part, file_name in touched.items():
        _require_whole(catalog, part, file_name, rows, findings)
    return rows


def _read(file: File, catalog: Catalog, columns: Sequence[str], findings: Findings) -> list[Record]:
    fields, count = catalog.fields, len(catalog.items)
    if records := read_rows(file, [fields.id, *columns], findings, count):
        return records
    # Without its answers' columns, it may be the sheet.
    records = read_rows(file, [fields.id], Findings(), count)
    shown = {fold(name) for name in (fields.id, fields.part, *fields.inputs)}
    shown -= set(map(fold, columns))
    if columns and records and all(fold(name) in shown for row in records for name in row.fields):
        raise Refused(BLANK_SHEET(Place(file.name)))
    return []


def _require_whole(
    catalog: Catalog, part: str, file_name: str, rows: Mapping[str, Record], findings: Findings
) -> None:
    items = catalog.parts[part].values()
    missing = [item for item in items if item not in rows]
    if not catalog.fields.allow_partial:
        findings.refuse_each(MISSING_ITEM(Place(file_name, item=item)) for item in missing)
    elif missing:
        place = Place(file_name, field=part)
        findings.warn(PARTIAL_RUN(place, count=len(missing), total=len(items)))


class _Placer:
    """Finds a row's part: by its field, by an id that only one part has, or by the file's name."""

    def __init__(self, catalog: Catalog, findings: Findings) -> None:
        self.catalog, self.findings = catalog, findings
        self.field = catalog.fields.part or PART
        self.by_file: dict[str, str | None] = {}

    def part_of(self, name: str, record: Record) -> str | None:
        parts = self.catalog.parts
        if WHOLE in parts:
            return WHOLE
        if (given := as_name(record.get(self.field))) != "":
            if given in parts:
                return given
            value, place = quoted(record.get(self.field)), place_of(record, name, self.field)
            self.findings.refuse(UNKNOWN_PART(place, value=value, parts=listed(parts)))
            return None
        if by_id := self.catalog.part_by_id:
            return by_id.get(name) or next(iter(parts))  # where an unknown id is unknown too
        file = record.place.file
        if file not in self.by_file:
            self.by_file[file] = part_in_name(file, parts)
            if self.by_file[file] is None:
                problem = UNCLEAR_PART(Place(file), field=self.field, parts=listed(parts))
                self.findings.refuse(problem)
        return self.by_file[file]
