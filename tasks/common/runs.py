"""Matching a run's rows to the sheet's items, with the checks of ids and parts."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import chain

from tasks.common.answer_field_check import other_answer_fields
from tasks.common.catalog import Catalog, place_of, repeated_id, with_ids
from tasks.common.format_file import without_format
from tasks.common.formats import RowReader
from tasks.common.ids import id_of
from tasks.common.lines import is_plain_text, match_lines, names_more_columns, part_of_lines
from tasks.common.parts import PART, listed, part_in_name, read_lines
from tasks.common.rows import as_name
from tasks.i18n import gettext_noop
from tasks.problems import Fault, Findings, Place, Problem, Refused, quoted
from tasks.reading.files import File
from tasks.reading.records import Record, fold
from tasks.reading.workbooks import is_workbook
from tasks.reading.wrong_file import BLANK_SHEET
from tasks.scheme import WHOLE

UNKNOWN_ID = Fault(
    "unknown-id", gettext_noop("The sheet has no item with this id. Correct it or remove the row.")
)
LOST_ZEROS = Fault(
    "lost-zeros",
    gettext_noop("The sheet spells this id {id}. Keep ids as text, with their leading zeros."),
)
CHANGED_ID = Fault(
    "changed-id",
    gettext_noop(
        "This file has the id {given} where the sheet has {id}. A spreadsheet or a program may "
        "have changed it. Keep ids as text, exactly as the sheet spells them."
    ),
)
NO_KNOWN_ID = Fault(
    "foreign-file",
    gettext_noop(
        "No id of this file is in the answer sheet: it has ids such as {given}, and the sheet has "
        "ids such as {id}. Is it for another task or phase, or did a spreadsheet change the ids? "
        "Start from this task's answer sheet."
    ),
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
ANSWERED_TWICE = Fault(
    "answered-twice", gettext_noop("{file} answers the same items. Send only one of the two.")
)


def match_run(
    files: Sequence[File],
    catalog: Catalog,
    findings: Findings,
    columns: Sequence[str] = (),
    other_names: Sequence[str] = (),
    *,
    asked: Mapping[str, Sequence[str]] | None = None,
    read_plain: Callable[[File], list[str] | None] | None = None,
) -> dict[str, Record]:
    """Return each answered item's row. A run may skip a part, but not only some of its items.

    A table must have the id and `columns`. `other_names` are other likely names of the answers.
    `asked` has each part's answer fields, if some have more than `columns`. `read_plain` returns
    the lines of a file that is plain text, for a type that has its own rules for that.
    """
    asked = asked or dict.fromkeys(catalog.parts, columns)
    fields, answers = catalog.fields, list(dict.fromkeys(chain(*asked.values())))
    known = {name for ids in catalog.parts.values() for name in ids}
    reader = RowReader("run", fields, [*fields.ids, *columns], answers, known, len(catalog.items))
    read_plain = read_plain or partial(_aligned_lines, reader)

    tables, plain = [], []
    for file in without_format(files):
        try:
            if _is_headerless_table(file, reader) or (lines := read_plain(file)) is None:
                tables.append(file)
            else:
                plain.append((file, lines))
        except Refused as refusal:
            findings.refuse(*refusal.problems)
    rows = _match_tables(tables, catalog, reader, other_names, findings)
    for file, lines in plain:
        try:
            part = part_of_lines(file, catalog)
            for item, row in match_lines(file, lines, catalog, part, asked[part], findings):
                if (first := rows.setdefault(item, row)) is not row:
                    raise Refused(ANSWERED_TWICE(Place(file.name), file=first.place.file))
        except Refused as refusal:
            findings.refuse(*refusal.problems)
    return rows


def _aligned_lines(reader: RowReader, file: File) -> list[str] | None:
    fields, names = reader.fields, set(map(fold, reader.answers))
    if not fields.aligned or not names:
        return None
    if not is_plain_text(file, fields.ids, lambda cell: fold(cell) in names):
        return None
    lines = read_lines(file)
    # A table needs ids, since nothing would show that its rows were sorted.
    return None if lines and names_more_columns(lines[0], names) else lines


def _is_headerless_table(file: File, reader: RowReader) -> bool:
    """Return whether the option `columns` applies. In an aligned task, the ids show that."""
    if not reader.fields.columns or not reader.fields.aligned:
        return bool(reader.fields.columns)
    try:
        rows = reader.read(file, Findings())
        lines = len(rows) if is_workbook(file) else sum(map(bool, read_lines(file)))
    except Refused:
        return False
    names = {id_of(row, reader.fields.ids) for row in rows}
    return 2 * len(names.intersection(reader.known)) > lines


def _match_tables(
    files: Sequence[File],
    catalog: Catalog,
    reader: RowReader,
    other_names: Sequence[str],
    findings: Findings,
) -> dict[str, Record]:
    rows: dict[str, Record] = {}
    entered: dict[str, str] = {}  # each part, and a file that answers it
    by_normalized = cache(
        lambda: {_normalized_id(i): i for ids in catalog.parts.values() for i in ids}
    )
    fields, columns = catalog.fields, reader.required[len(catalog.fields.ids) :]
    for file in files:
        part_finder = _PartFinder(catalog, findings)
        records = _read(file, reader, findings)
        if _has_no_known_id(records, reader):
            findings.refuse(_other_ids(records[0], catalog, by_normalized()))
            continue
        if len(columns) == 1:
            findings.refuse(*other_answer_fields(records, columns[0], fields, other_names))
        for name, record in with_ids(records, fields, findings):
            if (part := part_finder.part_of(name, record)) is None:
                continue
            if (item := catalog.parts[part].get(name)) is None:
                findings.refuse(_unknown(name, record, by_normalized()))
            elif (first := rows.setdefault(item, record)) is not record:
                findings.refuse(repeated_id(place_of(record, name), first.place))
            elif part not in entered:
                entered[part] = record.place.file
    for part, file_name in entered.items():
        _require_complete(catalog, part, file_name, rows, findings)
    return rows


def _read(file: File, reader: RowReader, findings: Findings) -> list[Record]:
    try:
        return reader.read(file, findings)
    except Refused as refusal:
        findings.refuse(*refusal.problems)
    # A file without the answer columns may be the blank sheet.
    fields, columns = reader.fields, reader.required[len(reader.fields.ids) :]
    shown = set(map(fold, (*fields.keys, *fields.inputs))) - set(map(fold, columns))
    try:
        records = replace(reader, required=fields.ids).read(file, Findings()) if columns else []
    except Refused:
        return []
    if records and all(fold(name) in shown for row in records for name in row.fields):
        raise Refused(BLANK_SHEET(Place(file.name)))
    return []


def _normalized_id(name: str) -> str:
    """Return an id without what spreadsheets change: leading zeros, a final .0, width and case."""
    values = unicodedata.normalize("NFKC", name).casefold().split("/")
    return "/".join(value.removesuffix(".0").lstrip("0") for value in values)


def _unknown(name: str, record: Record, by_normalized: Mapping[str, str]) -> Problem:
    place, meant = place_of(record, name), by_normalized.get(_normalized_id(name), name)
    if meant == name:
        return UNKNOWN_ID(place)
    if meant.lstrip("0") == name.lstrip("0"):
        return LOST_ZEROS(place, id=quoted(meant))
    return CHANGED_ID(place, given=quoted(name), id=quoted(meant))


def _has_no_known_id(records: Sequence[Record], reader: RowReader) -> bool:
    """Return whether all of several rows have unknown ids. An empty id gets its own message."""
    names = (id_of(record, reader.fields.ids) for record in records)
    return len(records) > 1 and not any(not name or name in reader.known for name in names)


def _other_ids(first: Record, catalog: Catalog, by_normalized: Mapping[str, str]) -> Problem:
    """Return one problem for the whole file, with an id from the run and one from the sheet."""
    name = id_of(first, catalog.fields.ids)
    if _normalized_id(name) in by_normalized:
        return _unknown(name, first, by_normalized)
    example = next(iter(by_normalized.values()))
    return NO_KNOWN_ID(Place(first.place.file), given=quoted(name), id=quoted(example))


def _require_complete(
    catalog: Catalog, part: str, file_name: str, rows: Mapping[str, Record], findings: Findings
) -> None:
    items = catalog.parts[part].values()
    missing = [item for item in items if item not in rows]
    if not catalog.fields.allow_partial:
        findings.refuse_each(MISSING_ITEM(Place(file_name, item=item)) for item in missing)
    elif missing:
        place = Place(file_name, field=part)
        findings.warn(PARTIAL_RUN(place, count=len(missing), total=len(items)))


class _PartFinder:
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
            return by_id.get(name) or next(iter(parts))  # the caller refuses an unknown id
        file = record.place.file
        if file not in self.by_file:
            self.by_file[file] = part_in_name(file, parts)
            if self.by_file[file] is None:
                problem = UNCLEAR_PART(Place(file), field=self.field, parts=listed(parts))
                self.findings.refuse(problem)
        return self.by_file[file]
