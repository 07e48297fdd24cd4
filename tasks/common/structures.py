"""The ways in which an unknown gold file may be read as rows, the likeliest first."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from tasks.common.options import join_names
from tasks.common.parts import read_lines
from tasks.common.rows import is_json
from tasks.problems import Findings, Place
from tasks.reading.delimited import first_rows, look_like_ids
from tasks.reading.files import File
from tasks.reading.headerless import SPACE, read_headerless
from tasks.reading.nested import find_records
from tasks.reading.numbers import as_number
from tasks.reading.paths import ENTRIES, PathFinder
from tasks.reading.records import Record, fold, read_objects, read_records, storable
from tasks.reading.size_check import opening
from tasks.reading.spreadsheets import ROWS_ABOVE_HEADER, read_table
from tasks.reading.text import decode
from tasks.reading.values import whole_number
from tasks.reading.workbooks import is_workbook, read_worksheets

ID_NAME = re.compile(
    r"(?i:^(id|idx|index|key|guid|uuid|([a-z]|doc|seg|sent|item|query)id)$|[\W_]id$|^id[\W_])"
    r"|[a-z]I[dD]$"
)
QRELS = ("query", "iteration", "document", "label")
MOST_FIELDS = 200

_MARKS = ("\t", ",", ";", "|", SPACE)
_ROWS_SAMPLED = 50
_LINES_SAMPLED = 2000
_LONGEST_SENTENCE = 200  # tokens, on average
_MOST_PLACES = 12
_DEEPEST = 5
_KEYS_KEPT = 8
_NAME = re.compile(r"(?!.*[.!?。]$)\S{1,40}( \S{1,40}){0,3}")
_PLAIN_KEY = re.compile(r"[^\W\d][\w-]*")
_DIGIT = re.compile(r"\d")

Object = dict[str, Any]
Cells = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Structure:
    """Where a file's rows are. Without `records` or `columns`, it is flat and names its fields."""

    records: str = ""
    columns: tuple[str, ...] = ()
    keys: tuple[str, ...] = ()  # some of the names in the header or in the objects
    is_clear: bool = False  # whether no other structure is likely
    has_tokens: bool = False  # a row is a token, and a blank line ends a sentence

    @property
    def options(self) -> dict[str, str]:
        given = {"records": self.records, "columns": join_names(self.columns)}
        return {name: value for name, value in given.items() if value}

    def read(self, file: File) -> list[Record]:
        """Return the rows, or raise `Refused`. Faulty rows are left for the task type to report."""
        findings = Findings()
        if self.has_tokens:
            return _token_rows(file, self.columns)
        if self.columns:
            rows = read_headerless(file, [self.columns], self.columns, findings)
        elif not is_json(file):
            rows = read_table(file, self.keys[:1], findings)
        elif self.records:
            objects = [fields for _line, fields in read_objects(file, findings)]
            rows = find_records(file, objects, self.records, PathFinder(file), findings)
        else:
            rows = read_records(file, findings)
        if not rows:
            findings.raise_if_refused()
        return rows


def structures_of(file: File) -> list[Structure]:
    """Return the structures that the file may have. Raise `Refused` if it is damaged or binary."""
    if is_json(file):
        return _json_structures([fields for _line, fields in read_objects(file, Findings())])
    if is_workbook(file):
        rows = next((sheet.rows for sheet in read_worksheets(file) if sheet.rows), [])
        return _table_structures([cells for _line, cells in rows[:_ROWS_SAMPLED]])
    text = decode(file)
    if opening(file) == b"<":
        return []
    if width := _token_width(read_lines(file)[:_LINES_SAMPLED]):
        return [Structure(columns=unnamed_columns(width), has_tokens=True)]
    for mark in _MARKS:
        separated = text.replace("\t", SPACE) if mark == SPACE else text
        cells = [row for _line, row in first_rows(separated, mark, _ROWS_SAMPLED)]
        if cells and mark != SPACE and _is_table(cells):
            return _table_structures(cells)
        if cells and mark == SPACE and _is_spaced_table(cells):
            return [_spaced_structure(cells)]
    lines = read_lines(file)[:_ROWS_SAMPLED]
    return _table_structures([[line.strip()] for line in lines if line.strip()])


