"""Which runs a table has. They are picked before it is made, so its marks and means are theirs."""

from collections.abc import Collection
from dataclasses import replace

from portal.campaigns.models import Task
from portal.paper.models import Runs
from portal.paper.scope import Scope
from portal.reports.tables import ResultView
from portal.runs.eligibility import Purpose
from portal.runs.models import Source
from tasks.tables.results import order_entries


def view_of(scope: Scope, task: Task, runs: str, **choices: str) -> ResultView:
    """`choices` are those of the results page: `view`, `subset` and `variant`."""
    subsets = scope.results(task).scheme.subsets
    breakdowns = any(each.name == choices.get("subset") and not each.is_part for each in subsets)
    view = ResultView.over(scope.results(task, choices.get("variant") or None, breakdowns), choices)
    if runs == Runs.ALL:
        return view
    kept = _picked(view, runs)
    results = replace(
        view.results,
        runs=[run for run in view.results.runs if run.pk in kept],
        entries={pk: entry for pk, entry in view.results.entries.items() if pk in kept},
    )
    return replace(view, results=results)


def _picked(view: ResultView, runs: str) -> Collection[int]:
    """A trivial baseline is in every table: it says what the other scores are worth."""
    results, scheme = view.results, view.results.scheme
    part = scheme.part_of(view.ranked_by)
    complete = {
        results.entries[run.pk].run: run
        for run in results.runs
        if results.entries[run.pk].is_complete(part) and results.entries[run.pk].measures
    }
    kept = {run.pk for run in complete.values() if run.source == Source.BASELINE}
    if runs == Runs.OFFICIAL:
        return kept | {run.pk for run in complete.values() if results.entries[run.pk].official}
    sent = [results.entries[run.pk] for run in results.counted(Purpose.PARTICIPATION)]
    sent = [entry for entry in sent if entry.run in complete]
    best: dict[int, int] = {}
    for entry in order_entries(sent, scheme, view.ranked_by):
        best.setdefault(complete[entry.run].team_id, complete[entry.run].pk)
    return kept | set(best.values())
