"""The bootstrap and Tukey's test for Bradley–Terry strengths. Each trial fits them again.

`runs` are those to test. The comparisons with any other run stay in each fit.
"""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from scoring.bradley_terry import strengths
from scoring.comparisons import Comparisons, Indices
from scoring.statistics.bootstrap import Resamples, draws
from scoring.statistics.p_values import p_values
from scoring.statistics.tukey import shuffles
from scoring.tallies import Numbers

_CHUNK = 200_000  # numbers in each array of a fit


def bootstrap_strengths(
    given: Comparisons, runs: Sequence[Hashable], trials: int, seed: int
) -> Resamples:
    """Resample the items, each with all its comparisons. The draws are those of `bootstrap`."""
    from scipy.sparse import csr_array  # slow to import, and only workers need it

    size, items, tested = len(given.runs), len(given.tags), _positions(given, runs)
    cells = np.concatenate([given.first * size + given.second, given.second * size + given.first])
    points = np.concatenate([given.points, 1 - given.points])
    by_item = csr_array((points, (np.tile(given.item, 2), cells)), shape=(items, size**2))
    fitted = [
        strengths((given.weights(drawn) @ by_item).reshape(-1, size, size))
        for drawn in draws(items, trials, seed, max(1, _CHUNK // max(items, size**2)))
    ]
    return Resamples(given.strengths[tested], np.concatenate(fitted).T[tested], items, seed)


def tukey_strengths(
    given: Comparisons, runs: Sequence[Hashable], trials: int, seed: int
) -> Numbers:
    """Return each pair's p, as `tukey` does. A trial shuffles the runs' names within each item."""
    size, items, tested = len(given.runs), len(given.tags), _positions(given, runs)
    weights = given.weights(np.ones(items))[given.item]
    points, names = weights * given.points, np.tile(np.arange(size), (items, 1))

    def wins(shuffle: Indices) -> Numbers:
        names[:, tested] = tested[shuffle]
        first, second = names[given.item, given.first], names[given.item, given.second]
        return replace(given, first=first, second=second).table(points, weights - points)

    tables, spans = map(wins, shuffles(items, len(tested), trials, seed)), []
    while chunk := list(islice(tables, max(1, _CHUNK // size**2))):
        spans.append(np.ptp(strengths(np.array(chunk))[:, tested], axis=1))
    observed = given.strengths[tested]
    ranges = np.nan_to_num(np.concatenate(spans), nan=np.inf)
    return p_values(ranges, abs(observed[:, None] - observed))


def _positions(given: Comparisons, runs: Sequence[Hashable]) -> Indices:
    return np.array([given.runs.index(run) for run in runs], dtype=np.intp)
