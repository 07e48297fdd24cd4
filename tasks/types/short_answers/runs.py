"""Checking a run, and writing one."""

import re
from collections.abc import Callable, Mapping, Sequence

from tasks.base import Checked
from tasks.common.catalog import place_of
from tasks.common.format_file import without_format
from tasks.common.rows import MISSING_VALUE, is_json
from tasks.common.runs import match_run
from tasks.i18n import gettext_noop
from tasks.problems import Fault, Findings, Place, Refused
from tasks.reading.files import File
from tasks.reading.records import Record
from tasks.reading.text import decode
from tasks.reading.values import printed_texts
from tasks.scheme import Coverage
from tasks.types.short_answers.sheet import Sheet
from tasks.types.short_answers.texts import read_answer

ALL_EMPTY = Fault(
    "all-empty",
    gettext_noop(
        "Every answer here is empty, as in the blank sheet. Send the filled-in one. "
        'If you mean to answer no question, send a JSON object from each id to "".'
    ),
)
PRINTED_LISTS = Fault(
    "printed-values",
    gettext_noop("Most answers are printed lists. Give each question one answer, as plain text."),
)
TABS_IN_ANSWERS = Fault(
    "tabs-in-lines",
    gettext_noop(
        "Most answers hold a tab, so a question or a score may stand beside them. "
        "Give the answers alone, or send a table with the fields {fields}."
    ),
)

HUGGING_FACE_FIELD = "prediction_text"

Answers = Mapping[str, str]  # by item; "" says that the question has no answer


def check_run(files: Sequence[File], sheet: Sheet) -> Checked[Answers]:
    files, findings, answers = without_format(files), Findings(), {}
    field = _answer_field(files, sheet.answer)
    rows = match_run(files, sheet.catalog, findings, [field])
    for item, row in rows.items():
        place = place_of(row, item, field)
        try:
            if field not in row:
                raise Refused(MISSING_VALUE(place))
            answers[item] = read_answer(row.get(field), place)
        except Refused as refusal:
            findings.refuse(*refusal.problems)
    findings.raise_if_refused()
    if not any(answers.values()) and _is_like_sheet(files, rows, sheet):
        raise Refused(ALL_EMPTY(Place(files[0].name)))
    filled = list(filter(None, answers.values()))
    if 2 * sum(printed_texts(text) is not None for text in filled) > len(filled):
        raise Refused(PRINTED_LISTS(Place(files[0].name, field=field)))
    if 2 * sum("\t" in row.text(field) for row in rows.values()) > len(rows):
        fields = ", ".join([*sheet.catalog.fields.ids, field])
        raise Refused(TABS_IN_ANSWERS(Place(files[0].name), fields=fields))
    return Checked(answers, Coverage(len(answers), len(sheet.catalog.items)), findings.warnings)


def write_run(stem: str, sheet: Sheet, answer_of: Callable[[str], str]) -> list[File]:
    """Write a run. No answer is JSON's `null`, so that the run cannot look like the blank sheet."""
    return sheet.catalog.write(stem, lambda item: {sheet.answer: answer_of(item) or None})


def _answer_field(files: Sequence[File], own: str) -> str:
    """Return the task's field, or Hugging Face's if the run has that and not the task's."""

    def has_key(file: File, key: str) -> bool:
        return is_json(file) and bool(re.search(rf'(?i)"{re.escape(key)}"\s*:', decode(file)))

    is_theirs = all(has_key(file, HUGGING_FACE_FIELD) and not has_key(file, own) for file in files)
    return HUGGING_FACE_FIELD if is_theirs else own


def _is_like_sheet(files: Sequence[File], rows: Mapping[str, Record], sheet: Sheet) -> bool:
    has_inputs = any(name in row for item, row in rows.items() for name in sheet.inputs[item])
    return has_inputs or not all(map(is_json, files))
