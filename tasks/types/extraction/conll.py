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
OTHER_COLUMNS = Fault(
    "wrong-width",
    gettext_noop(
        "The option columns has {wanted} names, and the lines of this file have {count} columns. "
        "Name each column, with _ for one that is not needed."
    ),
)
TWO_TAG_COLUMNS = Fault(
    "two-tag-columns",
    gettext_noop(
        "The tags may be those of column {column} or of the last column, which has far fewer "
        "entities. For a gold, name the columns in the option columns, with token and tag among "
        "them. In a run, keep only the tokens and their tags."
    ),
)

DOCSTART = "-DOCSTART-"
TOKEN, TAG = "token", "tag"  # their names in the option `columns`
NO_TOKEN = "_"  # stands for a token that is white space
LINES_SAMPLED = 2000

_TAG = re.compile(rf"{OUTSIDE}|[{PREFIXES}](-\S{{1,{LONGEST_NAME}}})?")
_TOKEN_HEADING = re.compile("tokens?|words?")
_TAG_HEADING = re.compile("(ner|bio|iob|gold|pred|predicted)?(tags?|labels?)|ner|pred(iction)?")


class Sentence(NamedTuple):
    file: str
    lines: Sequence[int]  # each token's
    tokens: Sequence[str]
    tags: Sequence[str]  # "" where a line has too few columns
    has_tokens: bool  # false in a file of tags alone
    opens_document: bool

    def place(self, item: str, position: int = 0) -> Place:
        return Place(self.file, self.lines[position], item)

    def after(self, count: int) -> "Sentence":
        """Return the sentence without its first `count` tokens."""
        rest = slice(count, None)
        return self._replace(lines=self.lines[rest], tokens=self.tokens[rest], tags=self.tags[rest])


class _Line(NamedTuple):
    number: int
    cells: list[str]
    has_tabs: bool = False


class _Layout(NamedTuple):
    width: int
    names: Sequence[str]  # the folded names in the option `columns`, if it has `width` of them
    tag_at: int
    has_tags: bool
    plain: Sequence[Sequence[str]]  # the cells of the lines that can only be tokens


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
        sentences = _sentences(file, *_split(_lines(file)[:LINES_SAMPLED], columns))
    except Refused:
        return []
    is_conll = are_tagged(sentences) and sentences[0].has_tokens
    return [tag for sentence in sentences for tag in sentence.tags] if is_conll else []


def read_sentences(
    file: File, columns: Sequence[str] = (), *, is_gold: bool = False
) -> list[Sentence]:
    """Return a file's sentences. `columns` apply if it has that many, as a gold must.

    Of a file with no tags, such as an organizer's sheet, only the tokens mean anything.
    """
    rows, layout = _split(_lines(file), columns)
    if is_gold and columns and layout.plain and not layout.names:
        raise Refused(OTHER_COLUMNS(Place(file.name), wanted=len(columns), count=layout.width))
    # A run may have the gold's tags before its own, which are last unless the task's are not.
    may_be_earlier = fold(columns[-1]) != TAG if columns else is_gold
    if may_be_earlier and not layout.names and (column := _fuller_column(layout)):
        raise Refused(TWO_TAG_COLUMNS(Place(file.name), column=column))
    return _sentences(file, rows, layout)


def read_tokens(file: File) -> list[Sentence]:
    """Return the sentences of a sheet that we wrote, in which a whole line is a token."""
    rows = [_Line(number, [text] if text else []) for number, text in enumerate(_lines(file), 1)]
    return [
        Sentence(file.name, [r.number for r in block], [r.cells[0] for r in block], (), True, opens)
        for block, opens in _blocks(file, rows)
    ]


def _lines(file: File) -> list[str]:
    if is_workbook(file):
        raise Refused(NOT_CONLL(Place(file.name)))
    return read_lines(file)


def _split(lines: Sequence[str], columns: Sequence[str]) -> tuple[list[_Line], _Layout]:
    """Return each line's cells, and the layout that most of the lines have."""
    rows = [_Line(number, _cells(text), "\t" in text) for number, text in enumerate(lines, 1)]
    plain = [row for row in rows if row.cells and not row.cells[0].startswith(("#", DOCSTART))]
    if len({len(row.cells) for row in plain}) > 1:
        _restore_empty_cells(lines, rows, plain)
    widths = Counter(len(row.cells) for row in plain)
    width = max(widths, key=lambda each: (widths[each], each), default=1)
    for row, text in zip(rows, lines, strict=True):
        if row.cells and len(row.cells) == width - 1 and text[0] in " \t":
            row.cells.insert(0, "")
    names = list(map(fold, columns)) if len(columns) == width else []
    tag_at, cells = names.index(TAG) if TAG in names else -1, [row.cells for row in plain]
    has_tags = 2 * sum(len(c) >= width and is_tag(c[tag_at]) for c in cells) > len(cells)
    return rows, _Layout(width, names, tag_at, has_tags, cells)


