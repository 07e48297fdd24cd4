"""Computes the human scores and the models' scores again, from the recorded grades."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from portal.releases.archive.record import Task, Unit
from portal.releases.archive.report import Report
from scoring.measures import Values
from tasks.judging.base import Form
from tasks.judging.model_scores import model_values
from tasks.judging.outcome import Compared, judged_runs
from tasks.judging.scores import Graded
from tasks.scheme import Scheme


def check_human_scores(task: Task, scheme: Scheme, form: Form, report: Report) -> None:
    rounds = [round for round in task.rounds if round.outcome == "measures"]
    others = [
        Graded("", {}, grades, assessor)
        for round in rounds
        for assessor, given in round.other_numbers.items()
        for grades in given
    ]
    scores = _scores(task, scheme, form, (unit for r in rounds for unit in r.units), others)
    for run in task.runs:
        computed = scores.get(run.name, {})
        report.compare(task.name, run.name, "human scores", run.human.items(), computed.items())
        report.recomputed += len(run.human)


def check_model_scores(task: Task, scheme: Scheme, report: Report) -> None:
    computed: dict[str | None, Values] = defaultdict(dict)
    for round in (round for round in task.rounds if round.outcome == "measures"):
        for model in round.models:
            for name, values in _scores(task, scheme, round.form, model.units).items():
                computed[name] |= model_values(model.label, round.form, values)
    for run in task.runs:
        numbers = run.models.items(), computed[run.name].items()
        report.compare(task.name, run.name, "models' scores", *numbers)
        report.recomputed += len(run.models)


def _scores(
    task: Task, scheme: Scheme, form: Form, units: Iterable[Unit], others: Sequence[Graded] = ()
) -> Mapping[str | None, Values]:
    """Return the runs' scores. An adjudication replaces the grades in each judgment of its unit."""
    graded: dict[str | None, list[Graded]] = defaultdict(list)
    compared: list[Compared[str | None]] = []
    for unit in units:
        for assessor, grades in (unit.judgments or {"": {}}).items():
            judgment = Graded(unit.item, unit.tags, grades | (unit.adjudication or {}), assessor)
            for name in unit.runs:
                if unit.other_run:
                    compared.append(Compared(name, unit.other_run, judgment))
                else:
                    graded[name].append(judgment)
    if others:
        graded[None] += others
    return judged_runs(form, graded, compared, task.average_over).scores(scheme)
