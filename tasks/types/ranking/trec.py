"""Reading TREC qrels and runs. White space separates fields, and # starts a comment."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from scoring.retrieval import HIGHEST_GRADE
from tasks.common.parts import read_lines
from tasks.common.rows import LONGEST_NAME, NOT_A_NAME, as_name
from tasks.i18n import gettext_noop
from tasks.problems import Fault, Findings, Place, Refused, quoted
from tasks.reading.files import File
from tasks.reading.numbers import as_number
from tasks.reading.records import EMPTY_FILE
from tasks.reading.values import is_spreadsheet_error, whole_number
from tasks.reading.workbooks import is_workbook
from tasks.reading.wrong_file import (
    LINES_SAMPLED,
    QUESTIONS_AS_RUN,
    SHEET_AS_GOLD,
    WRONG_LINES,
    are_other_lines,
)

BAD_LINE = Fault(
    "bad-line",
    gettext_noop(
        "This line has {count} fields, and needs {wanted}. Write {form}, with spaces between."
    ),
    singular=gettext_noop(
        "This line has one field, and needs {wanted}. Write {form}, with spaces between."
    ),
)
BAD_GRADE = Fault(
    "bad-grade",
    gettext_noop("{value} is not a grade. Write a whole number from -{limit} to {limit}."),
)
BAD_SCORE = Fault(
    "bad-score", gettext_noop("{value} is not a score. Write a finite number, such as 12.5.")
)
REPEATED_DOCUMENT = Fault(
    "repeated-document",
    gettext_noop("The document {document} is already listed for this topic. Keep only one line."),
)
RISING_SCORES = Fault(
    "rising-scores",
    gettext_noop(
        "This document has a worse rank than the one before it, but a higher score. "
        "Only scores count, and the highest comes first."
    ),
)
REVERSED_SCORES = Fault(
    "reversed-scores",
    gettext_noop(
        "Throughout this file, the scores rise as the rank gets worse, so ranks and scores give "
        "opposite orders. If the scores are distances, negate them. If the highest score is the "
        "best, correct the ranks, or ask the organizers to set rising_scores=allow."
    ),
)
ERROR_AS_TOPIC = Fault(
    "error-as-topic",
    gettext_noop("{value} is a spreadsheet's error, not a topic. Write the topic's id."),
)
TOPIC_IN_TWO_WIDTHS = Fault(
    "topic-in-two-widths",
    gettext_noop("The topics {one} and {other} differ only in width. Spell them the same way."),
)
SWAPPED_FIELDS = Fault(
    "swapped-fields",
    gettext_noop(
        "The rank is {rank} and the score is {score}. Are they swapped? "
        "Write {form}, with a whole number as the rank."
    ),
)

QRELS_FORM = ("TOPIC", "0", "DOCUMENT", "GRADE")
RUN_FORM = ("TOPIC", "Q0", "DOCUMENT", "RANK", "SCORE", "TAG")

Grades = dict[str, dict[str, int]]  # by topic and document
Rankings = dict[str, dict[str, float]]

_BARE_TOPIC = re.compile(r"[\w.:/-]+")
_QUOTED_FIELD = re.compile(r'(?<!\S)"([^\s"]+)"(?!\S)')
TAGGED_TOPIC = re.compile(r"""<num>\s*(?:Number:)?\s*([^\s<]+)|<topic\s+number=["']([^"']+)""")


def read_qrels(file: File, grades: Grades, findings: Findings) -> None:
    """Add the file's judgments to `grades`. An identical repeated judgment counts once."""
    spellings = {unicodedata.normalize("NFKC", topic): topic for topic in grades}
    for line, (topic, _, document, text) in _rows(file, QRELS_FORM, findings):
        if (first := spellings.setdefault(unicodedata.normalize("NFKC", topic), topic)) != topic:
            place = Place(file.name, line, field="TOPIC")
            findings.refuse(TOPIC_IN_TWO_WIDTHS(place, one=quoted(first), other=quoted(topic)))
        grade = whole_number(text)
        if grade is None or abs(grade) > HIGHEST_GRADE:
            place = Place(file.name, line, topic, "GRADE")
            findings.refuse(BAD_GRADE(place, value=quoted(text), limit=HIGHEST_GRADE))
        elif grades.setdefault(topic, {}).setdefault(document, grade) != grade:
            place = Place(file.name, line, topic)
            findings.refuse(REPEATED_DOCUMENT(place, document=quoted(document)))


def read_run(file: File, findings: Findings, allow_rising: bool = False) -> Rankings:
    """Return each topic's scores. Ranks are used only to detect reversed or swapped scores."""
    scores: Rankings = {}
    latest: dict[str, tuple[float, float]] = {}  # each topic's latest rank and score
    rises, falls = None, False
    for line, (topic, _, document, rank_text, text, _) in _rows(file, RUN_FORM, findings):
        ranked, rank, score = scores.setdefault(topic, {}), _number(rank_text), _number(text)
        if not math.isfinite(score):
            findings.refuse(BAD_SCORE(Place(file.name, line, topic, "SCORE"), value=quoted(text)))
        elif document in ranked:
            place = Place(file.name, line, topic)
            findings.refuse(REPEATED_DOCUMENT(place, document=quoted(document)))
        elif not ranked and text in ("0", "1") and rank % 1 > 0:
            place, form = Place(file.name, line, topic), " ".join(RUN_FORM)
            findings.refuse(SWAPPED_FIELDS(place, rank=rank_text, score=text, form=form))
        ranked[document] = score
        last_rank, last_score = latest.get(topic, (rank, score))
        latest[topic] = rank, score
        if (slope := (rank - last_rank) * (score - last_score)) < 0:
            falls = True
        elif slope > 0 and not rises:
            rises = Place(file.name, line, topic)
    # Ranks that agree with the scores in some places are left over from before a re-ranking.
    if rises and (falls or allow_rising):
        findings.warn(RISING_SCORES(rises))
    elif rises:
        findings.refuse(REVERSED_SCORES(rises))
    return scores


def run_lines(topic: str, documents: Sequence[str], tag: str) -> Iterator[str]:
    for rank, document in enumerate(documents, 1):
        yield f"{topic} Q0 {document} {rank} {len(documents) + 1 - rank} {tag}"


def filled_lines(file: File) -> Iterator[tuple[int, str]]:
    # Files that were joined with `cat` may bring a byte order mark each.
    lines = enumerate((line.lstrip("\ufeff").strip() for line in read_lines(file)), 1)
    # An accent may be part of its letter or follow it, and both spell the same id.
    filled = (
        (number, unicodedata.normalize("NFC", line))
        for number, line in lines
        if line and not _is_comment(line)
    )
    if (first := next(filled, None)) is None:
        raise Refused(EMPTY_FILE(Place(file.name)))
    return chain([first], filled)


def _is_comment(line: str) -> bool:
    """Return whether the line starts with #, unless it is a row whose topic became `#N/A`."""
    if not line.startswith("#"):
        return False
    first, *rest = line.split(maxsplit=1)
    return not (rest and is_spreadsheet_error(first))


def _lines_of_form(file: File, form: tuple[str, ...]) -> Iterator[tuple[int, str]]:
    lines = iter(()) if is_workbook(file) else filled_lines(file)
    first = list(islice(lines, LINES_SAMPLED))
    if are_other_lines(file, [len(line.split()) == len(form) for _, line in first]):
        is_sheet = bool(first) and all(_BARE_TOPIC.fullmatch(line) for _, line in first)
        if is_sheet or any(TAGGED_TOPIC.search(line) for _, line in first):
            fault = QUESTIONS_AS_RUN if form == RUN_FORM else SHEET_AS_GOLD
            raise Refused(fault(Place(file.name)))
        raise Refused(WRONG_LINES(Place(file.name), form=" ".join(form)))
    return chain(first, lines)


def _rows(file: File, form: tuple[str, ...], findings: Findings) -> Iterator[tuple[int, list[str]]]:
    try:
        lines = _lines_of_form(file, form)
    except Refused as refusal:
        findings.refuse(*refusal.problems)
        return
    names: set[str] = set()  # the topics that are known to be valid
    for number, line in lines:
        # R and some spreadsheets put every text in quotation marks.
        fields = (_QUOTED_FIELD.sub(r"\1", line) if '"' in line else line).split()
        if len(fields) != len(form):
            place, wanted = Place(file.name, number), " ".join(form)
            findings.refuse(BAD_LINE(place, count=len(fields), wanted=len(form), form=wanted))
        elif line[0] == "#":
            place = Place(file.name, number, field="TOPIC")
            findings.refuse(ERROR_AS_TOPIC(place, value=fields[0]))
        elif fields[0] in names or as_name(fields[0]):
            names.add(fields[0])
            yield number, fields
        else:
            place = Place(file.name, number, field="TOPIC")
            findings.refuse(NOT_A_NAME(place, value=quoted(fields[0]), limit=LONGEST_NAME))


def _number(text: str) -> float:
    try:
        return math.nan if "_" in text else float(text)
    except ValueError:
        number = as_number(text)
        return math.nan if number is None else number