def _cells(line: str) -> list[str]:
    """Split at tabs and spaces. Other white space may be a token, and a tab may follow a phrase."""
    *first, last = line.strip(" \t").split("\t")
    return list(filter(None, [*(cell.strip(" ") for cell in first), *last.split(" ")]))


def _restore_empty_cells(
    lines: Sequence[str], rows: Sequence[_Line], plain: Sequence[_Line]
) -> None:
    """If all tokens have as many tabs, keep their empty cells, so that no column moves up."""
    tabs, *others = {lines[row.number - 1].count("\t") for row in plain}
    if others or not tabs:
        return
    grid = [
        (row, [cell.strip(" ") for cell in text.split("\t")])
        for row, text in zip(rows, lines, strict=True)
        if row.cells and text.count("\t") == tabs and row.cells[0] != DOCSTART
    ]
    used = sorted({at for _, cells in grid for at, cell in enumerate(cells) if cell})
    for row, cells in grid:
        *first, last = (cells[at] for at in used)
        row.cells[:] = [*first, *(_cells(last) or [""])]


def _fuller_column(layout: _Layout) -> int | None:
    """Return the number of a column with the last one's labels, and over twice its entities.

    GermEval has the outer entities there. CoNLL-2003's column of phrases has other labels.
    """
    whole = (cells for cells in layout.plain if len(cells) == layout.width)
    columns = [Counter(column) for column in zip(*whole, strict=True)]
    if not layout.has_tags or len(columns) < 3:
        return None
    labels = {tag[2:] for tag in columns[-1] if is_tag(tag) and tag != OUTSIDE}
    in_last = columns[-1].total() - columns[-1][OUTSIDE]
    for number, counts in enumerate(columns[1:-1], 2):
        tags = {tag: count for tag, count in counts.items() if is_tag(tag)}
        own = {tag: count for tag, count in tags.items() if tag != OUTSIDE}
        is_alike = not labels or any(tag[2:] in labels for tag in own)
        if is_alike and 2 * sum(tags.values()) > counts.total() and sum(own.values()) > 2 * in_last:
            return number
    return None


def _sentences(file: File, rows: Sequence[_Line], layout: _Layout) -> list[Sentence]:
    width, names, tag_at, has_tags, _ = layout
    blocks = _blocks(file, _without_comments(rows, layout))
    is_numbered = width > 1 + has_tags and all(_is_numbered(block) for block, _ in blocks)
    token_at = names.index(TOKEN) if TOKEN in names else int(is_numbered)
    return [
        Sentence(
            file.name,
            [row.number for row in block],
            [row.cells[min(token_at, len(row.cells) - 1)] or NO_TOKEN for row in block],
            [row.cells[tag_at] if len(row.cells) >= width else "" for row in block],
            width > 1 or not has_tags,
            opens_document,
        )
        for block, opens_document in blocks
    ]


def _without_comments(rows: Sequence[_Line], layout: _Layout) -> list[_Line]:
    """Return the tokens' lines, the blank ones and -DOCSTART-. A header is left out too."""
    endings = {cells[-1] for cells in layout.plain}

    def is_comment(row: _Line, follows_token: bool) -> bool:
        if len(row.cells) != layout.width:
            return True
        if not layout.has_tags:
            return layout.width > 1 and row.cells[-1] not in endings
        # Inside a sentence, a line with tabs is a token, even if its tag is misspelled.
        return not (follows_token and row.has_tabs) and not is_tag(row.cells[layout.tag_at])

    kept: list[_Line] = []
    for row in rows[1:] if rows and _is_header(rows[0].cells) else rows:
        may_be_comment = row.cells and row.cells[0].startswith("#")
        if not (may_be_comment and is_comment(row, bool(kept and kept[-1].cells))):
            kept.append(row)
    return kept


def _is_header(cells: Sequence[str]) -> bool:
    names = list(map(fold, cells))
    return all(any(map(name.fullmatch, names)) for name in (_TOKEN_HEADING, _TAG_HEADING))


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
