"""Computes, stores and looks up the confidence intervals and significance tests of a study."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from django.utils.translation import gettext_noop
from numpy.typing import NDArray
from pydantic_core import from_json

from portal.campaigns.columns import as_text
from portal.results.columns import bare_name
from portal.statistics.models import SignificanceResult
from portal.statistics.significance_input import Method, SignificanceInput
from scoring.comparisons import Comparisons
from scoring.measures import Measure
from scoring.ranks import sort_key
from scoring.statistics.bootstrap import Resamples, bootstrap
from scoring.statistics.max_t import max_t
from scoring.statistics.p_values import LEVEL
from scoring.statistics.sample import Sample
from scoring.statistics.strengths import bootstrap_strengths, tukey_strengths
from scoring.statistics.tukey import tukey
from scoring.tallies import Numbers
from tasks.problems import Fault, Refused
from tasks.scheme import Resampled

MOST_TALLIES = 60_000_000  # runs × items × columns; a worker holds them twice, at 8 bytes each

TOO_LARGE = Fault(
    "too-large-to-resample",
    gettext_noop(
        "These runs have {count} tallies in total, and at most {limit} can be resampled. "
        "Choose a part or a subset."
    ),
)


class Interval(NamedTuple):
    low: float
    high: float


class Difference(NamedTuple):
    value: float  # the first run's value minus the second's, whichever way is better
    interval: Interval | None
    p: float

    @property
    def is_significant(self) -> bool:
        return self.p <= LEVEL


class Design(NamedTuple):
    unit: str  # a plural, in the reader's language
    units: int
    trials: int
    seed: int


@dataclass(frozen=True)
class Analysis:
    """A study with its results. Runs are given by id, and measures by name."""

    study: SignificanceInput
    by_measure: Mapping[str, SignificanceResult]  # by the names of the study's `measures`

    def design(self, name: str) -> Design:
        found, named = self.by_measure[name], self.study.resampled(name)
        unit = named if named.by_group == found.by_group else Resampled.items()
        return Design(unit.label, found.units, found.trials, found.seed)

    def interval(self, run: int, name: str) -> Interval | None:
        found = self.by_measure.get(name)
        if found is None or run not in found.positions or not found.intervals:
            return None
        low, high = found.intervals[found.positions[run]]
        return None if low is None else Interval(low, high)

    def difference(self, run: int | None, other: int | None, name: str) -> Difference | None:
        found = self.by_measure.get(name)
        if found is None or run is None or other is None:
            return None
        if not {run, other} <= found.positions.keys():
            return None
        pair, (ps, margins) = (found.positions[run], found.positions[other]), _pairs(found.digest)
        if math.isnan(p := float(ps[pair])):
            return None
        value = self.study.value(run, name) - self.study.value(other, name)
        margin = float(margins[pair]) if margins.size else math.nan
        ends = None if math.isnan(margin) else Interval(value - margin, value + margin)
        return Difference(value, ends, p)

    def is_tested(self, run: int, name: str) -> bool:
        return self.difference(run, run, name) is not None

    def beats(self, runs: Sequence[int], name: str) -> NDArray[np.bool_]:
        """Return whether each run is significantly better than each other. Untested, it is not."""
        found, higher = self.by_measure[name], self.study.measures[name].higher_is_better
        known = [index for index, run in enumerate(runs) if run in found.positions]
        positions = [found.positions[runs[index]] for index in known]
        differs = np.zeros((len(runs), len(runs)), dtype=bool)
        differs[np.ix_(known, known)] = (
            _pairs(found.digest)[0][np.ix_(positions, positions)] <= LEVEL
        )
        keys = np.array([sort_key(self.study.value(run, name), higher) for run in runs])
        differs &= np.less.outer(keys, keys)
        return differs

    def winner_beats_baseline(self, name: str) -> bool | None:
        """Return whether the best official run is significantly better than the best baseline."""
        if name not in self.by_measure:
            return None
        found = self.difference(self.study.winner(name), self.study.baseline(name), name)
        if found is None:
            return None
        is_ahead = (found.value > 0) == self.study.measures[name].higher_is_better
        return found.is_significant and is_ahead


def stored(study: SignificanceInput) -> Analysis | None:
    """Return the stored analysis, or `None` if a measure has no result for exactly this input."""
    results = _stored_results(study)
    return Analysis(study, results) if len(results) == len(study.measures) else None


def stored_so_far(study: SignificanceInput) -> Analysis:
    """Return the analysis of those measures that have a result for exactly this input."""
    has_any = study.results.task.significance_results.exists()  # cheaper than a study's digest
    return Analysis(study, _stored_results(study) if has_any else {})


def computed(study: SignificanceInput) -> Analysis:
    """Compute and store the missing results, and return all. Refuse a study that is too large."""
    known = _stored_results(study)
    missing = [name for name in study.measures if name not in known]
    for result in find(study, missing):
        SignificanceResult.objects.bulk_create([result], ignore_conflicts=True)
    return Analysis(study, _stored_results(study) if missing else known)


def find(study: SignificanceInput, names: Iterable[str]) -> Iterator[SignificanceResult]:
    """Yield an unsaved result per measure. Measures of the same runs and rows share one pass."""
    alike = defaultdict(list)
    for name in names:
        if given := study.results.comparisons(name):
            numbers = _of_strengths(study, given, study.covered(name))
            yield _result(study, name, by_group=False, units=len(given.tags), **numbers)
            continue
        scheme, source = study.results.scheme, study.results.source_of(name)
        rows = source.tallies_key(bare_name(scheme, name)), scheme.subset_of(name)
        alike[rows, tuple(study.covered(name))].append(name)
    for (_, runs), together in alike.items():
        measures = [study.measures[name] for name in together]
        sample = _sample(study, together[0], runs, measures)
        for name, numbers in zip(together, _numbers(study, sample, measures), strict=True):
            yield _result(study, name, by_group=sample.by_group, units=len(sample.units), **numbers)


def _result(study: SignificanceInput, name: str, **fields: Any) -> SignificanceResult:
    return SignificanceResult(
        task=study.results.task,
        digest=study.digest(name),
        seed=study.seed,
        trials=study.trials,
        runs=study.covered(name),
        **fields,
    )


def _sample(
    study: SignificanceInput, name: str, runs: Sequence[int], measures: Sequence[Measure]
) -> Sample:
    first = study.results.tallies(runs[0], name)
    if (count := first.values.size * len(runs)) > MOST_TALLIES:
        raise Refused(TOO_LARGE(count=f"{count:,}", limit=f"{MOST_TALLIES:,}"))
    tallies = [first, *(study.results.tallies(run, name) for run in runs[1:])]
    return Sample.of(tallies, measures, study.resampled(name).by_group)


def _numbers(
    study: SignificanceInput, sample: Sample, measures: Sequence[Measure]
) -> Iterator[dict[str, Any]]:
    if study.method is Method.TUKEY:
        yield from ({"p": _plain(tukey(sample, m, study.trials, study.seed))} for m in measures)
        return
    yield from map(_of_resamples, bootstrap(sample, measures, study.trials, study.seed))


def _of_strengths(
    study: SignificanceInput, given: Comparisons, runs: Sequence[int]
) -> dict[str, Any]:
    if study.method is Method.TUKEY:
        return {"p": _plain(tukey_strengths(given, runs, study.trials, study.seed))}
    return _of_resamples(bootstrap_strengths(given, runs, study.trials, study.seed))


def _of_resamples(resamples: Resamples) -> dict[str, Any]:
    pairs = max_t(resamples)
    return {
        "p": _plain(pairs.p),
        "margins": _plain(pairs.margins),
        "intervals": _plain(resamples.intervals()),
        "undefined": resamples.undefined,
    }


def _plain(numbers: Numbers) -> Any:
    """Return the numbers as lists, with `None` for NaN, which JSON lacks."""
    plain = numbers.astype(object)
    plain[~np.isfinite(numbers)] = None
    return plain.tolist()


def _stored_results(study: SignificanceInput) -> dict[str, SignificanceResult]:
    digests = {name: study.digest(name) for name in study.measures}
    rows = SignificanceResult.objects.filter(digest__in=digests.values()).defer("p", "margins")
    found = {row.digest: row for row in rows}
    return {name: found[digest] for name, digest in digests.items() if digest in found}


@lru_cache(maxsize=8)
def _pairs(digest: str) -> tuple[Numbers, Numbers]:
    """Return a result's p-values and margins. They are cached: they are large and never change."""
    texts = SignificanceResult.objects.filter(digest=digest).values_list(
        as_text("p"), as_text("margins")
    )[0]
    p, margins = (np.array(from_json(text), dtype=float) for text in texts)
    return p, margins
