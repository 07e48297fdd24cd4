"""The tables that a task's type adds about the whole task."""

from collections.abc import Sequence

from portal.campaigns.models import Task
from portal.campaigns.parsed import parsed_gold
from portal.reports.results import Results
from portal.runs.models import Run, Source, Status
from tasks.base import BestRun, TaskType
from tasks.problems import Refused
from tasks.tables.model import Table
from tasks.tables.results import rank_entries


def has_own_tables(task: Task) -> bool:
    """Found without reading the gold or any run's tallies."""
    return type(task.task_type()).overview_tables is not TaskType.overview_tables


def own_tables(results: Results) -> Sequence[Table]:
    """For organizers: these hold counts from the gold."""
    basis = results.task.basis
    if basis is None:
        return []
    reader = basis.task_type()
    try:
        gold = parsed_gold(reader, basis.gold.files)
    except Refused:  # since an upgrade; the other tables need no gold
        return []
    return reader.overview_tables(_best_runs(results), gold)


def _best_runs(results: Results) -> list[BestRun]:
    """Each team's run with the best rank; of two that tie, the earlier."""
    runs = [run for run in results.runs if run.source != Source.BASELINE]
    ranks = rank_entries([results.entries[run.pk] for run in runs], results.scheme, results.primary)
    ranked = [(rank, run) for rank, run in zip(ranks, runs, strict=True) if rank]
    best: dict[int, Run] = {}
    for _rank, run in sorted(ranked, key=lambda pair: pair[0]):
        best.setdefault(run.team_id, run)

    found = []
    for run in best.values():
        scored = run.scorings.filter(basis=results.task.basis, status=Status.SCORED)
        tallies = {s.variant: s.tallies() for s in scored if s.tallies_digest}
        entry = results.entries[run.pk]
        found.append(BestRun(entry.team, entry.run, tallies))
    return found
