"""The report on whether a task's pooled qrels can be reused, and the job that computes it."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from functools import cached_property
from operator import attrgetter

from portal.assessments.models import Round, State
from portal.assessments.units import answers_of
from portal.campaigns.models import Task
from portal.campaigns.parse_cache import parsed_gold
from portal.jobs import background
from portal.jobs.models import Job
from portal.results.columns import bare_name, label_of
from portal.runs.eligibility import Purpose, counts
from portal.runs.models import Run, Source, Status
from portal.statistics.models import ReusabilityResult
from portal.teams.models import Team
from tasks.analysis.reusability import LeaveOut, Reusability, ReusabilityReport
from tasks.judging.model_scores import gold_note
from tasks.judging.pools import Pair, Pooling
from tasks.tables.model import Note, Table

VERSION = 1  # raise it whenever the same input would give other numbers


def has_pooled_qrels(task: Task) -> bool:
    is_pooled = isinstance(task.task_type().judging(), Pooling)  # which needs no query
    return is_pooled and task.basis_id is not None and bool(_closed_pools(task))


def _closed_pools(task: Task) -> list[Round]:
    return list(task.rounds.filter(depth__isnull=False, state=State.CLOSED))


class PoolStudy:
    """The report's input: one measure on the current qrels of a task that `has_pooled_qrels`."""

    def __init__(self, task: Task, measure: str = "") -> None:
        assert task.basis
        self.task, self._basis, self._rounds = task, task.basis, _closed_pools(task)
        self._scheme = scheme = task.basis.scheme()
        bare = [each.name for each in scheme.measures if not each.is_count]
        names = [*bare, *(f"{part.name}.{name}" for part in scheme.subsets for name in bare)]
        self.measures = {name: label_of(scheme, name) for name in names}
        wanted = (name for name in (measure, task.primary, *names) if name in self.measures)
        self.measure = next(wanted, scheme.primary)

    @cached_property
    def _runs(self) -> list[Run]:
        """The runs that everyone sees in the results, and that have the measure in full."""
        part = self._scheme.part_of(self.measure)
        scored = self._basis.scorings.filter(is_primary=True, status=Status.SCORED)
        complete = {
            run
            for run, coverage in scored.values_list("run", "coverage")
            if part in coverage and len(set(coverage[part])) == 1
        }
        runs = self.task.runs.exclude(source=Source.BASELINE).select_related("team").order_by("pk")
        return [run for run in runs if counts(run, Purpose.STATISTICS, run.pk in complete)]

    @cached_property
    def _pooled(self) -> dict[Run, list[Round]]:
        """Each pooled run's rounds. A run that is withdrawn now still gave its documents."""
        found = defaultdict(list)
        for round in self._rounds:
            for run in round.runs.exclude(source=Source.BASELINE).order_by("pk"):
                found[run].append(round)
        return found

    @cached_property
    def _digest(self) -> str:
        pools = [
            (round.pk, round.depth, round.items, round.units.count()) for round in self._rounds
        ]
        pooled = [(run.pk, run.team_id, [r.pk for r in own]) for run, own in self._pooled.items()]
        runs = [(run.pk, run.team_id) for run in self._runs]
        signature = self._basis.task_type().signature(self._basis.gold.digest)
        given = VERSION, self.task.pk, signature, self.measure, pools, pooled, runs
        return hashlib.sha256(repr(given).encode()).hexdigest()

    def stored(self) -> Reusability | None:
        found = ReusabilityResult.objects.filter(digest=self._digest).first()
        return Reusability.from_stored(found.numbers) if found else None

    def computed(self) -> Reusability:
        """Return the stored numbers, or compute and store them. That is slow."""
        if (numbers := self.stored()) is None:
            numbers = self._compute()
            fields = {"task": self.task, "numbers": asdict(numbers)}
            ReusabilityResult.objects.get_or_create(digest=self._digest, defaults=fields)
        return numbers

    def start(self) -> Job:
        arguments = {"task_id": self.task.pk, "measure": self.measure}
        return background.start(self.task.campaign, compute, self._digest, **arguments)

    def latest_job(self) -> Job | None:
        return background.latest(self.task.campaign, compute, self._digest)

    def tables(
        self,
        numbers: Reusability,
        run_name: Callable[[Run], str] = attrgetter("name"),
        team_name: Callable[[Team], str] = attrgetter("code"),
    ) -> Mapping[str, Table]:
        runs = {run.pk: run_name(run) for run in self._runs}
        teams = {run.team_id: team_name(run.team) for run in self._runs}
        label = label_of(self._scheme, self.measure)
        tables = ReusabilityReport(numbers, label, runs, teams).tables()
        notes = [Note(note)] if (note := gold_note(self._basis.gold.by_models)) else []
        return {name: replace(each, notes=[*each.notes, *notes]) for name, each in tables.items()}

    def _compute(self) -> Reusability:
        pooling, given = self._rounds[0].pooling, defaultdict[int, set[Pair]](set)
        for run, rounds in self._pooled.items():
            answers = answers_of(run)
            for round in rounds:
                pairs = (pair for _rank, pair in pooling.top(answers, round.depth or 0))
                sample = set(round.items)
                given[run.team_id].update(p for p in pairs if not sample or p[0] in sample)
        judged = {pair for r in self._rounds for pair in r.units.values_list("item", "text")}
        gold = parsed_gold(self._basis.task_type(), self._basis.gold.files)
        teams = sorted(given.keys() & {run.team_id for run in self._runs})
        cutoffs = {round.depth for round in self._rounds}
        cutoffs |= {pooling.cutoff(bare_name(self._scheme, name)) for name in self.measures}
        return LeaveOut(pooling, gold, given, teams, judged).numbers(
            ((run.pk, run.team_id, answers_of(run)) for run in self._runs),
            bare_name(self._scheme, self.measure),
            self._scheme.part_of(self.measure),
            sorted(cutoffs, key=lambda cutoff: (cutoff is None, cutoff)),
        )


@background.job("statistics.reusability")
def compute(task_id: int, measure: str) -> None:
    task = Task.objects.filter(pk=task_id).first()
    if task and has_pooled_qrels(task):
        PoolStudy(task, measure).computed()
