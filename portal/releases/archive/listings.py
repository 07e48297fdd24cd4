"""The archive's scores.csv and judgments.csv, for people who do not want to read JSON."""

from collections.abc import Iterator
from itertools import chain

from portal.releases.archive.record import Record, Run, Task
from scoring.measures import Values
from tasks.judging.model_scores import ModelLabel
from tasks.tables.csv import as_text

Row = list[str]


def listings(record: Record) -> dict[str, Iterator[Row]]:
    """Return each file's rows, the header first. The value is always the last column."""
    scores = (row for task in record.tasks for run in task.runs for row in _scores(task, run))
    has_pairs = any(round.form.is_pairwise for task in record.tasks for round in task.rounds)
    judgments = (row for task in record.tasks for row in _judgments(task, has_pairs))
    about = ["task", "round", "item", "runs", *["other_run"] * has_pairs]
    return {
        "scores.csv": chain([["task", "run", "source", "variant", "measure", "value"]], scores),
        "judgments.csv": chain([[*about, "assessor", "question", "grade"]], judgments),
    }


def _scores(task: Task, run: Run) -> Iterator[Row]:
    ranks: Values = {r.measure: r.ranks[run.name] for r in task.rankings if run.name in r.ranks}
    sources = [("scorer", scoring.variant, scoring.measures) for scoring in run.scorings]
    sources += [("script", scoring.script, scoring.measures) for scoring in run.scripts]
    sources += [("human", "", run.human), ("imported", "", run.imported)]
    sources += [("model", label.signature, _of(label, run.models)) for label in task.model_labels()]
    sources += [("derived", "", run.derived), ("rank", "", ranks)]
    for source, variant, values in sources:
        for name, value in values.items():
            labels = map(as_text, (task.name, run.name, source, variant, name))
            yield [*labels, "" if value is None else repr(value)]


def _of(label: ModelLabel, values: Values) -> Values:
    return {name: value for name, value in values.items() if f".{label.assessor}." in f".{name}"}


def _judgments(task: Task, has_pairs: bool) -> Iterator[Row]:
    for round in task.rounds:
        for unit in round.all_units():
            final = {"adjudication": unit.adjudication} if unit.adjudication else {}
            runs = ["\n".join(unit.runs), *[unit.other_run] * has_pairs]
            for assessor, grades in (unit.judgments | final).items():
                place = (task.name, str(round.number), unit.item, *runs, assessor)
                yield from ([*map(as_text, (*place, *grade))] for grade in sorted(grades.items()))
