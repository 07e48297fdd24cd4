"""All the human scores of a task's runs. The site and `formalrun verify` both compute them here."""

import math
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Generic, NamedTuple, TypeVar

from scoring.comparisons import Comparisons, Outcome
from scoring.measures import Values
from scoring.tallies import Tallies
from tasks.judging.forms import Form
from tasks.judging.preferences import turned
from tasks.judging.questions import Reading
from tasks.judging.scores import Graded, human_scores, readings, tally_runs
from tasks.scheme import Scheme

Run = TypeVar("Run", bound=Hashable)


class Compared(NamedTuple, Generic[Run]):
    """One judgment of two runs' responses. `run` gave the first."""

    run: Run
    other_run: Run
    judgment: Graded


@dataclass(frozen=True)
class Judged(Generic[Run]):
    form: Form
    tallies: Mapping[Run, Tallies]
    comparisons: Mapping[str, Comparisons]  # by the name of their strength
    _scores: dict[Hashable, dict[Run, Values]] = field(default_factory=dict, init=False)  # a cache

    def scores(self, scheme: Scheme) -> Mapping[Run, Values]:
        """Return each judged run's scores, on all items and on the scheme's subsets."""
        subsets = tuple(replace(subset, label="") for subset in scheme.subsets)
        if subsets not in self._scores:
            self._scores[subsets] = self._score(scheme)
        return self._scores[subsets]

    def _score(self, scheme: Scheme) -> dict[Run, Values]:
        found = {run: human_scores(scheme, self.form, rows) for run, rows in self.tallies.items()}
        for name, whole in self.comparisons.items():
            parts = {f"{s.name}.{name}": whole.tagged(s.tag, s.value) for s in scheme.subsets}
            for measure, own in {name: whole, **parts}.items():
                for run, value in zip(own.runs, own.strengths.tolist() if own else (), strict=True):
                    found[run][measure] = None if math.isnan(value) else value
        return found


def judged_runs(
    form: Form,
    graded: Mapping[Run, Sequence[Graded]],
    compared: Iterable[Compared[Run]],
    average_over: str = "",
    unpublished: Collection[Run] = (),
) -> Judged[Run]:
    """Return the tallies and comparisons that the judgments give.

    A comparison with an `unpublished` run counts only for that run's win rate. So the published
    scores follow from the published runs alone.
    """
    by_run = defaultdict(list, {run: list(own) for run, own in graded.items()})
    published = []
    for each in compared:
        run, other_run, judgment = each
        if other_run not in unpublished:
            by_run[run].append(judgment)
        if run not in unpublished:
            by_run[other_run].append(judgment._replace(grades=turned(judgment.grades)))
        if run not in unpublished and other_run not in unpublished:
            published.append(each)
    comparisons = {
        reading.name: _comparisons(reading, published, average_over)
        for reading in readings(form)
        if reading.is_strength
    }
    return Judged(form, tally_runs(form, by_run, average_over), comparisons)


def _comparisons(
    reading: Reading, compared: Iterable[Compared[Run]], average_over: str
) -> Comparisons:
    outcomes, tags_of = [], {}
    for run, other_run, (item, tags, grades, _assessor) in compared:
        points = reading.value(grades.get(reading.question, ""))
        if points is not None and (not average_over or tags.get(average_over)):
            outcomes.append(Outcome(item, run, other_run, points))
            tags_of[item] = tags
    return Comparisons.of(outcomes, tags_of, average_over)
