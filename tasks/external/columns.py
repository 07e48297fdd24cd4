"""Scores made elsewhere, as a table with one row a run."""

import math
import re
import unicodedata
from collections.abc import Collection

from scoring.measures import Values
from tasks.external.output import measure_name
from tasks.i18n import gettext_noop
from tasks.problems import Fault, Findings, Place, nearest, quoted
from tasks.reading.files import File
from tasks.reading.records import Record, fold
from tasks.reading.spreadsheets import read_spreadsheet

UNKNOWN_RUN = Fault(
    "unknown-run", gettext_noop("The task has no run {run}. Did you mean {nearest}?")
)
REPEATED_RUN = Fault(
    "repeated-run", gettext_noop("The run {run} is also in line {line}. Keep only one of them.")
)
NOT_A_SCORE = Fault(
    "not-a-score",
    gettext_noop("{value} is not a number. Write it as in {example}, or leave the cell empty."),
)
NO_SCORES = Fault(
    "no-scores", gettext_noop("This table has no scores. Add a column for each measure.")
)

_NOT_MEASURES = ("run", "team", "")
# Not 1,250, which could be a thousand and more, or little more than one.
_DECIMAL_COMMA = re.compile(r"[-+]?(0,\d+|\d+,(\d{1,2}|\d{4,}))")


def read_scores(file: File, runs: Collection[str]) -> dict[str, Values]:
    """Each run's scores. An empty cell is no score, and NaN is an undefined one."""
    findings = Findings()
    spellings = {run.casefold(): run for run in runs}
    scores: dict[str, Values] = {}
    lines: dict[str, int | None] = {}
    records = read_spreadsheet(file, ["run"], findings)
    cells = [(column, cell) for record in records for column, cell in record.fields.items()]
    # A column with no digit at all holds remarks.
    columns = {c for c, cell in cells if fold(c) not in _NOT_MEASURES and re.search(r"\d", cell)}
    mark = "," if any(_DECIMAL_COMMA.fullmatch(cell) for _, cell in cells) else "."
    for record in records:
        typed, place = record.text("run"), record.place.at("run")
        run = spellings.get(typed.casefold())
        if run is None:
            findings.refuse(UNKNOWN_RUN(place, run=quoted(typed), nearest=nearest(typed, runs)))
        elif run in lines:
            findings.refuse(REPEATED_RUN(place, run=run, line=lines[run]))
        else:
            scores[run], lines[run] = _scores(record, columns, mark, findings), place.line
    findings.raise_if_refused()
    if not any(scores.values()):
        findings.refuse(NO_SCORES(Place(file.name)))
    findings.raise_if_refused()
    return scores


def _scores(record: Record, columns: Collection[str], mark: str, findings: Findings) -> Values:
    """A table has one decimal mark, so the other one is refused wherever it stands."""
    scores: Values = {}
    for column, cell in record.fields.items():
        if column not in columns or not cell:
            continue
        text = unicodedata.normalize("NFKC", cell).replace("−", "-")
        try:
            number = math.inf if mark == "," and "." in text else float(text.replace(mark, "."))
        except ValueError:
            number = math.inf
        if math.isinf(number):
            place = record.place.at(column)
            findings.refuse(NOT_A_SCORE(place, value=quoted(cell), example=f"1250{mark}5"))
        scores[measure_name(column)] = None if math.isnan(number) else number
    return scores
