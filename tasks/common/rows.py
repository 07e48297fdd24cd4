"""Reading rows from CSV, TSV, XLSX, a JSON array or JSON Lines, and writing them."""

import csv
import io
import json
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from tasks.i18n import gettext_noop
from tasks.problems import Fault, Findings, Place, Refused
from tasks.reading.files import File
from tasks.reading.records import EMPTY_FILE, Record, fold, read_records
from tasks.reading.size_check import opening
from tasks.reading.spreadsheets import read_table
from tasks.reading.text import decode
from tasks.reading.workbooks import is_workbook
from tasks.reading.wrong_file import WRONG_TASK
from tasks.tables.csv import as_text

MISSING_VALUE = Fault("missing-value", gettext_noop("This field is missing or empty. Fill it in."))
NOT_A_NAME = Fault(
    "not-a-name",
    gettext_noop("{value} is not allowed here. Write one line of at most {limit} characters."),
)
NOT_A_LIST = Fault(
    "not-a-list",
    gettext_noop(
        "This file is one JSON object that holds the whole table. Is it for another task? "
        "Write a list with an object for each item, each with the fields {fields}. "
        'With pandas, that is to_json(orient="records").'
    ),
)

LONGEST_NAME = 200
Row = Mapping[str, Any]

_UNSTORABLE = re.compile("[\0-\x1f\ud800-\udfff]")


def is_json(file: File) -> bool:
    """Return whether a file is JSON by its start or, if it is named .json, by any line's start."""
    if is_workbook(file):
        return False
    if opening(file) in (b"[", b"{"):
        return True
    is_named = file.name.lower().endswith((".json", ".jsonl"))
    return is_named and bool(re.search(r"\n[\[{]", decode(file)))


def read_rows(
    file: File, columns: Sequence[str], findings: Findings, expected: int | None = None
) -> list[Record]:
    """Return a file's rows, or none if it is refused. It must have these columns, the id first."""
    try:
        if is_json(file):
            rows = read_records(file, findings, expected)
            require_columns(file, rows, columns)
        elif not (rows := read_table(file, columns, findings, expected)):
            raise Refused(EMPTY_FILE(Place(file.name)))
    except Refused as refusal:
        findings.refuse(*refusal.problems)
        return []
    return rows


def require_columns(file: File, rows: Sequence[Record], columns: Sequence[str]) -> None:
    """Refuse JSON whose objects lack one of the columns, which begin with the id."""
    if len(rows) == 1 and is_whole_table(rows[0], columns):
        raise Refused(NOT_A_LIST(Place(file.name), fields=", ".join(columns)))
    if rows and not has_columns(rows, columns):
        raise Refused(WRONG_TASK(Place(file.name), fields=", ".join(columns)))


def has_columns(rows: Sequence[Record], columns: Sequence[str]) -> bool:
    return all(any(name in row for row in rows) for name in columns)


def field_getter(names: Sequence[str]) -> Callable[[Record], list[Any]]:
    """Return a function that gets these fields from a row. It caches the fields' spellings."""
    spellings: dict[str, str] = {}
    keys = list(names)

    def get_fields(record: Record) -> list[Any]:
        nonlocal spellings, keys
        if record.spellings is not spellings:
            spellings = record.spellings
            keys = [spellings.get(fold(name), name) for name in names]
        return list(map(record.fields.get, keys))

    return get_fields


def as_name(value: object) -> str | None:
    """Return an id or a label as text: `007` and `NA` stay as they are, and JSON's 7 is "7".

    Return "" for a blank value, and `None` for an invalid one.
    """
    if isinstance(value, str):
        text = value.strip()
        if text.isascii() and text.isprintable() and len(text) <= LONGEST_NAME:  # fast path
            return text
    elif isinstance(value, float) and math.isnan(value):  # how pandas leaves a value out
        return ""
    elif isinstance(value, float) and value.is_integer():
        text = str(int(value))
    elif isinstance(value, int | float):
        text = json.dumps(value)
    else:
        return "" if value is None else None
    if len(text) > LONGEST_NAME or _UNSTORABLE.search(text):
        return None
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def is_prose(values: Sequence[Any]) -> bool:
    """Return whether a column holds texts, mostly different ones, and not labels or numbers."""
    texts = [value for value in values if isinstance(value, str) and value]
    long = sum(len(text) > 20 or " " in text or not text.isascii() for text in texts)
    return 2 * long > len(values) and 2 * len(set(texts)) > len(texts)


def write_rows(tables: Mapping[str, Sequence[Row]]) -> list[File]:
    """Write a file per table: CSV, or JSON Lines if CSV would alter a value or make a formula."""
    cells = (
        cell for rows in tables.values() for row in rows for pair in row.items() for cell in pair
    )
    if all(map(_suits_csv, cells)):
        return [File(f"{stem}.csv", _csv(rows)) for stem, rows in tables.items()]
    return [json_lines_file(f"{stem}.jsonl", rows) for stem, rows in tables.items()]


def json_lines_file(name: str, rows: Iterable[Row]) -> File:
    lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    return File(name, "".join(lines).encode(errors="backslashreplace"))


def json_array_file(name: str, rows: Iterable[Row]) -> File:
    """Return a JSON array with one object per line, so that a problem's line number is useful."""
    lines = ",\n".join(json.dumps(row, ensure_ascii=False) for row in rows)
    return File(name, f"[\n{lines}\n]\n".encode(errors="replace"))


def is_whole_table(record: Record, columns: Sequence[str]) -> bool:
    """Return whether the record has no id and holds a whole table, as pandas may write it."""
    has_id = bool(columns) and as_name(record.get(columns[0]))
    return not has_id and any(isinstance(value, dict | list) for value in record.fields.values())


def _suits_csv(value: object) -> bool:
    if isinstance(value, str):
        plain = value == as_text(value) == value.strip() and not value.startswith(("'", "[", "{"))
        return plain and not _UNSTORABLE.search(value)
    return type(value) in (int, float)


def _csv(rows: Sequence[Row]) -> bytes:
    buffer = io.StringIO()
    columns = list(dict.fromkeys(name for row in rows for name in row))
    writer = csv.DictWriter(buffer, columns, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return buffer.getvalue().encode()
