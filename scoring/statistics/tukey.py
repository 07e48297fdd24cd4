"""The randomised Tukey HSD test, for any measure."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from scoring.measures import Measure
from scoring.statistics.p_values import SAME, p_values
from scoring.statistics.sample import Indices, Sample
from scoring.tallies import Numbers


def tukey(sample: Sample, measure: Measure, trials: int, seed: int) -> Numbers:
    """Return each pair's p: how often the range of the shuffled runs reaches its difference.

    A trial in which some value is undefined counts as reaching every difference. Geometric means
    are compared by their ratio.
    """
    if measure.is_geometric:
        mean = measure.formula
        measure = replace(measure, formula=lambda columns: np.log(mean(columns)))
    observed = sample.observed(measure)
    units, runs, _ = sample.units.shape
    spans = ranges(sample, measure, shuffles(units, runs, trials, seed))
    slack = SAME * float(np.nan_to_num(abs(observed)).max())
    return p_values(np.nan_to_num(spans, nan=np.inf), abs(observed[:, None] - observed), slack)


def ranges(sample: Sample, measure: Measure, orders: Iterable[Indices]) -> Numbers:
    """Return the runs' range per shuffle, which says whose tallies each run gets in each unit."""
    if measure.over == "sums":
        return np.array([np.ptp(sample.apply(measure, s)) for s in _sums(sample.units, orders)])
    each_row = np.arange(len(sample.rows))[:, None]
    shuffled = (sample.rows[each_row, shuffle[sample.unit_of_row]] for shuffle in orders)
    return np.array([np.ptp(sample.of_rows(measure, s, sample.group_of_row)) for s in shuffled])


def shuffles(units: int, runs: int, trials: int, seed: int) -> Iterator[Indices]:
    """Yield a permutation of the runs for each unit, for each trial.

    Sorting random keys whose low bits name the run is three times as fast as `permuted`. Ties are
    too rare to matter, and with hundreds of runs the keys get more bits.
    """
    generator = np.random.default_rng(seed)
    kind: np.dtype[Any] = np.dtype(np.uint32 if runs <= 256 else np.uint64)
    low_bits = kind.type(2 ** (runs - 1).bit_length() - 1)
    for _ in range(trials):
        keys = generator.integers(np.iinfo(kind).max, size=(units, runs), dtype=kind, endpoint=True)
        keys = keys & ~low_bits | np.arange(runs, dtype=kind)
        keys.sort(axis=1)
        yield (keys & low_bits).astype(np.intp)


def _sums(values: Numbers, orders: Iterable[Indices]) -> Iterator[Numbers]:
    """Yield the column sums per shuffle. Only the columns in which runs differ are moved."""
    units, runs, _ = values.shape
    moving = (values != values[:, :1]).any(axis=(0, 1))
    flat = np.ascontiguousarray(values[:, :, moving]).reshape(units * runs, -1)
    first_of_unit, ones = np.arange(units)[:, None] * runs, np.ones(units)
    unmoved = values.sum(axis=0)
    for shuffle in orders:
        taken = flat.take((shuffle + first_of_unit).ravel(), axis=0).reshape(units, -1)
        sums = unmoved.copy()
        sums[:, moving] = (ones @ taken).reshape(runs, -1)
        yield sums
