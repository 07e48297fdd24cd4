"""Every measure's correlation with its interval. That takes long, so a worker does it."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from django.utils.translation import get_language, gettext_noop

from portal.campaigns.models import Task
from portal.reports.analysis.correlation import Comparison
from portal.runs import background
from portal.runs.models import Job
from portal.teams.viewer import Viewer
from scoring.correlation import Level
from tasks.analysis.correlation import CorrelationReport
from tasks.problems import Fault, Refused
from tasks.tables.model import Cell, Column, Note, Row, Table

NOTHING_TO_COMPARE = Fault(
    "nothing-to-compare", gettext_noop("No run has both human and automatic scores any more.")
)


@dataclass(frozen=True)
class Intervals:
    task: Task
    comparison: Comparison
    level: Level
    coefficient: str

    def start(self) -> Job:
        subset = self.comparison.subset
        choices = {"human": self.comparison.study.human.name, "subset": subset and subset.name}
        return background.start(
            self.task.campaign,
            correlate,
            self._key(),
            task_id=self.task.pk,
            choices=choices,
            level=self.level,
            coefficient=self.coefficient,
        )

    def job(self) -> Job | None:
        """Only one for the scores and the judgments as they are now."""
        return background.latest(self.task.campaign, correlate, self._key())

    def table(self) -> Table | None:
        job = self.job()
        return _from_stored(job.result) if job and job.is_done else None

    def _key(self) -> str:
        study = self.comparison.study
        deciding = [
            [self.task.pk, self.level, self.coefficient, get_language()],
            [study.human.name, study.human.label, study.runs, study.items],
            self.comparison.origins,
            [study.human.scores.of_items().tolist(), study.human.scores.of_runs().tolist()],
        ]
        return hashlib.sha256(json.dumps(deciding).encode()).hexdigest()


@background.work
def correlate(
    task_id: int, choices: Mapping[str, object], level: str, coefficient: str
) -> dict[str, Any]:
    task = Task.objects.get(pk=task_id)
    comparison = Comparison.chosen(Viewer.organizer(task.campaign), task, choices)
    if comparison is None:
        raise Refused(NOTHING_TO_COMPARE())
    return asdict(CorrelationReport(comparison.study, [coefficient]).by_measure(Level(level)))


def _from_stored(stored: Any) -> Table:
    columns = [Column(**{**c, "group": tuple(c["group"])}) for c in stored["columns"]]
    rows = [
        Row([Cell(cell["value"], marks=tuple(cell["marks"])) for cell in row["cells"]])
        for row in stored["rows"]
    ]
    return Table(stored["title"], columns, rows, [Note(*note) for note in stored["notes"]])
