"""Compares the sheets that two versions of a gold give, so that a correction loses no field."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from tasks.common.format_file import FORMAT_FILE
from tasks.i18n import gettext_noop
from tasks.problems import Fault, Findings, Place, Refused
from tasks.reading.files import File
from tasks.reading.records import read_records
from tasks.reading.spreadsheets import read_table
from tasks.reading.values import is_blank

FIELD_LOST = Fault(
    "sheet-field-lost",
    gettext_noop(
        "This gold has no values in the field {field}, so {sheet} in the participants' answer "
        "sheet would lose it. Add the field to the gold. To do without it, first take it out of "
        "the task's options, or upload your own sheet."
    ),
)


def require_same_fields(before: Sequence[File], after: Sequence[File]) -> None:
    """Refuse a sheet that lacks a field of the earlier one. A new part needs the common fields."""
    if not (earlier := {path.stem: fields for path, fields in _filled_fields(before).items()}):
        return
    common, findings = set.intersection(*earlier.values()), Findings()
    for path, fields in _filled_fields(after).items():
        for name in sorted(earlier.get(path.stem, common) - fields):
            findings.refuse(FIELD_LOST(Place(field=name), field=name, sheet=path))
    findings.raise_if_refused()


def _filled_fields(sheet: Sequence[File]) -> dict[PurePosixPath, set[str]]:
    """Return the fields that have a value in some row, for each of the sheet's tables."""
    found = {}
    for file in sheet:
        path = PurePosixPath(file.name)
        if path.suffix in (".csv", ".json", ".jsonl") and path.name != FORMAT_FILE:
            try:
                is_csv = path.suffix == ".csv"
                rows = (
                    read_table(file, [], Findings()) if is_csv else read_records(file, Findings())
                )
            except Refused:  # a type may write its sheet in a form of its own
                continue
            found[path] = {n for row in rows for n, v in row.fields.items() if not is_blank(v)}
    return found
