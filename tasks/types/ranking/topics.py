"""Reading topics: TREC's and NTCIR's tagged forms, tables, and JSON Lines."""

import html
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, NamedTuple

from tasks.common.catalog import Catalog
from tasks.common.rows import as_name
from tasks.i18n import gettext_noop
from tasks.problems import Fault, Findings, Place, Refused, quoted
from tasks.reading.files import File
from tasks.reading.records import EMPTY_FILE, fold, read_objects, storable
from tasks.reading.spreadsheets import ROWS_ABOVE_HEADER, read_table
from tasks.types.ranking.trec import TAGGED_TOPIC, filled_lines

REPEATED_TOPIC = Fault(
    "repeated-topic", gettext_noop("This topic is already listed. Give each topic one line.")
)
BAD_TOPIC_ID = Fault(
    "bad-topic-id",
    gettext_noop(
        "{value} is not a topic's id. Give each topic an id without spaces, in the field “id”."
    ),
)

# The names of a topic's fields, tags or columns. The first that a topic has is read.
ID_NAMES = ("topic_id", "query_id", "qid", "id", "num", "number", "topic")
TEXT_NAMES = {
    "title": ("title", "topic_title", "query", "content", "text", "topic"),
    "description": ("description", "desc", "topic_description", "question"),
    "narrative": ("narrative", "narr", "topic_narrative"),
}

_TAG_NAMES = [[name for name in names if name != "topic"] for names in TEXT_NAMES.values()]
_JSON_START = re.compile(r"\{|\[\s*(\{|$)")
_OTHER_ID_TAG = re.compile(
    r"<(?:num|number|qid|identifier)>\s*([^\s<]+)"
    r"""|<topic\s(?:[^<>]*\s)?(?:number|id|q)=["']?([^"'\s<>]+)""",
    re.IGNORECASE,
)
_TOPIC_START = re.compile(r"<top(?:ic)?[\s>]", re.IGNORECASE)
_TAG = re.compile(r"</?[A-Za-z][^<>]*>")
_LABEL = re.compile(r"\A(?:Topic|Description|Narrative):\s*")


class Topic(NamedTuple):
    title: str = ""
    description: str = ""
    narrative: str = ""


@dataclass(frozen=True)
class Sheet(Catalog):
    topics: Mapping[str, Topic] = field(default_factory=dict)  # by item
    # TREC's first topics have `Number: 051` where runs have `51`. The sheet's id, by the runs'.
    aliases: Mapping[str, str] = field(default_factory=dict)

    def find(self, spelling: str) -> str:
        return super().find(self.aliases.get(spelling, spelling))


class _Entry(NamedTuple):
    line: int | None
    id: str
    topic: Topic
    alias: str = ""


def read_topics(file: File, aliases: dict[str, str], findings: Findings) -> dict[str, Topic]:
    """Return the file's topics by id, and add to `aliases`."""
    topics: dict[str, Topic] = {}
    for line, name, topic, alias in _entries(file, findings):
        if name in topics:
            findings.refuse(REPEATED_TOPIC(Place(file.name, line, name)))
        topics[name] = topic
        aliases |= {alias: name} if alias else {}
    if not topics:
        findings.raise_if_refused()
        raise Refused(EMPTY_FILE(Place(file.name)))
    return topics


def _entries(file: File, findings: Findings) -> Iterable[_Entry]:
    lines = list(filled_lines(file))
    if _JSON_START.match(lines[0][1]):
        objects = read_objects(file, findings)
        return _from_fields(((Place(file.name, n), _flat(each)) for n, each in objects), findings)
    if tagged := list(_from_tags(lines)):
        return tagged
    for _number, line in lines[: ROWS_ABOVE_HEADER + 1]:
        if column := _id_column(line):
            rows = read_table(file, [column], findings)
            return _from_fields(((row.place, row.fields) for row in rows), findings)
    return (_from_line(number, line) for number, line in lines)


