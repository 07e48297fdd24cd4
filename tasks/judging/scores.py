"""Turning judgments into tallies, measures and a result table, for any form."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import NamedTuple, TypeVar

import numpy as np

from scoring.measures import Columns, Formula, Measure, Values, divide, total
from scoring.tallies import Mask, Numbers, Tallies, Tally
from tasks.i18n import gettext as _
from tasks.judging.forms import Form
from tasks.judging.questions import Grades, Reading
from tasks.scheme import Layout, Scheme, Shown, Subset
from tasks.tables.model import Cell, Note, Row, Table
from tasks.tables.results import ABSENT

COUNT = "qq.judgments"
LAYOUT, ERRORS_LAYOUT = "quality", "errors"
AVERAGE_MARK = "#"

Run = TypeVar("Run", bound=Hashable)


class Graded(NamedTuple):
    """One judgment of a run's response."""

    item: str
    tags: Mapping[str, str]
    grades: Grades
    assessor: str = ""


def readings(form: Form) -> list[Reading]:
    return [reading for question in form.questions for reading in question.readings()]


def answered_readings(form: Form, scores: Collection[Values]) -> list[Reading]:
    """Return the readings that some run has a value of. A file may have left out a question.

    An undefined strength stays, or the win rates would rank runs that were never compared.
    """

    def has(own: Values, reading: Reading) -> bool:
        return reading.name in own if reading.is_strength else own.get(reading.name) is not None

    return [reading for reading in readings(form) if any(has(own, reading) for own in scores)]


def human_measures(form: Form) -> list[Measure]:
    """Return the form's measures: means over judgments, so an item with more weighs more.

    A strength has no columns in the tallies, so its formula is undefined.
    """
    return [
        *(Measure(r.name, r.label, _mean(r.name), r.higher_is_better) for r in readings(form)),
        Measure(COUNT, _("Judgments"), total(COUNT), is_count=True),
    ]


def _mean(name: str) -> Formula:
    """Return the mean of the means of all the columns `NAME` and `NAME@VALUE` that have a count."""

    def formula(sums: Columns) -> Numbers:
        ends = [column.removeprefix(name) for column in sums if column.partition("@")[0] == name]
        means = np.array([divide(sums[name + end], sums[f"{name}.count{end}"]) for end in ends])
        return divide(np.nansum(means, axis=0), np.sum(~np.isnan(means), axis=0))

    return formula


def tally_runs(
    form: Form, judgments: Mapping[Run, Sequence[Graded]], average_over: str = ""
) -> dict[Run, Tallies]:
    """Return each run's tallies: for each judged item, a sum and a count for each measure.

    With `average_over`, each value of that tag has its own sums and counts. So the mean of its
    means is a formula over sums, like any measure that intervals, tests and correlation take.
    """
    given = [judgment for own in judgments.values() for judgment in own]
    means = [reading for reading in readings(form) if not reading.is_strength]
    numbers = {reading.name: _numbers(reading, given) for reading in means}
    values = sorted({judgment.tags.get(average_over, "") for judgment in given} - {""})
    found, start = {}, 0
    for run, own in judgments.items():
        if average_over:
            tagged = np.array([judgment.tags.get(average_over, "") for judgment in own], dtype=str)
            strata = {f"@{v}": tagged == v for v in values} or {"": np.zeros(len(own), dtype=bool)}
        else:
            strata = {"": np.ones(len(own), dtype=bool)}
        end = start + len(own)
        found[run] = _tallies(own, {name: n[start:end] for name, n in numbers.items()}, strata)
        start = end
    return found


def _numbers(reading: Reading, given: Sequence[Graded]) -> Numbers:
    """Return each judgment's value, or NaN if it has none."""
    answers = [judgment.grades.get(reading.question) for judgment in given]
    values = {answer: answer and reading.value(answer) for answer in set(answers)}
    numbers = np.array([values[answer] for answer in answers], dtype=float)
    if reading.role == "standardised":
        positions = defaultdict(list)
        for position in np.flatnonzero(~np.isnan(numbers)).tolist():
            positions[given[position].assessor].append(position)
        for own in positions.values():
            numbers[own] = _z_scores(numbers[own])
    return numbers


def _z_scores(scores: Numbers) -> Numbers:
    """Standardise one assessor's scores as WMT does, with n − 1. Equal scores all become 0."""
    if not np.ptp(scores):
        return np.zeros_like(scores)
    deviations = scores - fmean(scores)
    return deviations / math.sqrt(math.fsum(deviations**2) / (len(scores) - 1))