def unnamed_columns(count: int) -> tuple[str, ...]:
    return tuple(f"column{number}" for number in range(1, count + 1))


def path_step(key: str) -> str:
    return key if _PLAIN_KEY.fullmatch(key) else json.dumps(key, ensure_ascii=False)


def _json_structures(objects: list[Object]) -> list[Structure]:
    first = objects[0]
    is_one_row = "id" in map(fold, first) and not any(_places_in("", objects))
    if len(objects) > 1 or is_one_row:
        places = [("", objects), *_places_in("[].", objects)]
    elif _is_map(first) and (len(first) > _MOST_PLACES or look_like_ids(list(first))):
        return [Structure(f"{ENTRIES}(@)", keys=("key", "value"), is_clear=True)]
    else:
        places = list(_places_in("", objects))
        places += [(f"{ENTRIES}(@)", _entries([first]))] * _is_map(first)
    # An object may hold spans with ids of their own, and they are not items.
    paths = [path for path, items in places if path.endswith("[]") or not path]
    with_ids = (path for path, items in places if path in paths and _are_items(items))
    likeliest = next(with_ids, next(iter(paths), places[0][0] if places else ""))
    is_clear = not likeliest or all(path.startswith(likeliest) for path in paths)
    is_clear &= bool(paths) or len(places) == 1
    found = [
        Structure(path, keys=_some_keys(items[0]), is_clear=is_clear and path == likeliest)
        for path, items in places or [("", objects)]
    ]
    return sorted(found, key=lambda structure: structure.records != likeliest)[:_MOST_PLACES]


def _places_in(
    prefix: str, objects: Sequence[Object], depth: int = 1
) -> Iterator[tuple[str, list[Object]]]:
    """Yield the path to each list of objects and to each map, with some of the items there."""
    sample = objects[:_ROWS_SAMPLED]
    keys = list(dict.fromkeys(key for fields in sample for key in fields))[:MOST_FIELDS]
    for key in (key for key in keys if key and key == storable(key) and depth <= _DEEPEST):
        values, path = [fields.get(key) for fields in sample], prefix + path_step(key)
        lists = (value[:_ROWS_SAMPLED] for value in values if isinstance(value, list))
        if members := [each for members in lists for each in members if isinstance(each, dict)]:
            yield f"{path}[]", members
            yield from _places_in(f"{path}[].", members, depth + 1)
        elif inner := [value for value in values if isinstance(value, dict) and value]:
            if any(map(_is_map, inner)):
                yield f"{prefix}{ENTRIES}({path_step(key)})", _entries(inner)
            if len(inner[0]) <= _MOST_PLACES:
                yield from _places_in(f"{path}.", inner, depth + 1)


def _some_keys(fields: Object) -> tuple[str, ...]:
    return tuple(map(storable, list(fields)[:_KEYS_KEPT]))


def _is_map(members: Object) -> bool:
    """Return whether an object's values are alike, as in a map from id to answer."""
    kinds = {float if type(value) is int else type(value) for value in members.values()}
    return len(members) > 1 and len(kinds - {type(None)}) == 1


def _entries(maps: Sequence[Object]) -> list[Object]:
    return [{"key": key, "value": value} for key, value in maps[0].items()]


def _are_items(objects: Sequence[Object]) -> bool:
    has_offsets = any(fold(key).endswith(("start", "begin", "startoffset")) for key in objects[0])
    return any(map(ID_NAME.search, objects[0])) and not has_offsets


def _table_structures(rows: Cells) -> list[Structure]:
    if not rows:
        return []
    header, columns = _header(rows), unnamed_columns(_usual_width(rows)[0])
    # The reader finds the header and the separator by the first key.
    keys = sorted(filter(None, header or rows[0]), key=lambda name: not ID_NAME.search(name))
    named = Structure(keys=tuple(keys[:_KEYS_KEPT]), is_clear=bool(header))
    unnamed = (
        Structure(columns=QRELS, is_clear=True) if _are_qrels(rows) else Structure("", columns)
    )
    return [named, unnamed] if header else [unnamed, named]


