"""Reads CoNLL files: a token on each line with its tag last, and a blank line after a sentence."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from scoring.chunks import OUTSIDE, PREFIXES
from tasks.common.parts import read_lines
from tasks.common.rows import LONGEST_NAME
from tasks.i18n import gettext_noop
from tasks.problems import Fault, Place, Refused
from tasks.reading.files import File
from tasks.reading.records import EMPTY_FILE, fold
from tasks.reading.workbooks import is_workbook

NOT_CONLL = Fault(
    "wrong-task",
    gettext_noop(
        "This is not a text file with a token on each line. Is it for another task? "
        "Start from this task's answer sheet."
    ),
)

DOCSTART = "-DOCSTART-"
TOKEN, TAG = "token", "tag"  # their names in the option `columns`
NO_TOKEN = "_"  # stands for a token that is white space
LINES_SAMPLED = 2000

_TAG = re.compile(rf"{OUTSIDE}|[{PREFIXES}](-\S{{1,{LONGEST_NAME}}})?")


class Sentence(NamedTuple):
    file: str
    lines: Sequence[int]  # each token's
    tokens: Sequence[str]
    tags: Sequence[str]  # "" where a line has too few columns
    has_tokens: bool  # false in a file of tags alone
    opens_document: bool

    def place(self, item: str, position: int = 0) -> Place:
        return Place(self.file, self.lines[position], item)


class _Line(NamedTuple):
    number: int
    cells: list[str]


@lru_cache(maxsize=4096)
def is_tag(text: str) -> bool:
    return text.isprintable() and bool(_TAG.fullmatch(text))


def are_tagged(sentences: Iterable[Sentence]) -> bool:
    """Return whether most of the first lines have a tag."""
    tags = list(islice((tag for sentence in sentences for tag in sentence.tags), LINES_SAMPLED))
    return 2 * sum(map(is_tag, tags)) > len(tags)


def first_tags(file: File, columns: Sequence[str] = ()) -> list[str]:
    """Return the tags of a file's first lines, if it is CoNLL with tokens and tags."""
    try:
        sentences = _sentences(file, _lines(file)[:LINES_SAMPLED], columns)
    except Refused:
        return []
    is_conll = are_tagged(sentences) and sentences[0].has_tokens
    return [tag for sentence in sentences for tag in sentence.tags] if is_conll else []


def read_sentences(file: File, columns: Sequence[str] = ()) -> list[Sentence]:
    """Return a file's sentences. `columns` apply if the file has that many.

    Of a file with no tags, such as an organizer's sheet, only the tokens mean anything.
    """
    return _sentences(file, _lines(file), columns)


def read_tokens(file: File) -> list[Sentence]:
    """Return the sentences of a sheet that we wrote, in which a whole line is a token."""
    rows = [_Line(number, [text] if text else []) for number, text in enumerate(_lines(file), 1)]
    return [
        Sentence(file.name, [n for n, _ in block], [c[0] for _, c in block], (), True, opens)
        for block, opens in _blocks(file, rows)
    ]


def _lines(file: File) -> list[str]:
    if is_workbook(file):
        raise Refused(NOT_CONLL(Place(file.name)))
    return read_lines(file)


def _sentences(file: File, lines: Sequence[str], columns: Sequence[str]) -> list[Sentence]:
    rows = [_Line(number, _cells(text)) for number, text in enumerate(lines, 1)]
    plain = [cells for _, cells in rows if cells and not cells[0].startswith(("#", DOCSTART))]
    widths = Counter(map(len, plain))
    width = max(widths, key=lambda each: (widths[each], each), default=1)
    names = list(map(fold, columns)) if len(columns) == width else []
    tag_at = names.index(TAG) if TAG in names else -1
    has_tags = 2 * sum(len(c) >= width and is_tag(c[tag_at]) for c in plain) > len(plain)
    endings = {cells[-1] for cells in plain}

    def is_comment(cells: Sequence[str], is_inside: bool) -> bool:
        if len(cells) != width:
            return True
        if not has_tags:
            return width > 1 and cells[-1] not in endings
        return not is_inside and not is_tag(cells[tag_at])

    kept: list[_Line] = []
    for row, text in zip(rows, lines, strict=True):
        if row.cells and len(row.cells) == width - 1 and text[0] in " \t":
            row.cells.insert(0, NO_TOKEN)
        # Inside a sentence, a line with tabs is a token, even if its tag is misspelled.
        is_inside = "\t" in text and bool(kept and kept[-1].cells)
        if not (row.cells and row.cells[0].startswith("#") and is_comment(row.cells, is_inside)):
            kept.append(row)

    blocks = _blocks(file, kept)
    is_numbered = width > 1 + has_tags and all(_is_numbered(block) for block, _ in blocks)
    token_at = names.index(TOKEN) if TOKEN in names else int(is_numbered)
    return [
        Sentence(
            file.name,
            [number for number, _ in block],
            [cells[min(token_at, len(cells) - 1)] for _, cells in block],
            [cells[tag_at] if len(cells) >= width else "" for _, cells in block],
            width > 1 or not has_tags,
            opens_document,
        )
        for block, opens_document in blocks
    ]


def _cells(line: str) -> list[str]:
    """Split at tabs and spaces. Other white space may be a token, and a tab may follow a phrase."""
    *first, last = line.strip(" \t").split("\t")
    return list(filter(None, [*(cell.strip(" ") for cell in first), *last.split(" ")]))


def _blocks(file: File, rows: Iterable[_Line]) -> list[tuple[list[_Line], bool]]:
    """Return each sentence's lines, and whether -DOCSTART- stands before it."""
    blocks: list[tuple[list[_Line], bool]] = []
    is_open = opens_document = False
    for row in rows:
        if not row.cells or row.cells[0] == DOCSTART:
            is_open, opens_document = False, opens_document or bool(row.cells)
        elif is_open:
            blocks[-1][0].append(row)
        else:
            blocks.append(([row], opens_document))
            is_open, opens_document = True, False
    if not blocks:
        raise Refused(EMPTY_FILE(Place(file.name)))
    return blocks


def _is_numbered(block: Sequence[_Line]) -> bool:
    """Return whether the first column counts the tokens, as in CoNLL-U."""
    start = int(block[0].cells[0] != "0")
    return all(row.cells[0] == str(number) for number, row in enumerate(block, start))
