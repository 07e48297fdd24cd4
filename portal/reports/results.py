"""A task's runs with their measures, as far as one viewer may see them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _

from portal.campaigns.models import Basis, Task
from portal.runs.models import Run, Scoring, Source, Status
from portal.teams.viewer import Sight, Viewer
from scoring.measures import Values
from tasks.scheme import WHOLE, Coverage, Scheme
from tasks.tables.results import Entry


@dataclass(frozen=True)
class Results:
    task: Task
    viewer: Viewer
    sight: Sight
    scheme: Scheme
    runs: Sequence[Run]
    entries: Mapping[int, Entry]  # by the run's id; one with no measures has none to show yet
    signatures: Sequence[str]

    @property
    def primary(self) -> str:
        """The task's choice, unless this viewer has no such measure."""
        chosen = self.task.primary
        seen = self.sight is Sight.WHOLE or not self.scheme.subset_of(chosen)
        return chosen if seen and self.scheme.measure(chosen) else self.scheme.primary


def scored_results(
    viewer: Viewer,
    task: Task,
    sight: Sight,
    runs: Sequence[Run],
    basis: Basis | None,
    variant: str | None,
    breakdowns: bool,
) -> Results:
    """What the workers computed. Hidden scores are not even loaded."""
    columns = {Sight.WHOLE: ["measures"], Sight.SUBSET: ["feedback"], Sight.NONE: []}[sight]
    if breakdowns and sight is Sight.WHOLE:
        columns.insert(0, "breakdowns")
    scorings = Scoring.objects.filter(basis=basis, status=Status.SCORED, run__in=runs)
    scorings = scorings.filter(
        **({"is_primary": True} if variant is None else {"variant": variant})
    )
    rows = {row["run"]: row for row in scorings.values("run", "coverage", "signature", *columns)}

    entries = {}
    for run in runs:
        measures: Values = {}
        coverage = {WHOLE: Coverage(run.answered, run.total)}
        if row := rows.get(run.pk):
            measures = {name: value for column in columns for name, value in row[column].items()}
            coverage = {part: Coverage(*counts) for part, counts in row["coverage"].items()}
        entries[run.pk] = _entry(viewer, run, measures, coverage)
    signatures = sorted({row["signature"] for row in rows.values()})
    scheme = basis.scheme() if basis else task.scheme()
    return Results(task, viewer, sight, scheme, runs, entries, signatures)


def may_be_official(run: Run) -> bool:
    barred = run.hidden or run.saw_gold or run.withdrawn or run.status == Status.FAILED
    return run.ranked and run.team.ranked and not (barred or run.is_late_upload)


def _entry(viewer: Viewer, run: Run, measures: Values, coverage: Mapping[str, Coverage]) -> Entry:
    is_open = viewer.is_organizer or run.team == viewer.team
    return Entry(
        f"{run.name} ({run.label})" if run.label else run.name,
        measures,
        coverage,
        team=f"{run.team.code} ({run.team.label})" if run.team.label else run.team.code,
        official=may_be_official(run),
        notes=_notes(run),
        link=run.get_absolute_url() if is_open else "",
    )


def _notes(run: Run) -> list[str]:
    explained = run.footnote or run.team.footnote
    notes = [
        (run.footnote, run.footnote),
        (run.team.footnote, run.team.footnote),
        (not explained and not (run.ranked and run.team.ranked), _("Not ranked.")),
        (run.source == Source.BASELINE, _("Trivial baseline.")),
        (run.team.organizer, _("An organizer is in this team.")),
        (run.late and not run.is_late_upload, _("Entered by the organizers after the deadline.")),
        (run.is_late_upload, _("Sent after the deadline, so not official.")),
        (run.saw_gold, _("Received after its team could see gold, so not official.")),
        (run.hidden, _("Kept off the public leaderboard, so not official.")),
    ]
    return [text for applies, text in notes if applies]
