"""Ids of several fields. Such an id is their values with `/` between, as in `q49/p3659`."""

import re
from collections.abc import Sequence

from tasks.common.rows import as_name
from tasks.reading.records import Record

_PIECE = re.compile(r"(?:[^/\\]|\\.)++")
_ESCAPE = re.compile(r"\\(.)")


def join_id(values: Sequence[str]) -> str:
    """Return the values as one id. A `/` in a value is escaped, so that no two ids become one."""
    if len(values) == 1:
        return values[0]
    return "/".join(value.replace("\\", "\\\\").replace("/", "\\/") for value in values)


def split_id(name: str, count: int) -> list[str]:
    """Return the values of an id that has `count` fields."""
    return [name] if count == 1 else [_ESCAPE.sub(r"\1", each) for each in _PIECE.findall(name)]


def id_of(record: Record, fields: Sequence[str]) -> str:
    """Return a row's id, or "" if one of its fields is missing or invalid."""
    values = [as_name(record.get(field)) or "" for field in fields]
    return join_id(values) if all(values) else ""
