"""Comparing a round's models with its people, on the units that both graded."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from operator import itemgetter
from typing import NamedTuple

from django.utils.translation import get_language
from django.utils.translation import gettext as _

from portal.assessments.cache import remembered
from portal.assessments.counted_judgments import (
    CountedJudgment,
    by_unit,
    comparable_grades,
    counted_judgments,
    judged_in,
)
from portal.assessments.model_judgments import model_rows, models_with_grades
from portal.assessments.models import ModelAssessor, Round
from portal.assessments.subjects import Subject, runs_in
from portal.assessments.units import answers_of, parsed_task
from portal.jobs import background
from portal.jobs.models import Job
from portal.results.columns import bare_name, label_of
from portal.runs.eligibility import Purpose, counts
from portal.statistics.models import ReusabilityResult
from tasks.analysis.model_agreement import (
    MODEL,
    Agreement,
    RunScores,
    agreement,
    agreement_table,
    ranking_table,
    runs_table,
)
from tasks.analysis.ratings import ratings_of
from tasks.judging.base import Verdict
from tasks.judging.pools import Pair, grade_values, pair_unit
from tasks.judging.scores import readings
from tasks.tables.model import Table

VERSION = 1  # raise it whenever the same input would give other stored numbers

Rows = Sequence[CountedJudgment]
Qrels = Sequence[tuple[Pair, str, str]]  # each pair with people's grade and the model's


class _Compared(NamedTuple):
    agreement: Sequence[Agreement]
    run_scores: Sequence[RunScores]  # where the grades are measures
    qrels: Qrels  # where they make qrels


class ModelStudy:
    """The comparison for one round. In a pool, the runs are scored again, which needs a job."""

    def __init__(self, round: Round, only: ModelAssessor | None = None) -> None:
        self.round = round
        self.models = [m for m in models_with_grades([round]) if only in (None, m)]
        for model in self.models:
            model.round = round
        runs = list(round.task.runs.select_related("team").order_by("pk"))
        self._published = frozenset(run.pk for run in runs if counts(run, Purpose.PUBLICATION))
        self._runs = {r.pk: r for r in runs if counts(r, Purpose.STATISTICS, not r.is_partial)}

    def tables(self) -> dict[str, Table]:
        """Return the tables that have rows."""
        agreed = [(m.label, each) for m in self.models for each in self._of(m).agreement]
        ranked = [(m.label, each) for m in self.models for each in self._run_scores(m)]
        found = {"agreement": agreement_table(agreed), "ranks": ranking_table(ranked, self._note)}
        return {name: table for name, table in found.items() if table.rows}

    def run_tables(self) -> list[Table]:
        """Return a table of the runs for each model and measure."""
        names = {pk: run.name for pk, run in self._runs.items()}
        found = ((model, each) for model in self.models for each in self._run_scores(model))
        return [runs_table(model.label, each, names, self._note) for model, each in found]

    @property
    def unscored(self) -> list[ModelAssessor]:
        """The models on whose qrels the runs have not been scored yet."""
        return [m for m in self.models if self._of(m).qrels and self._stored(m) is None]

    def score_runs(self) -> None:
        """Score the runs on people's qrels and on each model's. That is slow."""
        for model in self.unscored:
            fields = {"task": self.round.task, "numbers": self._scored(self._of(model).qrels)}
            ReusabilityResult.objects.get_or_create(digest=self._digest(model), defaults=fields)

    def start(self) -> Job:
        campaign = self.round.task.campaign
        return background.start(campaign, score_runs, self._job_key, round_id=self.round.pk)

    def latest_job(self) -> Job | None:
        return background.latest(self.round.task.campaign, score_runs, self._job_key)

    @property
    def _job_key(self) -> str:
        return f"{self.round.pk} {self.round.revision}"

    @property
    def _note(self) -> str:
        if self.round.depth:
            return _(
                "The runs are scored on two sets of qrels, which have only the pairs that both the "
                "model and people graded. People's grade is the majority's; ties are left out."
            )
        return _("Both scores are on the units that both the model and people graded.")

    def _of(self, model: ModelAssessor) -> _Compared:
        task = self.round.task
        key = "compared", model.pk, get_language(), self._published, *self._runs
        context = task.average_over, task.basis_id
        return remembered([self.round], (key, context), lambda: self._compare(model))

    def _compare(self, model: ModelAssessor) -> _Compared:
        own = [row._replace(assessor=MODEL) for row in self._of_published(model_rows(model))]
        final, theirs = _shared(self._final, own), _shared(own, self._final)
        return _Compared(
            self._agreement(own),
            [] if self.round.makes_gold else self._judged_scores(model, final, theirs),
            self._qrels(final, theirs) if self.round.depth else [],
        )

    @cached_property
    def _given(self) -> Rows:
        return self._of_published(counted_judgments(self.round, adjudicated=False))

    @cached_property
    def _final(self) -> Rows:
        return self._of_published(counted_judgments(self.round))

    def _of_published(self, rows: Rows) -> Rows:
        return _narrowed(rows, lambda _unit, runs: self._published.issuperset(runs_in(runs)))

    def _agreement(self, own: Rows) -> list[Agreement]:
        identical = set(self.round.identical_pairs().values_list("pk", flat=True))
        rows = sorted([*_shared(self._given, own), *_shared(own, self._given)], key=itemgetter(0))
        grouped = (given for unit, given in by_unit(rows) if unit not in identical)
        units = [grades for given in grouped for grades in comparable_grades(given)]
        return [each for each in map(agreement, ratings_of(self.round.form, units)) if each.units]

    def _judged_scores(self, model: ModelAssessor, final: Rows, own: Rows) -> list[RunScores]:
        def scores(rows: Rows, side: str) -> Mapping[int, Mapping[str, float | None]]:
            key = side, model.pk, self._published
            judged = judged_in([self.round], None, lambda _round: rows, key)
            return judged.scores(self.round.task.scheme())

        people, theirs = scores(final, "people beside"), scores(own, "beside people")
        found = []
        for reading in (each for each in readings(self.round.form) if each.role == "main"):
            name, runs = reading.name, people.keys() & theirs.keys()
            both = self._defined(
                (r, people[r].get(name), theirs[r].get(name)) for r in sorted(runs)
            )
            found += [RunScores(reading.label, reading.higher_is_better, both)] if both else []
        return found

    def _defined(
        self, scores: Iterable[tuple[int, float | None, float | None]]
    ) -> dict[int, tuple[float, float]]:
        listed = ((run, a, b) for run, a, b in scores if run in self._runs)
        return {run: (a, b) for run, a, b in listed if a is not None and b is not None}

    def _qrels(self, final: Rows, own: Rows) -> Qrels:
        (question,), votes = self.round.form.names, defaultdict[int, Counter[str]](Counter)
        for row in final:
            votes[row.unit][row.grades[question]] += 1
        pairs = {
            pk: (i, name) for pk, i, name in self.round.units.values_list("pk", "item", "text")
        }
        found = []
        for row in own:
            (grade, most), *others = votes[row.unit].most_common(2)
            if not (others and others[0][1] == most):
                found.append((pairs[row.unit], grade, row.grades[question]))
        return found

    @cached_property
    def _measure(self) -> str:
        task, scheme = self.round.task, self.round.task.scheme()
        return task.primary if scheme.measure(task.primary) else scheme.primary

    def _digest(self, model: ModelAssessor) -> str:
        task, values = self.round.task, grade_values(self.round.form)
        signature = task.task_type().signature("")
        given = VERSION, task.pk, signature, self._measure, values, list(self._runs)
        return hashlib.sha256(repr(("models", given, self._of(model).qrels)).encode()).hexdigest()

    def _stored(self, model: ModelAssessor) -> ReusabilityResult | None:
        return ReusabilityResult.objects.filter(digest=self._digest(model)).first()

    def _run_scores(self, model: ModelAssessor) -> Sequence[RunScores]:
        compared = self._of(model)
        if compared.qrels and (stored := self._stored(model)):
            label = label_of(self.round.task.scheme(), self._measure)
            return [RunScores(label, True, self._defined(stored.numbers))]
        return compared.run_scores

    def _scored(self, qrels: Qrels) -> list[list[float | None]]:
        """Return each run's id, with its score on people's qrels and on the model's."""
        round, pooling, scheme = self.round, self.round.pooling, self.round.task.scheme()
        task_type, sheet, _gold = parsed_task(round.task)
        (question,), golds = round.form.names, []
        for side in (0, 1):
            decided = [Verdict(pair_unit(*pair), {question: given[side]}) for pair, *given in qrels]
            files = pooling.gold_from(pooling.for_gold(decided, round.form), (), sheet, None)
            golds.append(task_type.read_gold(files))
        measure = bare_name(scheme, self._measure), scheme.part_of(self._measure)
        answers = ((pk, answers_of(run)) for pk, run in self._runs.items())
        return [
            [pk, *(pooling.score(own, gold, *measure) for gold in golds)] for pk, own in answers
        ]


@background.job("statistics.model_qrels")
def score_runs(round_id: int) -> None:
    if round := Round.objects.filter(pk=round_id).first():
        ModelStudy(round).score_runs()


def _shared(rows: Rows, others: Rows) -> Rows:
    """Return the rows, each for only those of its runs that the others grade too."""
    graded = {(row.unit, runs) for row in others for runs in row.runs}
    return _narrowed(rows, lambda unit, runs: (unit, runs) in graded)


def _narrowed(rows: Rows, keeps: Callable[[int, Subject], bool]) -> Rows:
    kept = (row._replace(runs=[each for each in row.runs if keeps(row.unit, each)]) for row in rows)
    return [row for row in kept if row.runs]
