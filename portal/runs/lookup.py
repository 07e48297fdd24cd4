"""The names by which a table of scores or of judgments may refer to a task's runs."""

from collections import defaultdict
from collections.abc import Iterator

from portal.campaigns.models import Task
from portal.runs.models import Run
from tasks.judging.files import name_key
from tasks.own_names import without_extensions


def runs_by_name(task: Task) -> dict[str, Run]:
    """Return each run under TEAM-NN, and under each other name of it that fits no other run."""
    runs = list(task.runs.select_related("team", "files"))
    found = {run.name: run for run in runs}
    taken = set(map(name_key, found))
    for names_of in (_own_names, _labels):
        claims = defaultdict[str, dict[Run, str]](dict)
        for run in runs:
            for name in names_of(run):
                claims[name_key(name)][run] = name
        clear = (own for key, own in claims.items() if len(own) == 1 and key not in taken)
        found |= {name: run for own in clear for run, name in own.items()}
        taken |= claims.keys()
    return found


def _own_names(run: Run) -> list[str]:
    return [run.own_name] if run.own_name else []


def _labels(run: Run) -> Iterator[str]:
    """Yield its label, its name in result tables, and the name of its one file."""
    if run.label:
        yield from (run.label, f"{run.name} ({run.label})")
    if run.own_name and len(run.files.entries) == 1:
        name = run.files.entries[0]["name"]
        yield from (name, without_extensions(name))
