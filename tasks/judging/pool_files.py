"""A pool's judgments as qrels, or as a table with a row for each topic, document and assessor."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from tasks.i18n import gettext_noop
from tasks.judging.base import Form
from tasks.judging.files import BLANK_CELL, LONGEST_NAME, NO_JUDGMENTS, JudgmentLine, read_rows
from tasks.judging.grades import BAD_GRADE
from tasks.judging.pools import grade_values
from tasks.problems import Fault, Findings, Place, Refused, quoted
from tasks.reading.archives import unpack
from tasks.reading.files import File
from tasks.reading.records import Record
from tasks.reading.size_check import require_within_limits
from tasks.reading.spreadsheets import MISSING_COLUMNS, read_spreadsheet
from tasks.reading.text import decode
from tasks.reading.values import whole_number
from tasks.reading.workbooks import is_workbook

BAD_QRELS_LINE = Fault(
    "bad-line", gettext_noop("This is not a line of qrels. Write TOPIC 0 DOCUMENT GRADE.")
)

KEY_COLUMNS = ("topic", "document", "assessor")
OTHER_COLUMNS = ("comment", "status", "row_version")
# The first of these names that a table has is read.
TOPIC_NAMES = ("topic", "topic_id", "query_id", "qid", "item", "query")
DOCUMENT_NAMES = ("document", "doc_id", "docno", "corpus_id", "response")
GRADE_NAMES = ("relevance", "grade", "label", "rel", "score")


def read_pool_judgments(
    file: File, form: Form, findings: Findings, needs_grades: bool
) -> list[JudgmentLine]:
    """Return the rows that have a grade, with no run, and with the document as their response.

    Where a file names no assessor, the file's own name does.
    """
    files, lines = unpack([file]), list[JudgmentLine]()
    require_within_limits(files)
    for plain in files:
        assessor = PurePosixPath(plain.base_name).stem[:LONGEST_NAME]
        if rows := _qrels_rows(plain):
            lines += _from_qrels(rows, form, assessor, findings)
        else:
            records = _table_rows(plain, findings)
            usual = [each for r in records if (each := _as_usual(r, form, assessor, findings))]
            lines += (replace(line, run="") for line in read_rows(usual, form, findings, True))
    if needs_grades and not lines:
        findings.raise_if_refused()
        raise Refused(NO_JUDGMENTS(Place(file.name)))
    return lines


def pool_cells(form: Form, lines: Iterable[JudgmentLine]) -> Iterator[list[str]]:
    """Yield the header and the rows of an export."""
    (name,) = form.names
    yield [*KEY_COLUMNS, name, *OTHER_COLUMNS]
    for line in sorted(lines, key=lambda line: (line.item, line.response, line.assessor)):
        others = line.comment, line.status, line.version
        yield [line.item, line.response, line.assessor, line.grades.get(name, ""), *others]


def _qrels_rows(file: File) -> list[tuple[Place, list[str]]]:
    """Return the fields of each line, or nothing if the first is not a line of qrels."""
    texts = [] if is_workbook(file) else decode(file).replace("\r\n", "\n").split("\n")
    split = ((number, text.lstrip("\ufeff").split()) for number, text in enumerate(texts, start=1))
    rows = [(Place(file.name, n), fields) for n, fields in split if fields and fields[0][0] != "#"]
    is_qrels = rows and len(first := rows[0][1]) == 4 and whole_number(first[3]) is not None
    return rows if is_qrels else []


def _from_qrels(
    rows: Sequence[tuple[Place, list[str]]], form: Form, assessor: str, findings: Findings
) -> Iterator[JudgmentLine]:
    (name,), values = form.names, grade_values(form)
    codes: dict[int | None, str] = {value: code for code, value in reversed(values.items())}
    allowed = ", ".join(map(str, sorted(set(values.values()))))
    for place, fields in rows:
        if len(fields) != 4:
            findings.refuse(BAD_QRELS_LINE(place))
        elif (code := codes.get(whole_number(fields[3]))) is None:
            findings.refuse(BAD_GRADE(place.at("GRADE"), value=quoted(fields[3]), allowed=allowed))
        else:
            topic, document = (unicodedata.normalize("NFC", each) for each in fields[::2])
            yield JudgmentLine("", topic, assessor, {name: code}, response=document, place=place)


def _table_rows(file: File, findings: Findings) -> list[Record]:
    """Return the rows under the header, which is found by its column of documents."""
    for name in DOCUMENT_NAMES:
        try:
            return read_spreadsheet(file, [name], findings)
        except Refused as refusal:
            if refusal.problems[0].code != MISSING_COLUMNS.code:
                raise
    return read_spreadsheet(file, KEY_COLUMNS[:2], findings)  # which says what it lacks


def _as_usual(record: Record, form: Form, assessor: str, findings: Findings) -> Record | None:
    """Return the row with the columns of any other round's table."""
    (question,), fields = form.names, {name: record.text(name) for name in OTHER_COLUMNS}
    wanted = {"item": TOPIC_NAMES, "response": DOCUMENT_NAMES, question: (question, *GRADE_NAMES)}
    columns = {key: [name for name in names if name in record] for key, names in wanted.items()}
    if missing := [wanted[key][0] for key in wanted if not columns[key]]:
        names = {"missing": ", ".join(missing), "columns": ", ".join([*KEY_COLUMNS, question])}
        raise Refused(MISSING_COLUMNS(Place(record.place.file), **names))
    fields |= {key: unicodedata.normalize("NFC", record.text(columns[key][0])) for key in wanted}
    if not fields[question]:
        return None
    if blank := [columns[key][0] for key in wanted if not fields[key]]:
        findings.refuse(*(BLANK_CELL(record.place.at(name)) for name in blank))
        return None
    named = record.text("assessor") if "assessor" in record else assessor
    return Record.of(record.place, {"run": "any", "assessor": named, **fields})