def _id_column(line: str) -> str:
    """Return the name of the ids' column, if the line is a table's header."""
    cells = {fold(cell.strip('"')) for cell in re.split(r"[\t,;]", line)}
    known = {fold(name) for names in (ID_NAMES, *TEXT_NAMES.values()) for name in names}
    return _first(name for name in ID_NAMES if fold(name) in cells and len(cells & known) > 1)


def _from_line(number: int, line: str) -> _Entry:
    """Read a line without a header: an id, and then the texts with tabs between them."""
    name = line.split()[0]
    texts = line.removeprefix(name).lstrip(" ").removeprefix("\t").split("\t", maxsplit=2)
    return _Entry(number, name, Topic(*map(str.strip, texts)))


def _flat(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Add the fields that BEIR has under `metadata`, and NeuCLIR in the first of its `topics`."""
    match fields:
        case {"topics": [dict() as inner, *_]} | {"metadata": dict() as inner}:
            return {**inner, **fields}
    return dict(fields)


def _from_fields(
    records: Iterable[tuple[Place, Mapping[str, Any]]], findings: Findings
) -> Iterator[_Entry]:
    for place, fields in records:
        values = {fold(name): value for name, value in fields.items()}
        given = next((values.pop(fold(name)) for name in ID_NAMES if fold(name) in values), None)
        name = as_name(given) or ""
        if len(name.split()) != 1:
            findings.refuse(BAD_TOPIC_ID(place, value=quoted(given)))
            continue
        texts = {
            key: storable(text).strip() for key, text in values.items() if isinstance(text, str)
        }
        found = (_first(texts.get(fold(n), "") for n in names) for names in TEXT_NAMES.values())
        yield _Entry(place.line, name, Topic(*found))


def _from_tags(lines: Sequence[tuple[int, str]]) -> Iterator[_Entry]:
    text = "\n".join(line for _number, line in lines)
    marks = list(TAGGED_TOPIC.finditer(text))
    if not marks and text.startswith("<"):
        marks = list(_OTHER_ID_TAG.finditer(text))
    starts, after = [], 0
    for mark in marks:  # a topic starts at its `<top>`, since its id need not come first
        openings = [found.start() for found in _TOPIC_START.finditer(text, after, mark.end())]
        starts.append(openings[-1] if openings else mark.start())
        after = mark.end()
    line_ends = zip(accumulate(len(line) + 1 for _n, line in lines), lines, strict=True)
    line_end = number = 0
    for mark, start, end in zip(marks, starts, [*starts[1:], len(text)], strict=False):
        while line_end <= mark.start():
            line_end, (number, _line) = next(line_ends)
        name, tags = mark[1] or mark[2], text[start:end]
        topic = Topic(*(_first(_element(tags, n) for n in names) for names in _TAG_NAMES))
        if not any(topic):  # other fields, such as a patient's disease and age
            topic = Topic(description=_plain(text[mark.end() : end].partition(">")[2]))
        is_padded = "Number:" in mark[0] and re.fullmatch("0+[1-9][0-9]*", name)
        yield _Entry(number, name, topic, name.lstrip("0") if is_padded else "")


def _element(tags: str, name: str) -> str:
    """Return a tag's text: up to its closing tag or, in SGML, up to the next tag."""
    spelled = rf"(?:[a-z]{{1,2}}-)?{name}"  # CLEF has <EN-title>
    if not (opening := re.search(rf"<{spelled}(?:\s[^<>]*)?>", tags, re.IGNORECASE)):
        return ""
    rest = tags[opening.end() :]
    closing = re.search(rf"</{spelled}>", rest, re.IGNORECASE) or _TAG.search(rest)
    return _LABEL.sub("", _plain(rest[: closing.start()] if closing else rest))


def _plain(tags: str) -> str:
    without_sections = tags.replace("<![CDATA[", "").replace("]]>", "")
    return " ".join(html.unescape(_TAG.sub(" ", without_sections)).split())


def _first(texts: Iterable[str]) -> str:
    return next(filter(None, texts), "")
