"""Reading a run that is one JSON object from id to answer."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from tasks.common.ids import join_id, split_id
from tasks.common.rows import NOT_A_LIST, as_name
from tasks.problems import Findings, Place, Refused
from tasks.reading.paths import steps_of
from tasks.reading.records import Record, as_record, fold


def is_answer_map(
    members: Mapping[str, Any], ids: Sequence[str], answers: Sequence[str], known: Collection[str]
) -> bool:
    """Return whether the object's keys are ids, and not the fields of one row or of a table."""
    keys, names = set(map(fold, members)), (*ids, *answers)
    if not members or all(fold(name) in keys for name in names):
        return False
    starts = {split_id(name, len(ids))[0] for name in known}
    if any(key in known or key in starts for key in map(as_name, members)):
        return True
    # So that wrong ids get the message about ids.
    is_flat = not any(isinstance(value, dict | list) for value in members.values())
    return is_flat and keys.isdisjoint(step for name in names for step in steps_of(name))


def read_answer_map(
    members: Mapping[str, Any],
    place: Place,
    ids: Sequence[str],
    answers: Sequence[str],
    known: Collection[str],
    findings: Findings,
) -> list[Record]:
    """Return a row for each member. Its value is the answer, or an object of answer fields."""
    rows, is_nested = [], 2 * sum(key in known for key in members) <= len(members)
    for values, answer in _members(members, len(ids), is_nested):
        fields = answer if isinstance(answer, dict) else dict.fromkeys(answers[:1], answer)
        given = as_record(Place(place.file, item=join_id(values)), fields, findings)
        named = dict(zip(ids, values, strict=False))
        if any(
            name in given and as_name(given.get(name)) != as_name(named[name]) for name in named
        ):
            # pandas numbers the rows of a table in this way.
            raise Refused(NOT_A_LIST(place, fields=", ".join([*ids, *answers])))
        missing = {name: value for name, value in named.items() if name not in given}
        rows.append(Record.of(given.place, missing | fields))
    return rows


def _members(
    members: Mapping[str, Any], count: int, is_nested: bool
) -> Iterator[tuple[list[str], Any]]:
    """Yield each id's values with its answer. Several values are one key, or nested keys."""
    for key, value in members.items():
        if is_nested and count > 1 and isinstance(value, dict):
            for inner, answer in _members(value, count - 1, is_nested):
                yield [key, *inner], answer
        else:
            yield values if len(values := split_id(key, count)) == count else [key], value
