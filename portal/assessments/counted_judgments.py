"""The judgments that count, as plain rows, and the tallies, scores and verdicts made of them."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby
from operator import itemgetter
from sys import intern
from typing import NamedTuple

from django.utils.translation import gettext_noop
from pydantic_core import from_json

from portal.assessments.cache import remembered
from portal.assessments.models import SHARED_FIRST, Adjudication, Round, State
from portal.assessments.tags import item_tags
from portal.assessments.units import RunsByUnit, runs_by_unit
from portal.campaigns.columns import as_text
from portal.campaigns.models import Basis, Task
from portal.teams.permissions import Viewer
from scoring.measures import Values
from scoring.tallies import Tallies
from tasks.judging.base import Form, Grades, Verdict
from tasks.judging.scores import Graded, human_scores, tally_runs
from tasks.problems import Fault, Findings, Place
from tasks.scheme import Scheme

TIED = Fault("tied", gettext_noop("The assessors are evenly split on “{text}”. Adjudicate it."))


class CountedJudgment(NamedTuple):
    """The grades that one assessor gave one unit, and the runs that they count for."""

    unit: int
    assessor: str  # empty for an adjudication of a unit that nobody judged
    grades: Grades  # equal grades share one object
    seconds: float | None  # unknown for a judgment from a file
    runs: Sequence[int]


def counted_judgments(
    round: Round, adjudicated: bool = True, runs: RunsByUnit | None = None
) -> list[CountedJudgment]:
    """Return the round's judgments that count, sorted by unit and assessor.

    Practice, history, incomplete judgments and left-out assessors do not count. An adjudication
    replaces the grades in each judgment of its unit, so the unit keeps its weight; for a run with
    no judgment of the unit, it is the only row. Agreement needs `adjudicated=False`.
    """
    rows = _as_given(round, runs := runs or runs_by_unit(round))
    if adjudicated:
        rows = _adjudicated(rows, adjudications_by_run(round, runs))
    rows.sort(key=itemgetter(1))  # two sorts, to avoid a key tuple for each row
    rows.sort(key=itemgetter(0))
    return rows


def adjudications_by_run(round: Round, runs: RunsByUnit) -> dict[int, dict[int, Adjudication]]:
    """Return the adjudication that applies, by unit and run."""
    found: dict[int, dict[int, Adjudication]] = defaultdict(dict)
    for adjudication in round.adjudications.order_by(SHARED_FIRST):
        for run in runs[adjudication.unit_id]:
            if adjudication.run_id in (None, run):
                found[adjudication.unit_id][run] = adjudication
    return dict(found)


def grades_by_run(rows: Iterable[CountedJudgment]) -> dict[int, dict[str, Grades]]:
    """Return the grades in one unit's rows, by run and assessor."""
    found: dict[int, dict[str, Grades]] = defaultdict(dict)
    for row in rows:
        for run in row.runs:
            found[run][row.assessor] = row.grades
    return found


def comparable_grades(rows: Sequence[CountedJudgment]) -> list[dict[str, Grades]]:
    """Return the sets of grades, by assessor, that should agree in one unit's rows.

    That is one set, unless an assessor graded the unit differently for different runs. Then more
    than the text decided, so only grades for the same run are compared, and equal sets count once.
    """
    together = {row.assessor: row.grades for row in rows}
    if all(row.grades == together[row.assessor] for row in rows):
        return [together]
    sets = [grades for _run, grades in sorted(grades_by_run(rows).items())]
    return [grades for index, grades in enumerate(sets) if grades not in sets[:index]]


def by_unit(rows: Iterable[CountedJudgment]) -> Iterator[tuple[int, list[CountedJudgment]]]:
    """Group the rows of `counted_judgments` by their unit."""
    return ((unit, list(group)) for unit, group in groupby(rows, itemgetter(0)))


def scored_rounds(task: Task) -> list[Round]:
    """Return the rounds whose judgments make the task's human scores."""
    judging = task.task_type().judging()
    if judging is None or judging.outcome != "measures":
        return []
    return list(task.rounds.filter(in_results=True))


def rounds_seen_by(viewer: Viewer, task: Task) -> list[Round]:
    """Return the scored rounds whose scores the viewer may see.

    Only organizers see them before the round closes. An assessor could otherwise tell a unit's run
    by the score that their grade has just changed.
    """
    return [r for r in scored_rounds(task) if viewer.is_organizer or r.state == State.CLOSED]


def joint_form(rounds: Iterable[Round]) -> Form:
    return Form.joint(round.form for round in rounds)


def tallies_by_run(rounds: Sequence[Round], basis: Basis | None = None) -> Mapping[int, Tallies]:
    """Return the tallies for `human_measures`, by the id of each judged run.

    The items' tags are those of the task's basis, unless another is given.
    """
    if not rounds:
        return {}
    task = rounds[0].task
    key = "tallies", _settings(task, basis)
    return remembered(rounds, key, lambda: _tally(rounds, task, basis or task.basis))


