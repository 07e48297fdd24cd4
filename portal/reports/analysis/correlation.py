"""A task's human score beside its automatic measures, as an organizer picks them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import numpy as np

from portal.assessments.counting import joint_form, rounds_seen_by, tallies_by_run
from portal.campaigns.models import Task
from portal.reports.results import Origin, Results
from portal.reports.standings import standings
from portal.runs.models import Run
from portal.teams.viewer import Viewer
from scoring.measures import Measure
from scoring.tallies import Tallies
from tasks.analysis.grid import comparable_measures
from tasks.analysis.study import Outputs, Series, Study
from tasks.judging_scores import human_measures
from tasks.scheme import Scheme, Subset


@dataclass(frozen=True)
class Comparison:
    study: Study
    scheme: Scheme
    runs: Mapping[str, Run]  # the judged ones, by name
    origins: Sequence[Origin]  # of their automatic scores
    humans: Sequence[Measure]  # to choose from
    subset: Subset | None

    @classmethod
    def chosen(cls, viewer: Viewer, task: Task, choices: Mapping[str, object]) -> Self | None:
        """`None` until some run has both kinds of score. An unknown choice is passed over."""
        return cls.over(standings(viewer, task), choices)

    @classmethod
    def over(cls, results: Results, choices: Mapping[str, object]) -> Self | None:
        task, rounds = results.task, rounds_seen_by(results.viewer, results.task)
        judged = tallies_by_run(rounds)
        runs = [run for run in results.blind if run.pk in judged and run.pk in results.origins]
        runs.sort(key=lambda run: (run.team.code, run.number))
        humans = [measure for measure in human_measures(joint_form(rounds)) if not measure.is_count]
        scheme = task.scheme()
        measures = comparable_measures(scheme)
        if not (runs and humans and measures):
            return None

        # A form's last question is its overall one.
        human = next((m for m in humans if m.name == choices.get("human")), humans[-1])
        subset = next((s for s in scheme.subsets if s.name == choices.get("subset")), None)
        if subset:
            human = replace(human, label=f"{human.label}, {subset.label}")
        graded = [judged[run.pk] for run in runs]
        origins = tuple(results.origins[run.pk] for run in runs)
        items = _judged_items(graded, origins[0].tallies(), subset)
        scored, named = _scored(origins, items), {run.name: run for run in runs}
        series = [scored.series(measure) for measure in measures]
        study = Study(list(named), items, _human_series(human, graded, items), series)
        return cls(study, scheme, named, origins, humans, subset)

    def measure(self, name: object) -> Series:
        """The named one, or else the task type's primary one."""
        named = {measure.name: measure for measure in self.study.measures}
        return named.get(str(name)) or named.get(self.scheme.primary) or self.study.measures[0]


@lru_cache(maxsize=1)  # an organizer goes from page to page with the same runs
def _scored(origins: tuple[Origin, ...], items: tuple[str, ...]) -> Outputs:
    return Outputs.of((origin.tallies() for origin in origins), len(origins), items)


def _judged_items(
    graded: Sequence[Tallies], scored: Tallies, subset: Subset | None
) -> tuple[str, ...]:
    judged = {item for tallies in graded for item in tallies.items}
    asked = scored.tagged(subset.tag, subset.value) if subset else scored
    return tuple(item for item in asked.items if item in judged)


def _human_series(human: Measure, graded: Sequence[Tallies], items: Sequence[str]) -> Series:
    series = Outputs.of(graded, len(graded), items).series(human)
    # An item may have been judged only in a round that did not ask this question.
    return replace(series, scores=series.scores.where(np.isfinite(series.scores.of_items())))
