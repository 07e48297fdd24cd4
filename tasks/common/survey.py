"""A survey of an unknown gold: its fields with a sample of their values, its id and its part."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import combinations
from random import Random
from statistics import median
from typing import Any, Self

from tasks.common.catalog import MOST_PARTS
from tasks.common.options import join_names
from tasks.common.rows import Row, as_name, is_prose
from tasks.common.structures import (
    ID_NAME,
    MOST_FIELDS,
    QRELS,
    Structure,
    path_step,
    structures_of,
)
from tasks.problems import Place, Refused
from tasks.reading.delimited import look_like_ids
from tasks.reading.files import File
from tasks.reading.nested import PARENT
from tasks.reading.numbers import as_number
from tasks.reading.records import EMPTY_FILE, Record, fold, storable
from tasks.reading.values import is_blank

ROWS_SAMPLED = 5000
# Fields that say why an answer is right, or who gave it.
REMARK = re.compile("annotat|rater|worker|rationale|explanation|justif|reason|note")

_PART_NAMES = ("part", "language", "lang", "languagepair", "langpair", "lp", "dataset", "subtask")
_ANSWER_LIKE = re.compile(
    f"{REMARK.pattern}|label|class|gold|answer|comment|reference|target|summar|translat|output"
    "|response|solution|correct|edit|evidence|verdict|score"
)
_INPUT_NAME = re.compile(
    "((comment|tweet|review|source|input|full)?text|sentence|source|src|input|prompt|question|query"
    "|context|passage|paragraph|article|document|premise|hypothesis|claim|tweet|post|review|body"
    "|content|utterance|dialogue|tokens|words)[0-9ab]?"
)
_LONG_TEXT = 40  # characters
_MOST_INNER_FIELDS = 20
_MOST_IDS_TRIED = 5

Steps = tuple[str, ...]


@dataclass(frozen=True)
class Roles:
    """What each field is for. With no `ids`, the order of the rows tells the items apart."""

    ids: Sequence[str]
    inputs: Sequence[str]
    answers: Sequence[str]
    part: str = ""


@dataclass(frozen=True)
class ColumnSurvey:
    structure: Structure
    count: int  # of all the rows
    rows: Sequence[Row]  # a sample, in the gold's order
    files: Sequence[str]  # each of these rows' file
    fields: Sequence[str]
    paths: Sequence[str]  # those of the fields that are inside other fields
    part: str
    ids: Sequence[str]
    has_clear_ids: bool

    @cached_property
    def columns(self) -> Mapping[str, Sequence[Any]]:
        """Return the values of the fields that are no id, part or path."""
        taken = {*self.ids, self.part, *self.paths}
        return {name: self.values(name) for name in self.fields if name not in taken}

    def values(self, field: str) -> list[Any]:
        """Return a field's values, without the blank ones."""
        return [row[field] for row in self.rows if not is_blank(row.get(field))]

    def values_by_part(self, field: str, part: str) -> list[list[Any]]:
        """Return a field's values for each value of `part` or, if that is empty, for each file."""
        found = defaultdict(list)
        for row, file in zip(self.rows, self.files, strict=True):
            if not is_blank(row.get(field)):
                found[as_name(row.get(part)) if part else file].append(row[field])
        return list(found.values())

    def named(self, *names: str) -> str:
        """Return the column that has the first of these names, in any spelling."""
        return _named(self.columns, names)

    def is_prose(self, field: str) -> bool:
        return is_prose(self.values(field))

    def is_constant(self, field: str) -> bool:
        return len(set(map(repr, self.values(field)))) < min(2, len(self.rows))

    def roles(self, answers: Iterable[str]) -> Roles:
        """Return the likely roles. Any other field may hold an answer, so it is not an input."""
        answers = list(answers)
        others = {name: values for name, values in self.columns.items() if name not in answers}
        inputs = [name for name, values in others.items() if _is_input(fold(name), values)]
        texts = [name for name in others if are_texts(others[name])]
        if not inputs and len(texts) == 1 and not _ANSWER_LIKE.search(fold(texts[0])):
            inputs = texts
        return Roles(self.ids, inputs, answers, self.part)

    def options_for(self, roles: Roles) -> dict[str, Any]:
        own = {"id": join_names(roles.ids or ["id"]), "inputs": join_names(roles.inputs)}
        aligned = {} if roles.ids else {"aligned": True}
        return {**own, "part": roles.part, **self.structure.options, **aligned}

    def with_columns(self, names: Sequence[str]) -> Self:
        """Return the survey of a table with no header, with other names for its columns."""
        new = dict(zip(self.fields, names, strict=True))
        columns = tuple(new.get(name, name) for name in self.structure.columns)
        return replace(
            self,
            structure=replace(self.structure, columns=columns),
            rows=[{new[name]: value for name, value in row.items()} for row in self.rows],
            fields=list(new.values()),
            part=new.get(self.part, ""),
            ids=[new[name] for name in self.ids],
        )


