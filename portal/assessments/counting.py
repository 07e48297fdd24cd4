"""The judgments that count, as plain rows. Scores, agreement and new gold all start here."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from operator import itemgetter
from sys import intern
from typing import NamedTuple

from django.utils.translation import gettext_noop
from pydantic_core import from_json

from portal.assessments.models import Round, State
from portal.assessments.pooling import runs_by_unit
from portal.assessments.remembering import remembered
from portal.campaigns.columns import as_text
from portal.campaigns.models import Task
from portal.teams.viewer import Viewer
from scoring.measures import Values
from scoring.tallies import Tallies
from tasks.judging import Form, Grades, Verdict
from tasks.judging_scores import Graded, human_scores, tally_judgments
from tasks.problems import Fault, Findings, Place
from tasks.scheme import Scheme

TIED = Fault("tied", gettext_noop("The assessors are evenly split on “{text}”. Adjudicate it."))


class Counted(NamedTuple):
    """One assessor's judgment of one unit: once, however many runs share the unit."""

    unit: int
    assessor: str
    grades: Grades  # one object for all that are equal
    seconds: float | None  # unknown for a judgment from a file


def counted_judgments(round: Round, adjudicated: bool = True) -> list[Counted]:
    """Leaves out practice, history, half-graded units and the assessors who were left out.

    An adjudication replaces the grades in each judgment of its unit, which so keeps its weight;
    of a unit with no judgment, it is the one row. Agreement wants `adjudicated=False`.
    """
    names = dict(round.assessors.filter(left_out=False).values_list("pk", "name"))
    given = round.judgments().values_list("unit", "assessor", as_text("grades"), "seconds")
    parse = cache(from_json)
    rows = [
        Counted(unit, names[assessor], parse(grades), seconds)
        for unit, assessor, grades, seconds in given.iterator()
        if assessor in names
    ]
    if adjudicated:
        rows = _adjudicated(round, rows)
    rows.sort(key=itemgetter(1))  # in two passes, which make no key for each row
    rows.sort(key=itemgetter(0))
    return rows


def _adjudicated(round: Round, rows: Sequence[Counted]) -> list[Counted]:
    given = round.adjudications.filter(unit__rounds=round).values_list("unit", "name", "grades")
    rulings = {unit: Counted(unit, name, grades, None) for unit, name, grades in given}
    alone = rulings.keys() - {row.unit for row in rows}
    return [
        *(r._replace(grades=rulings[r.unit].grades) if r.unit in rulings else r for r in rows),
        *(rulings[unit] for unit in alone),
    ]


def scored_rounds(task: Task) -> list[Round]:
    """The rounds whose judgments are the task's human scores."""
    judging = task.task_type().judging()
    if judging is None or judging.outcome != "measures":
        return []
    return list(task.rounds.filter(in_results=True))


def rounds_seen_by(viewer: Viewer, task: Task) -> list[Round]:
    """The scored rounds. Only organizers see an unclosed one's scores: an assessor could tell a
    unit's run by the score that their grade has just moved.
    """
    return [r for r in scored_rounds(task) if viewer.is_organizer or r.state == State.CLOSED]


def joint_form(rounds: Iterable[Round]) -> Form:
    return Form.joint(round.form for round in rounds)


def tallies_by_run(rounds: Sequence[Round]) -> Mapping[int, Tallies]:
    """For each judged run's id, a row for each judged item, to go with `human_measures`."""
    return remembered(rounds, "tallies", lambda: _tally(rounds))


def scores_by_run(rounds: Sequence[Round], scheme: Scheme) -> Mapping[int, Values]:
    """For each judged run's id, its human scores on the whole and on the scheme's subsets."""

    def score() -> dict[int, Values]:
        form, tallies = joint_form(rounds), tallies_by_run(rounds)
        return {run: human_scores(scheme, form, rows) for run, rows in tallies.items()}

    subsets = tuple(replace(subset, label="") for subset in scheme.subsets)
    return remembered(rounds, ("scores", subsets), score)


def _tally(rounds: Sequence[Round]) -> dict[int, Tallies]:
    graded, parse = defaultdict(list), cache(from_json)
    for round in rounds:
        runs = runs_by_unit(round)  # first, since a late run may bring more units at any time
        listed = round.units.values_list("pk", "item", as_text("tags"))
        units = {pk: (intern(item), parse(tags)) for pk, item, tags in listed.iterator()}
        for unit, _assessor, grades, _seconds in counted_judgments(round):
            for run in runs[unit]:
                graded[run].append(Graded(*units[unit], grades))
    form = joint_form(rounds)
    return {run: tally_judgments(form, rows) for run, rows in graded.items()}


def verdicts(round: Round) -> list[Verdict]:
    """For each judged unit, the grades that most of its assessors gave. A tie is refused."""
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
