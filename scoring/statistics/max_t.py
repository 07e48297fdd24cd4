"""The paired max-t bootstrap test of all pairs of runs, each with its own standard error."""

import math
from dataclasses import dataclass, replace

import numpy as np

from scoring.measures import divide
from scoring.statistics.bootstrap import Resamples
from scoring.statistics.p_values import LEVEL, SAME, p_values
from scoring.tallies import Numbers

MANY_UNITS = 1000  # from here on, a standard error is treated as exact


@dataclass(frozen=True, eq=False)
class PairTests:
    """The two-sided test of each pair, as symmetric matrices over the runs. NaN is no answer."""

    p: Numbers  # adjusted for all the pairs
    margins: Numbers  # each difference, plus or minus its margin: all hold together at 95%


def max_t(resamples: Resamples) -> PairTests:
    """Test each pair. Geometric means are compared by their ratio, and have no margins."""
    if not resamples.is_geometric:
        return _test_differences(resamples)
    # Their errors grow with their values, which would hide even a tenfold difference.
    logs = replace(resamples, observed=np.log(resamples.observed), values=np.log(resamples.values))
    p = _test_differences(logs).p
    return PairTests(p, np.full(p.shape, np.nan))


def _test_differences(resamples: Resamples) -> PairTests:
    observed = np.where(resamples.usable, resamples.observed, np.nan)
    gaps: Numbers = abs(observed[:, None] - observed)
    if not resamples.usable.any():
        return PairTests(gaps, gaps)
    noise = SAME * float(np.nanmax(abs(observed)))
    # The runs are sorted, so that their given order does not change the result.
    order = np.lexsort((resamples.values.sum(axis=1), observed))
    errors = np.empty(gaps.shape)
    deviations = (resamples.values - observed[:, None])[order]
    errors[np.ix_(order, order)], largest = _errors_and_maxima(deviations, resamples, noise)
    largest.sort()

    p = p_values(largest, divide(gaps, errors))
    # The value that a statistic must pass for its p to be at most the level.
    allowed = math.floor(LEVEL * (len(largest) + 1))
    margins = errors * (largest[-allowed] if allowed else np.nan)

    # A difference that is the same in every trial has no standard error. If it is not zero, all
    # units favour one run, and it gets a sign test's p with Bonferroni's correction.
    p[gaps <= noise] = 1
    constant = (errors == 0) & (gaps > noise)
    pairs = math.comb(int(resamples.usable.sum()), 2)
    p[constant] = np.clip(pairs * 0.5 ** (resamples.units - 1), 1 / (len(largest) + 1), 1)
    margins[constant] = np.nan
    return PairTests(p, margins)


def _errors_and_maxima(
    deviations: Numbers, resamples: Resamples, noise: float
) -> tuple[Numbers, Numbers]:
    """Return each pair's standard error, and each trial's largest deviation in standard errors."""
    runs, trials = deviations.shape
    errors, largest = np.zeros((runs, runs)), np.zeros(trials)
    generator = np.random.default_rng([resamples.seed, 1])
    for run in range(runs):
        apart = deviations[run:] - deviations[run]
        undefined = np.isnan(apart)
        apart[undefined] = 0
        count = (trials - undefined.sum(axis=1)).astype(float)
        mean, square = divide(apart.sum(axis=1), count), divide(np.vecdot(apart, apart), count)
        error = np.sqrt(np.maximum(square - mean**2, 0))
        error[error <= noise] = 0
        errors[run, run:] = errors[run:, run] = error
        apart /= np.where(error > 0, error, np.inf)[:, None]
        if (units := resamples.units) < MANY_UNITS:
            # An error from few units is itself uncertain, so it is varied as in Student's t.
            # A fixed one gives far too many false positives, as with 20 runs on 14 topics.
            apart /= np.sqrt(generator.chisquare(units - 1, apart.shape) / units)
        largest = np.maximum(largest, abs(apart).max(axis=0))
    return errors, largest
