"""Judgments as CSV and XLSX: a row for each run, item and assessor, a column for each question."""

import io
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches

from tasks.i18n import gettext_noop
from tasks.judging.base import Form, Grades
from tasks.problems import NOWHERE, Fault, Findings, Place, Refused, quoted
from tasks.reading.files import File
from tasks.reading.records import Record, fold
from tasks.reading.spreadsheets import (
    MISSING_COLUMNS,
    SUMMARY_ROW,
    is_summary_name,
    read_spreadsheet,
)
from tasks.tables.csv import as_text, csv_file

BLANK_CELL = Fault("blank-cell", gettext_noop("This cell is empty. Fill it in or remove the row."))
BLANK_ERRORS = Fault(
    "blank-cell",
    gettext_noop("This cell is empty. Write [] for no errors, or n/a if nobody looked for them."),
)
MISSPELT_COLUMN = Fault(
    "missing-columns",
    gettext_noop("No question has this name. Rename the column to {nearest}, or remove it."),
)
COLUMNS_NOT_READ = Fault(
    "columns-not-read",
    gettext_noop(
        "The file has no column for {missing}, and its columns {unknown} are not read. "
        "Rename any that answers a question."
    ),
)
BAD_STATUS = Fault(
    "bad-status", gettext_noop("{value} is not a status. Leave it empty, or use one of {allowed}.")
)
BAD_TEXT = Fault(
    "bad-text", gettext_noop("This is too long. Write at most {limit} characters here.")
)
MIXED_STATUS = Fault(
    "mixed-status",
    gettext_noop(
        "This status leaves out all judgments of {assessor}, but other rows count them. "
        "Give all their rows this status, or remove this row."
    ),
)
SAME_RUN = Fault(
    "same-run", gettext_noop("{run} cannot be compared with itself. Name another run here.")
)
NO_JUDGMENTS = Fault(
    "no-judgments", gettext_noop("This file holds no grades. Send the filled-in one.")
)

COUNTED, LEFT_OUT, ADJUDICATION = STATUSES = ("counted", "left-out", "adjudication")
NOT_ASKED = "n/a"  # in a cell: the judgment leaves this question out
LONGEST_NAME = 150
LONGEST_COMMENT = 2000


@dataclass(frozen=True)
class JudgmentLine:
    run: str
    item: str
    assessor: str
    grades: Grades
    comment: str = ""
    status: str = ""  # if empty, the assessor's status does not change
    response: str = field(default="", compare=False)  # tells a run's responses to one item apart
    response_id: str = field(default="", compare=False)  # the same, where their texts are equal
    version: str = field(default="", compare=False)  # what was stored when the row was exported
    place: Place = field(default=NOWHERE, compare=False)
    other_run: str = ""  # on a pairwise form; `run` gave the first output, and this the second
    other_response: str = field(default="", compare=False)


def key_columns(form: Form) -> list[str]:
    runs = ["run", "other_run"] if form.is_pairwise else ["run"]
    return [*runs, "item", "assessor"]


def other_columns(form: Form) -> list[str]:
    second = "other_response" if form.is_pairwise else "response_id"
    return ["comment", "status", "response", second, "row_version"]


Layout = Callable[[Form, Iterable[JudgmentLine]], Iterable[list[str]]]  # a header, and the rows


def read_judgments(
    file: File, form: Form, findings: Findings, needs_grades: bool = True, in_full: bool = False
) -> list[JudgmentLine]:
    """Return the valid rows that have grades, and add the other rows' problems to `findings`.

    The file may leave out questions, unless the form must be answered `in_full`.
    """
    needed = form.names if in_full or len(form.names) == 1 else []
    records = read_spreadsheet(file, [*key_columns(form), *needed], findings)
    lines = read_rows(records, form, findings, in_full)
    if needs_grades and not lines:
        findings.raise_if_refused()
        raise Refused(NO_JUDGMENTS(Place(file.name)))
    return lines


def read_rows(
    records: Sequence[Record], form: Form, findings: Findings, in_full: bool
) -> list[JudgmentLine]:
    # Each sheet of a workbook has its own columns.
    for record in {record.place.file: record for record in records}.values():
        _check_columns(record, form, findings)
    graded = [record for record in records if any(_typed(record, form).values())]
    lines = [line for record in graded if (line := _line(record, form, in_full, findings))]
    _refuse_mixed_statuses(lines, findings)
    return lines


def name_key(name: str) -> str:
    """Return a key for a name that ignores case, character width and how accents are encoded."""
    return unicodedata.normalize("NFKC", name).casefold()


