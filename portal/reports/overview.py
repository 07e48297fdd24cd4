"""The tables that describe a whole task: its teams, its runs, and what its type adds."""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from portal.campaigns.models import Task
from portal.campaigns.parsed import parsed_gold
from portal.reports.tables import ResultView
from portal.runs.models import Run, Status
from portal.teams.viewer import Viewer
from tasks.base import BestRun
from tasks.tables.model import Cell, Column, Note, Row, Table
from tasks.tables.results import rank_entries


def overview_tables(viewer: Viewer, task: Task) -> list[Table]:
    """For organizers: these hold the runs' descriptions and counts from the gold."""
    view = ResultView.chosen(viewer, task, {})
    runs = sorted(view.results.runs, key=lambda run: (run.team.code, run.number))
    tables = [_teams(runs), _runs(runs), view.table()]
    if basis := task.basis:
        reader = basis.task_type()
        tables += reader.overview_tables(_best_runs(view), parsed_gold(reader, basis.gold.files))
    return [table for table in tables if table.rows]


def _teams(runs: Sequence[Run]) -> Table:
    teams = dict.fromkeys(run.team for run in runs)
    rows = [
        Row([Cell(team.code, marks=("*",) if team.organizer else ()), Cell(team.organization)])
        for team in teams
    ]
    columns = [Column("team", _("Team"), (), False), Column("from", _("Organization"), (), False)]
    marked = any(team.organizer for team in teams)
    notes = [Note(_("An organizer is in this team."), "*")] if marked else []
    return Table(_("Teams that sent runs"), columns, rows, notes)


def _runs(runs: Sequence[Run]) -> Table:
    labels = {"team": _("Team"), "run": _("Run"), "description": _("Description")}
    columns = [Column(key, label, numeric=False) for key, label in labels.items()]
    rows = [Row([Cell(run.team.code), Cell(run.name), Cell(run.description)]) for run in runs]
    return Table(_("Runs"), columns, rows)


def _best_runs(view: ResultView) -> list[BestRun]:
    """Each team's run with the best rank; of two that tie, the earlier."""
    results = view.results
    entries = [results.entries[run.pk] for run in results.runs]
    ranks = rank_entries(entries, results.scheme, results.primary)
    ranked = [(rank, run) for rank, run in zip(ranks, results.runs, strict=True) if rank]
    best: dict[str, Run] = {}
    for _rank, run in sorted(ranked, key=lambda pair: pair[0]):
        best.setdefault(run.team.code, run)

    found = []
    for team, run in best.items():
        scored = run.scorings.filter(basis=results.task.basis, status=Status.SCORED)
        tallies = {s.variant: s.tallies() for s in scored if s.tallies_digest}
        found.append(BestRun(team, run.name, tallies))
    return found
