"""A task's human score beside its automatic measures, as an organizer picks them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import numpy as np

from portal.assessments.counting import joint_form, scored_rounds, tallies_by_run
from portal.campaigns import storage
from portal.campaigns.models import Task
from portal.runs.models import Scoring, Status
from portal.teams.viewer import Viewer
from scoring.measures import Measure
from scoring.tallies import Tallies
from tasks.analysis.grid import comparable_measures
from tasks.analysis.study import Series, Study
from tasks.judging_scores import human_measures
from tasks.scheme import Scheme, Subset


@dataclass(frozen=True)
class Comparison:
    study: Study
    scheme: Scheme
    scorings: Mapping[str, Scoring]  # of the judged runs, by the run's name
    humans: Sequence[Measure]  # to choose from
    subset: Subset | None

    @classmethod
    def chosen(
        cls,
        viewer: Viewer,
        task: Task,
        choices: Mapping[str, object],
        only: Collection[int] | None = None,  # the ids of the runs to compare
    ) -> Self | None:
        """`None` until some run has both kinds of score. An unknown choice is passed over."""
        rounds = scored_rounds(task)
        judged = {pk: t for pk, t in tallies_by_run(rounds).items() if only is None or pk in only}
        scorings = {s.run.name: s for s in _scorings(viewer, task) if s.run_id in judged}
        humans = [measure for measure in human_measures(joint_form(rounds)) if not measure.is_count]
        scheme = task.scheme()
        measures = comparable_measures(scheme)
        if not (scorings and humans and measures):
            return None

        # A form's last question is its overall one.
        human = next((m for m in humans if m.name == choices.get("human")), humans[-1])
        subset = next((s for s in scheme.subsets if s.name == choices.get("subset")), None)
        if subset:
            human = replace(human, label=f"{human.label}, {subset.label}")
        graded = [judged[scoring.run_id] for scoring in scorings.values()]
        scored = _stored_tallies(tuple(scoring.tallies_digest for scoring in scorings.values()))
        items = _judged_items(graded, scored[0], subset)
        study = Study(
            list(scorings),
            items,
            _human_series(human, graded, items),
            Series.of_tallies(measures, scored, items),
        )
        return cls(study, scheme, scorings, humans, subset)

    def measure(self, name: object) -> Series:
        """The named one, or else the task type's primary one."""
        named = {measure.name: measure for measure in self.study.measures}
        return named.get(str(name)) or named.get(self.scheme.primary) or self.study.measures[0]


@lru_cache(maxsize=1)  # an organizer goes from page to page with the same runs
def _stored_tallies(digests: tuple[str, ...]) -> Sequence[Tallies]:
    return [Tallies.from_bytes(storage.get(digest)) for digest in digests]


def _scorings(viewer: Viewer, task: Task) -> Sequence[Scoring]:
    scorings = Scoring.objects.filter(
        run__in=task.runs.listed_for(viewer),
        basis=task.basis,
        is_primary=True,
        status=Status.SCORED,
    )
    scorings = scorings.select_related("run__team").defer("measures", "breakdowns", "feedback")
    ordered = scorings.order_by("run__team__code", "run__number")
    return [scoring for scoring in ordered if not scoring.run.is_after_the_fact]


def _judged_items(graded: Sequence[Tallies], scored: Tallies, subset: Subset | None) -> list[str]:
    judged = {item for tallies in graded for item in tallies.items}
    asked = scored.tagged(subset.tag, subset.value) if subset else scored
    return [item for item in asked.items if item in judged]


def _human_series(human: Measure, graded: Sequence[Tallies], items: Sequence[str]) -> Series:
    (series,) = Series.of_tallies([human], graded, items)
    # An item may have been judged only in a round that did not ask this question.
    return replace(series, scores=series.scores.where(np.isfinite(series.scores.of_items())))