def survey(files: Sequence[File]) -> ColumnSurvey | None:
    """Return the survey of the likeliest structure, or `None` if its rows are not items."""
    found = survey_of_rows(tuple(files))
    return None if found is None or found.structure.has_tokens else found


@lru_cache(maxsize=1)  # every type asks about the same files in turn
def survey_of_rows(files: tuple[File, ...]) -> ColumnSurvey | None:
    """Return the survey of the likeliest structure, in which a row may also be a token."""
    try:
        structures = structures_of(files[0]) if files else []
        return survey_as(files, structures[0]) if structures else None
    except Refused:
        return None


def survey_as(files: Sequence[File], structure: Structure) -> ColumnSurvey:
    """Return the survey of the files' rows, or raise `Refused` if they lack this structure."""
    records: list[Record] = []
    sample: list[Record] = []
    for file in files:
        rows = structure.read(file)
        size = min(len(rows), max(1, ROWS_SAMPLED // len(files)))
        sample += [rows[at] for at in sorted(Random(0).sample(range(len(rows)), size))]
        records += rows
        if not rows:
            raise Refused(EMPTY_FILE(Place(file.name)))
    if not (steps := _fields_of(sample, is_nested=bool(structure.records))):
        raise Refused(EMPTY_FILE(Place(files[0].name)))
    values = [{name: _value(row, steps[name]) for name in steps} for row in sample]
    paths = [name for name in steps if len(steps[name]) > 1]
    names = [row.place.file for row in sample]
    found = ColumnSurvey(structure, len(records), values, names, [*steps], paths, "", (), False)
    found = replace(found, part=_part(found))
    ids, is_clear = _ids(found, _Uniqueness(records, steps, found.part))
    return replace(found, ids=ids, has_clear_ids=is_clear)


def are_texts(values: Sequence[Any]) -> bool:
    """Return whether the values are prose, and not long ids or lists that were printed."""
    texts = [v for v in values if isinstance(v, str) and not v.startswith(("['", '["', "[{", "{"))]
    worded = sum(" " in text or not text.isascii() for text in texts)
    return 2 * worded > len(values) and is_prose(texts)


def _is_input(name: str, values: Sequence[Any]) -> bool:
    """Return whether a field is named like an input, and holds texts or tokens."""
    texts = [text for value in values for text in (value if isinstance(value, list) else [value])]
    if not _INPUT_NAME.fullmatch(name) or set(map(type, texts)) != {str}:
        return False
    # These may name where a text is from, and that may tell the answer.
    if name.startswith(("source", "document")):
        return 2 * len(set(texts)) > len(texts) or median(map(len, texts)) > _LONG_TEXT
    return True


def _fields_of(rows: Sequence[Record], is_nested: bool) -> dict[str, Steps]:
    """Return each field and each path into one, with the keys that lead to its value."""
    spellings = {key: name for row in reversed(rows) for key, name in row.spellings.items()}
    keys = dict.fromkeys(key for row in rows for key, name in row.spellings.items() if name)
    found: dict[str, Steps] = {}
    for name in map(spellings.__getitem__, list(keys)[:MOST_FIELDS]):
        inner = dict(_inner_fields(path_step(name), (name,), [row.get(name) for row in rows]))
        if is_nested and name == PARENT:  # only of use for what an item's own field hides
            hidden = [(name, key) for key in rows[0].fields if _is_hidden(key, rows[0])]
            found |= {path: steps for path, steps in inner.items() if steps in hidden}
        else:
            found |= {name: (name,)} | inner
    return {name: found[name] for name in list(found)[:MOST_FIELDS] if storable(name) == name}


def _is_hidden(key: str, row: Record) -> bool:
    """Return whether the object around an item has another value for one of the item's keys."""
    return _value(row, (PARENT, key)) not in (None, row.get(key))


def _inner_fields(path: str, steps: Steps, values: Sequence[Any]) -> Iterator[tuple[str, Steps]]:
    """Yield the paths to the keys that most of a field's objects have."""
    lists = [value for value in values if isinstance(value, list)]
    members = [member for value in lists for member in value[:3]] or values
    objects = [member for member in members if isinstance(member, dict)]
    for key in filter(None, list(objects[0])[:_MOST_INNER_FIELDS] if objects else ()):
        if 2 * sum(key in each for each in objects) > len(objects):
            inner = f"{path}{'[]' * bool(lists)}.{path_step(key)}"
            yield inner, (*steps, key)
            if not lists and len(steps) < 2:
                yield from _inner_fields(inner, (*steps, key), [o.get(key) for o in objects])


def _value(row: Record, steps: Steps) -> Any:
    value = row.get(steps[0])
    for key in steps[1:]:
        if isinstance(value, list):
            value = [each[key] for each in value if isinstance(each, dict) and key in each]
        else:
            value = value.get(key) if isinstance(value, dict) else None
    return value


def _part(found: ColumnSurvey) -> str:
    part = found.named(*_PART_NAMES)
    count = len(set(map(as_name, found.values(part))))
    others = [name for name in found.columns if name != part and not ID_NAME.search(name)]
    return part if others and 1 < count <= MOST_PARTS else ""


@dataclass(frozen=True)
class _Uniqueness:
    rows: Sequence[Record]
    steps: Mapping[str, Steps]
    part: str

    def holds_for(self, names: Sequence[str]) -> bool:
        """Return whether these fields together tell apart all the rows of each file and part."""
        paths, seen = [self.steps[name] for name in (*names, *filter(None, [self.part]))], set()
        for row in self.rows:
            key = (row.place.file, *(as_name(_value(row, steps)) for steps in paths))
            if key in seen or not all(key[1:]):
                return False
            seen.add(key)
        return True


def _ids(found: ColumnSurvey, uniqueness: _Uniqueness) -> tuple[Sequence[str], bool]:
    """Return the fields that seem to be the id, and whether that is beyond doubt."""
    if found.structure.columns == QRELS:
        return (QRELS[0], QRELS[2]), True
    usable = [n for n in found.fields if n != found.part and not _ANSWER_LIKE.search(fold(n))]
    named = [name for name in usable if ID_NAME.search(name) and "[]" not in name]
    named = sorted(named, key=lambda name: (fold(name) != "id", name in found.paths))
    for size in (1, 2, 3):
        for names in combinations(named[:_MOST_IDS_TRIED], size):
            if uniqueness.holds_for(names):
                return sorted(names, key=found.fields.index), True
    if any(fold(name) == "id" for name in named):
        return named[:1], False
    first, values = found.fields[0], found.values(found.fields[0])
    has_fractions = any(number % 1 for number in map(as_number, values) if number)
    is_other = _INPUT_NAME.fullmatch(fold(first)) or are_texts(values) or has_fractions
    if first in usable and not is_other and uniqueness.holds_for([first]):
        return [first], look_like_ids(list(map(str, values)))
    return (), not named


def _named(columns: Iterable[str], names: Iterable[str]) -> str:
    spellings = {fold(column): column for column in columns}
    return next((spellings[fold(name)] for name in names if fold(name) in spellings), "")