def _spaced_structure(rows: Cells) -> Structure:
    """Return the structure of a table with spaces, which only the option `columns` can read."""
    if _is_header(rows):
        return Structure(columns=tuple(rows[0]))
    return next(each for each in _table_structures(rows) if each.columns)


def _is_table(rows: Cells) -> bool:
    # A quoted cell with line breaks gives lines of any width.
    width, share = _usual_width(rows)
    return (width > 1 and share > 0.8) or len(_header(rows)) > 1


def _is_spaced_table(rows: Cells) -> bool:
    width, share = _usual_width(rows)
    columns = zip(*(rows[1:] or rows), strict=False)
    return width > 1 and share > 0.9 and any(all(map(_DIGIT.search, c)) for c in columns)


def _usual_width(rows: Cells) -> tuple[int, float]:
    """Return the most frequent number of cells, and the share of the rows that have it."""
    ((width, count),) = Counter(map(len, rows)).most_common(1)
    return width, count / len(rows)


def _header(rows: Cells) -> Sequence[str]:
    """Return the row that names the columns, if any. Narrower titles may stand above it."""
    titles = int(_usual_width(rows)[0] > 1)  # then a single cell is a title too
    for number, cells in enumerate(rows[: ROWS_ABOVE_HEADER + 1]):
        names = list(filter(None, cells))
        has_id = "id" in map(fold, names) and not any(name.endswith(".") for name in names)
        if len(names) > titles and (has_id or _is_header(rows[number:], needs_id=number > 0)):
            return cells
        titles = max(titles, len(names))
    return ()


def _is_header(rows: Cells, needs_id: bool = False) -> bool:
    """Return whether the first row's cells look like names, and unlike the cells below them."""
    first, *others = rows
    names = list(filter(None, first))
    if len(set(names)) < len(names) or (needs_id and not any(map(ID_NAME.search, names))):
        return False
    for position, name in enumerate(first):
        below = [cells[position] for cells in others if len(cells) == len(first)]
        is_value = name in below or as_number(name) is not None
        is_value |= bool(below) and look_like_ids([name, *below])
        if name and (is_value or not _NAME.fullmatch(name)):
            return False
    return bool(names)


def _are_qrels(rows: Cells) -> bool:
    if any(len(cells) != len(QRELS) or whole_number(cells[-1]) is None for cells in rows):
        return False
    topics, iterations, *_others = map(set, zip(*rows, strict=True))
    return len(iterations) == 1 and len(topics) < len(rows)


def _token_width(lines: Sequence[str]) -> int:
    """Return the number of columns if the lines are tokens in sentences, or else 0."""
    rows = [_token_cells(line) for line in lines if not line.startswith("#")]
    sentences = sum(is_filled for is_filled, _rows in groupby(rows, key=bool))
    if not (tokens := list(filter(None, rows))) or "id" in map(fold, tokens[0][:1]):
        return 0
    width, share = _usual_width(tokens)
    is_divided = sentences > 1 or lines[0].startswith("# ")
    is_divided &= 1.5 * sentences < len(tokens) <= _LONGEST_SENTENCE * sentences
    has_words = 2 * sum(SPACE in "".join(cells[:2]) for cells in tokens) < len(tokens)
    return width if width > 1 and share > 0.9 and is_divided and has_words else 0


def _token_rows(file: File, columns: Sequence[str]) -> list[Record]:
    lines = (line for line in read_lines(file)[:_LINES_SAMPLED] if not line.startswith("#"))
    rows = (cells for cells in map(_token_cells, lines) if len(cells) == len(columns))
    return [Record.of(Place(file.name), dict(zip(columns, cells, strict=True))) for cells in rows]


def _token_cells(line: str) -> list[str]:
    return line.strip().split("\t") if "\t" in line.strip() else line.split()
