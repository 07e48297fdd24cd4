"""Scores the gold as a run, and a known run beside it, so that an organizer can trust a task."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, runtime_checkable

from scoring.measures import Values
from tasks.base import AnyTaskType
from tasks.i18n import gettext as _
from tasks.problems import Problem, Refused
from tasks.reading.files import File
from tasks.reading.records import storable
from tasks.scheme import WHOLE, Scheme
from tasks.scorer import Scorer, variant_types
from tasks.tables.model import Cell

DECIMALS = 4
MOST_MEASURES = 500


class IdealRun(NamedTuple):
    """The best run that a gold allows. Its texts are already translated."""

    files: Sequence[File]
    description: str = ""  # what the run is, if it is not simply the gold's answers
    limits: Sequence[str] = ()  # why it may fall short of a perfect score


@runtime_checkable
class HasIdealRun(Protocol):
    """A task type that can write its gold as a run. Any other type's gold is sent as it is."""

    def ideal_run(self, gold: Any) -> IdealRun: ...


@dataclass
class Outcome:
    """What became of one run. Like `ScoreCheck`, it holds only what JSON can store."""

    is_scored: bool = False
    coverage: Sequence[int] = ()  # the items that it answers, and all items, if they differ
    problems: Sequence[dict[str, str]] = ()  # why it is refused, or else its warnings


@dataclass
class ScoreCheck:
    ideal: Outcome | None  # `None` if the type's gold does not have the form of a run
    known: Outcome | None
    description: str = ""
    is_perfect: bool = False  # by the primary measure, in the whole task and in each part
    shortfalls: Sequence[str] = ()  # the main measures that are not at their best
    limits: Sequence[str] = ()
    # Each measure's label and name, and its value for each of the scored runs.
    main_rows: list[list[str]] = field(default_factory=list)
    other_rows: list[list[str]] = field(default_factory=list)


def check_scores(
    task_type: AnyTaskType,
    gold: Any,
    gold_files: Sequence[File],
    known_run: Sequence[File] = (),
    sheet: Any = None,
) -> ScoreCheck:
    """Check and score both runs as any upload. `sheet` is the task's, if it has one yet."""
    official = next(iter(variant_types(task_type).values()))
    scorer, own_sheet = Scorer(official, gold, task_type.outline(gold)), task_type.sheet_of(gold)
    sheet = own_sheet if sheet is None else sheet
    columns: list[Values] = []

    def score(files: Sequence[File], sheet: Any) -> Outcome:
        try:
            checked = task_type.check(files, sheet)
        except Refused as refusal:
            return Outcome(problems=_shown(refusal.problems))
        scores = scorer.score(checked.answers)[1]
        columns.append(scores.measures)
        warnings = [each for each in checked.warnings if each not in task_type.gold_warnings(gold)]
        coverage = scores.coverage[WHOLE]
        return Outcome(True, () if coverage.complete else list(coverage), _shown(warnings))

    if isinstance(task_type, HasIdealRun):
        run = task_type.ideal_run(gold)
        check = ScoreCheck(score(run.files, own_sheet), None, run.description, limits=run.limits)
    else:
        as_it_is = score(gold_files, sheet)
        check = ScoreCheck(as_it_is if as_it_is.is_scored else None, None)
    scheme = scorer.scheme
    primaries, main = _primary_measures(scheme), _main_measures(scheme)
    if columns:
        short = [
            name for name in main if name in columns[0] and _falls_short(scheme, name, columns[0])
        ]
        check.is_perfect = set(short).isdisjoint(primaries)
        check.shortfalls = [_label(scheme, name) for name in short]
    check.known = score(known_run, sheet) if known_run else None

    names = dict.fromkeys(name for values in columns for name in values)
    others = [name for name in names if name not in main][:MOST_MEASURES]
    check.main_rows = [_row(scheme, name, columns) for name in main if name in names]
    check.other_rows = [_row(scheme, name, columns) for name in others]
    return check


def _primary_measures(scheme: Scheme) -> list[str]:
    parts = (f"{subset.name}.{scheme.primary}" for subset in scheme.subsets if subset.is_part)
    return [scheme.primary, *(subtask.primary for subtask in scheme.subtasks), *parts]


def _main_measures(scheme: Scheme) -> list[str]:
    first = (shown.measure for layout in scheme.layouts[:1] for shown in layout.columns)
    return list(dict.fromkeys([scheme.primary, *first, *_primary_measures(scheme)]))


def _falls_short(scheme: Scheme, name: str, values: Values) -> bool:
    """Return whether a value is not the best: 0 for an error, or else 1, or 100 for percent."""
    measure, value = scheme.measure(name), values[name]
    if measure is None or measure.is_count or not measure.is_directed:
        return False
    best = (1, 100) if measure.higher_is_better else (0,)
    return value is None or not any(math.isclose(value, each, abs_tol=1e-7) for each in best)


def _label(scheme: Scheme, name: str) -> str:
    measure, subset = scheme.measure(name), scheme.subset_of(name)
    label = measure.label if measure else name
    return storable(f"{subset.label}: {label}" if subset else label)


def _row(scheme: Scheme, name: str, columns: Sequence[Values]) -> list[str]:
    label = _label(scheme, name)
    if not scheme.higher_is_better(name):
        label = _("{measure} (lower is better)").format(measure=label)
    cells = (Cell(values.get(name, "–"), DECIMALS).text for values in columns)
    return [label, storable(name), *cells]


def _shown(problems: Sequence[Problem]) -> list[dict[str, str]]:
    return [{"code": p.code, "place": str(p.place), "message": p.message} for p in problems]
