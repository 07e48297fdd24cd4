"""Loads a task's results from all score sources. Pages, exports and the API all start here."""

from portal.campaigns.models import Basis, Task
from portal.results.automatic_scores import automatic_results
from portal.results.custom_columns import with_custom_columns
from portal.results.external import with_external_scores
from portal.results.human import with_human_scores
from portal.results.model_scores import with_gold_label, with_model_scores
from portal.results.official_runs import with_official_runs
from portal.results.results import Results
from portal.runs.models import Run, RunQuerySet, Status
from portal.teams.permissions import Viewer


def standings(
    viewer: Viewer,
    task: Task,
    variant: str | None = None,
    breakdowns: bool = False,
    basis: Basis | None = None,
) -> Results:
    """Return the task's results, on its current basis unless another is given.

    Official runs are chosen for the primary measure's part; `with_official_runs` does another.
    """
    runs = _listed(Run.objects.listed_for(viewer), task)
    if basis:
        _take_statuses_from(basis, runs)
    visibility, basis = viewer.visibility(task), basis or task.basis
    results = automatic_results(viewer, task, visibility, runs, basis, variant, breakdowns)
    results = _with_other_sources(results, breakdowns)
    return with_official_runs(results, results.primary)


def own_results(viewer: Viewer, run: Run, variant: str | None = None) -> Results:
    """Return one run's results for its team or the organizers, who may see more than others."""
    task, visibility = run.task, viewer.own_visibility(run.task)
    results = automatic_results(viewer, task, visibility, [run], task.basis, variant, False)
    return _with_other_sources(results)


def own_standings(
    viewer: Viewer, task: Task, variant: str | None = None, breakdowns: bool = False
) -> Results:
    """Return the results of all runs of the viewer's team, without the other teams' runs."""
    own = _listed(Run.objects.listed_for(viewer).filter(team=viewer.team), task)
    visibility = viewer.own_visibility(task)
    results = automatic_results(viewer, task, visibility, own, task.basis, variant, breakdowns)
    return _with_other_sources(results, breakdowns)


def _listed(runs: RunQuerySet, task: Task) -> list[Run]:
    """Load the task's runs. Their task and team are set by hand, as a join is a third slower."""
    runs = runs.filter(task=task).with_status()
    found = list(runs.defer("stored_warnings", "details", "received"))
    teams = {team.pk: team for team in task.campaign.teams.all()}
    for run in found:
        Run.task.field.set_cached_value(run, task)
        Run.team.field.set_cached_value(run, teams[run.team_id])
    return found


def _take_statuses_from(basis: Basis, runs: list[Run]) -> None:
    """Give each run its status under this basis. A run that it cannot score is not official."""
    statuses = dict(basis.scorings.filter(is_primary=True).values_list("run", "status"))
    for run in runs:
        run.status = statuses.get(run.pk, Status.FAILED if statuses else run.status)


def _with_other_sources(results: Results, breakdowns: bool = False) -> Results:
    judged = with_model_scores(with_human_scores(results))
    return with_gold_label(with_custom_columns(with_external_scores(judged, breakdowns)))
