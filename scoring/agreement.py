"""How far assessors agree.

Grades come as a matrix with a row for each assessor and a column for each unit, and NaN where
the assessor did not grade the unit. A statistic that is undefined is NaN too.
"""

import math

import numpy as np

from scoring.measures import divide
from scoring.tallies import Mask, Numbers


def shared_units(grades: Numbers) -> Mask:
    """The units with two grades or more. The others say nothing about agreement."""
    return np.asarray(np.isfinite(grades).sum(axis=0) > 1)


def krippendorff_alpha(grades: Numbers, *, ordinal: bool) -> float:
    """1 − observed / expected disagreement. Undefined unless shared units hold two values."""
    grades = grades[:, shared_units(grades)]
    given = np.isfinite(grades)
    values, value_of_grade = np.unique(grades[given], return_inverse=True)
    if len(values) < 2:
        return math.nan
    counts = np.zeros((grades.shape[1], len(values)))
    np.add.at(counts, (given.nonzero()[1], value_of_grade), 1)
    totals = counts.sum(axis=0)

    if ordinal:
        middle_ranks = totals.cumsum() - totals / 2
        distances = np.subtract.outer(middle_ranks, middle_ranks) ** 2
    else:
        distances = 1 - np.eye(len(values))
    observed = (((counts @ distances) * counts).sum(axis=1) / (counts.sum(axis=1) - 1)).sum()
    expected = totals @ distances @ totals / (totals.sum() - 1)
    return float(1 - observed / expected)


def cohen_kappa(first: Numbers, second: Numbers) -> float:
    """Unweighted, over the units that both graded. Undefined if both always gave one grade."""
    both = np.isfinite(first) & np.isfinite(second)
    values, codes = np.unique([first[both], second[both]], return_inverse=True)
    if len(values) < 2:
        return math.nan
    ours, theirs = (np.bincount(row, minlength=len(values)) / both.sum() for row in codes)
    observed, by_chance = (codes[0] == codes[1]).mean(), ours @ theirs
    return float((observed - by_chance) / (1 - by_chance))


def leniency(grades: Numbers) -> Numbers:
    """For each assessor, the mean of their grade less the others' mean grade of the same unit."""
    grades = grades[:, shared_units(grades)]
    given = np.isfinite(grades)
    others = (np.nansum(grades, axis=0) - grades) / (given.sum(axis=0) - 1)
    return divide(np.nansum(grades - others, axis=1), given.sum(axis=1))