def write_csv(form: Form, lines: Iterable[JudgmentLine], layout: Layout | None = None) -> bytes:
    return csv_file(map(as_text, cells) for cells in (layout or _cells)(form, lines))


def write_xlsx(form: Form, lines: Iterable[JudgmentLine], layout: Layout | None = None) -> bytes:
    from xlsxwriter import Workbook

    buffer = io.BytesIO()
    with Workbook(buffer, {"in_memory": True}) as book:
        sheet, bold = book.add_worksheet("judgments"), book.add_format({"bold": True})
        for row, cells in enumerate((layout or _cells)(form, lines)):
            for column, text in enumerate(cells):
                sheet.write_string(row, column, text, None if row else bold)
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(key_columns(form)) - 1, 16)
    return buffer.getvalue()


def _refuse_mixed_statuses(lines: Sequence[JudgmentLine], findings: Findings) -> None:
    counted = {name_key(line.assessor) for line in lines if line.status in ("", COUNTED)}
    for line in lines:
        if line.status == LEFT_OUT and name_key(line.assessor) in counted:
            findings.refuse(MIXED_STATUS(line.place.at("status"), assessor=line.assessor))


def _check_columns(record: Record, form: Form, findings: Findings) -> None:
    """Make sure that a question is left out on purpose, and not by a wrong name."""
    missing = [name for name in form.names if name not in record]
    keys, place = key_columns(form), record.place.file
    known = set(map(fold, (*keys, *other_columns(form), *form.names)))
    unknown = [column for column in record.fields if column and fold(column) not in known]
    if missing == form.names:
        names = {"missing": ", ".join(missing), "columns": ", ".join([*keys, *missing])}
        raise Refused(MISSING_COLUMNS(Place(place), **names))
    for column in unknown:
        if meant := get_close_matches(column.lower(), missing, n=1, cutoff=0.75):
            raise Refused(MISSPELT_COLUMN(Place(place, field=column), nearest=meant[0]))
    if missing and unknown:
        names = {"missing": ", ".join(missing), "unknown": ", ".join(unknown)}
        findings.warn(COLUMNS_NOT_READ(Place(place), **names))


def _typed(record: Record, form: Form) -> dict[str, str]:
    """Return the cells of the questions that the row does not leave out."""
    cells = {name: record.text(name) for name in form.names if name in record}
    return {name: text for name, text in cells.items() if text.lower() != NOT_ASKED}


def _line(record: Record, form: Form, in_full: bool, findings: Findings) -> JudgmentLine | None:
    at, typed, grades = record.place.at, _typed(record, form), {}
    problems = [BLANK_CELL(at(name)) for name in key_columns(form) if not record.get(name)]
    keys = {name: " ".join(record.text(name).split()) for name in key_columns(form)}
    if (other_run := keys.get("other_run", "")) and name_key(other_run) == name_key(keys["run"]):
        problems.append(SAME_RUN(at("other_run"), run=keys["run"]))
    for question in (q for q in form.questions if in_full or q.name in typed):
        name = question.name
        if not (text := record.text(name)):
            problems.append((BLANK_ERRORS if question.has_spans else BLANK_CELL)(at(name)))
            continue
        try:
            grades[name] = question.read(text, at(name))
        except Refused as refusal:
            problems += refusal.problems
    for name, limit in (("assessor", LONGEST_NAME), ("comment", LONGEST_COMMENT)):
        if len(record.text(name)) > limit:
            problems.append(BAD_TEXT(at(name), limit=limit))
    version = record.text("row_version")
    if is_summary_name(record.text("assessor")) and not version:  # an account may be called so
        problems.append(SUMMARY_ROW(at("assessor"), value=quoted(record.text("assessor"))))
    status = record.text("status").lower()
    if status and status not in STATUSES:
        problems.append(BAD_STATUS(at("status"), value=quoted(status), allowed=", ".join(STATUSES)))
    if problems:
        findings.refuse(*problems)
        return None
    run, item, assessor = keys["run"], keys["item"], keys["assessor"]
    comment = record.text("comment").replace("\r\n", "\n")
    response = record.text("response"), record.text("response_id")
    return JudgmentLine(
        run, item, assessor, grades, comment, status, *response, version, record.place, other_run
    )


def _cells(form: Form, lines: Iterable[JudgmentLine]) -> Iterator[list[str]]:
    keys, others = key_columns(form), other_columns(form)
    yield [*keys, *form.names, *others]
    for line in lines:
        cells = {**vars(line), "row_version": line.version}
        grades = (line.grades.get(name, NOT_ASKED if line.grades else "") for name in form.names)
        yield [*(cells[name] for name in keys), *grades, *(cells[name] for name in others)]