def _tallies(
    given: Sequence[Graded], numbers: Mapping[str, Numbers], strata: Mapping[str, Mask]
) -> Tallies:
    tags = {judgment.item: judgment.tags for judgment in given}
    row_of = {item: row for row, item in enumerate(sorted(tags))}
    rows = np.array([row_of[judgment.item] for judgment in given], dtype=int)
    by_item = partial(np.bincount, minlength=len(row_of))
    sums = {COUNT: by_item(rows)}
    for name, values in numbers.items():
        for end, is_inside in strata.items():
            counts = is_inside & ~np.isnan(values)
            sums[name + end] = by_item(rows[counts], values[counts])
            sums[f"{name}.count{end}"] = by_item(rows[counts])
    empty = Tallies.of([], (Tally(item, {}, tags[item]) for item in row_of))
    return replace(
        empty, columns=list(sums), values=np.column_stack([*sums.values()]).astype(float)
    )


def human_scores(scheme: Scheme, form: Form, tallies: Tallies) -> Values:
    """Return the form's measures, for all items and for each subset that has judgments."""
    if not len(tallies):
        return {}
    subsets = [subset for subset in scheme.subsets if subset.tag in tallies.tags]
    optional = {r.name for q in form.questions if q.has_optional_measures for r in q.readings()}
    scores = Scheme(human_measures(form), COUNT, [], subsets, optional=optional).scores(tallies)
    return scores.measures | scores.breakdowns


def with_human_measures(scheme: Scheme, form: Form) -> Scheme:
    return replace(
        scheme,
        measures=[*scheme.measures, *human_measures(form)],
        layouts=[*scheme.layouts, *human_layouts(form, scheme.subsets)],
    )


def human_layouts(
    form: Form, subsets: Sequence[Subset], scores: Collection[Values] = ()
) -> list[Layout]:
    """Return the layout of the human scores, and that of errors by category if there are any.

    They leave out a question that none of the runs' `scores` has. The last question ranks them.
    """
    found = answered_readings(form, scores) or readings(form)
    main = [reading for reading in found if reading.role == "main"]
    parts = [subset for subset in subsets if subset.is_part]
    groups = [("", (_("All"),) if parts else ()), *((f"{p.name}.", (p.label,)) for p in parts)]
    shown = [reading for reading in found if reading.role != "category"]
    shared = int(any(reading.headers[0] for reading in shown))
    columns = [
        Shown(prefix + reading.name, reading.headers[1], (*group, *reading.headers[:shared]))
        for prefix, group in groups
        for reading in shown
    ]
    charted = [r.name for r in reversed(main) if r.higher_is_better == main[-1].higher_is_better]
    quality = Layout(
        LAYOUT,
        _("Quality questions"),
        [*columns, Shown(COUNT, _("Judgments"))],
        charted=charted[:3],
        ranked_by=main[-1].name if main else COUNT,
        averaged=True,
    )
    return [quality, *_error_layouts(found)]


def _error_layouts(found: Sequence[Reading]) -> list[Layout]:
    questions = {reading.question for reading in found if reading.role == "category"}
    if not (own := [reading for reading in found if reading.question in questions]):
        return []
    totals = [reading.name for reading in own if reading.role == "main"]
    columns = [
        Shown(r.name, _("All"), (r.label,))
        if r.name in totals
        else Shown(r.name, r.headers[1], r.headers[:1])
        for r in own
    ]
    title = _("Errors by category")
    return [Layout(ERRORS_LAYOUT, title, columns, totals[:3], totals[-1], averaged=True)]


def with_average_row(table: Table, of: Callable[[str], Collection[str]] | None = None) -> Table:
    """Add a row with each column's mean over the runs that have a value in it.

    `of` returns the names of the runs that count in a column. Without it, all runs count.
    """
    if not table.rows:
        return table
    run = [column.key for column in table.columns].index("run")
    cells, left_out = [], set[str]()
    for index, column in enumerate(table.columns):
        given = [(row.cells[run].text, row.cells[index].value) for row in table.rows]
        scores = [(name, value) for name, value in given if isinstance(value, float)]
        excluded = {name for name, _value in scores}.difference(of(column.key)) if of else set()
        values = [value for name, value in scores if name not in excluded]
        cells.append(Cell(fmean(values)) if values else ABSENT)
        left_out |= excluded
    cells[run] = Cell(_("Average"), marks=(AVERAGE_MARK,) if left_out else ())
    note = _("These runs are left out of some or all averages: {runs}")
    notes = [Note(note.format(runs=", ".join(sorted(left_out))), AVERAGE_MARK)] if left_out else []
    return replace(table, rows=[*table.rows, Row(cells, apart=True)], notes=[*table.notes, *notes])