def scores_by_run(
    rounds: Sequence[Round], scheme: Scheme, basis: Basis | None = None
) -> Mapping[int, Values]:
    """Return each judged run's human scores, on all items and on the scheme's subsets."""

    def score() -> dict[int, Values]:
        form, tallies = joint_form(rounds), tallies_by_run(rounds, basis)
        return {run: human_scores(scheme, form, rows) for run, rows in tallies.items()}

    if not rounds:
        return {}
    subsets = tuple(replace(subset, label="") for subset in scheme.subsets)
    return remembered(rounds, ("scores", subsets, _settings(rounds[0].task, basis)), score)


def _settings(task: Task, basis: Basis | None) -> Hashable:
    """Return all that decides human scores, apart from the rounds."""
    tags_from = basis.pk if basis else task.basis_id, task.sheet_id, repr(task.options)
    return task.average_over, tags_from


def verdicts(round: Round) -> list[Verdict]:
    """Return the majority's grades for each judged unit. Refuse a tie."""
    votes: dict[int, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for row in counted_judgments(round):
        for question, code in row.grades.items():
            votes[row.unit][question][code] += 1
    decided, findings = [], Findings()
    for unit in round.units.order_by("item", "key"):
        grades = {}
        for question, counts in votes[unit.pk].items():
            (grades[question], most), *others = counts.most_common(2)
            if others and others[0][1] == most:
                findings.refuse(TIED(Place(item=unit.item, field=question), text=unit.text))
        if grades:
            decided.append(Verdict(unit.plain(), grades))
    findings.raise_if_refused()
    return decided


def _as_given(round: Round, runs: RunsByUnit) -> list[CountedJudgment]:
    """Return the rows before adjudication. An assessor's equal grades of a unit are one row."""
    names = dict(round.assessors.filter(left_out=False).values_list("pk", "name"))
    given = round.judgments().values_list("unit", "assessor", "run", as_text("grades"), "seconds")
    parse, shared = cache(from_json), []
    imported: dict[tuple[int, str], dict[int, str]] = defaultdict(dict)
    for unit, assessor, run, grades, seconds in given.iterator():
        if assessor not in names:
            continue
        if run is None:
            shared.append(
                CountedJudgment(unit, names[assessor], parse(grades), seconds, runs[unit])
            )
        elif run in runs[unit]:
            imported[unit, names[assessor]][run] = grades

    rows = []
    for row in shared:
        named = imported.get((row.unit, row.assessor))
        rows.append(row._replace(runs=[r for r in row.runs if r not in named]) if named else row)
    for (unit, name), named in imported.items():
        for grades in sorted(set(named.values())):
            alike = sorted(run for run in named if named[run] == grades)
            rows.append(CountedJudgment(unit, name, parse(grades), None, alike))
    return [row for row in rows if row.runs]


def _adjudicated(
    rows: Sequence[CountedJudgment], adjudications: Mapping[int, Mapping[int, Adjudication]]
) -> list[CountedJudgment]:
    result, judged = [], set[tuple[int, int]]()
    for row in rows:
        if row.unit in adjudications:
            judged.update((row.unit, run) for run in row.runs)
            for adjudication, runs in _by_adjudication(row.runs, adjudications[row.unit]).items():
                grades = {**row.grades, **adjudication.grades} if adjudication else row.grades
                result.append(row._replace(grades=grades, runs=runs))
        else:
            result.append(row)
    for unit, of_run in adjudications.items():
        alone = (run for run in of_run if (unit, run) not in judged)
        for runs in _by_adjudication(alone, of_run).values():
            result.append(CountedJudgment(unit, "", of_run[runs[0]].grades, None, runs))
    return result


def _by_adjudication(
    runs: Iterable[int], adjudications: Mapping[int, Adjudication]
) -> dict[Adjudication | None, list[int]]:
    found = defaultdict(list)
    for run in runs:
        found[adjudications.get(run)].append(run)
    return found


def _tally(rounds: Sequence[Round], task: Task, basis: Basis | None) -> dict[int, Tallies]:
    graded, parse, fresh = defaultdict(list), cache(from_json), item_tags(task, basis)
    for round in rounds:
        rows = counted_judgments(round)  # first, since a late run may bring more units at any time
        listed = round.units.values_list("pk", "item", as_text("tags")).iterator()
        units = {pk: (intern(item), fresh.get(item, parse(tags))) for pk, item, tags in listed}
        for unit, assessor, grades, _seconds, runs in rows:
            for run in runs:
                graded[run].append(Graded(*units[unit], grades, assessor))
    return tally_runs(joint_form(rounds), graded, task.average_over)
