"""The tables on whether a task's pooled qrels can be reused."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from portal.campaigns.models import Task
from portal.paper.exhibits import Exhibit
from portal.paper.models import Choice
from portal.paper.scope import Scope
from portal.statistics.reusability import PoolStudy, has_pooled_qrels
from tasks.problems import Refused
from tasks.tables.model import Table

TITLES = {"teams": "Reusability by team", "runs": "Reusability by run"}


def reusability_exhibits(scope: Scope, task: Task) -> Iterator[Exhibit]:
    for name, title in TITLES.items() if has_pooled_qrels(task) else ():
        key, make = f"{scope.tasks[task]}-reusability-{name}", partial(_make, scope, task, name)
        yield Exhibit(key, title, make, task, has_runs=False)


def _make(scope: Scope, task: Task, name: str, choice: Choice) -> Table | None:
    study = PoolStudy(task)
    try:
        numbers = study.computed() if scope.computes else study.stored()
    except Refused as refusal:
        scope.refusals[task] = refusal.problems[0]
        return None
    if numbers is None:
        scope.awaits_statistics = True
        return None
    table = study.tables(numbers, scope.names.run, scope.names.team)[name]
    return replace(table, title=f"{task.full_title} / {table.title}")
