"""How far assessors agree.

Grades come as a matrix with a row for each assessor and a column for each unit, and NaN where
the assessor did not grade the unit. A statistic that is undefined is NaN too.
"""

import math
from functools import partial

import numpy as np

from scoring.measures import divide
from scoring.tallies import Mask, Numbers


def shared_units(grades: Numbers) -> Mask:
    """The units with two grades or more. The others say nothing about agreement."""
    return np.asarray(np.isfinite(grades).sum(axis=0) > 1)


def krippendorff_alpha(grades: Numbers, *, ordinal: bool) -> float:
    """1 − observed / expected disagreement. Undefined unless shared units hold two values."""
    shared = shared_units(grades)
    given = np.isfinite(grades) & shared
    values, value_of_grade = np.unique(grades[given], return_inverse=True)
    if len(values) < 2:
        return math.nan
    counts = np.zeros((grades.shape[1], len(values)))
    np.add.at(counts, (given.nonzero()[1], value_of_grade), 1)
    counts = counts[shared]
    totals = counts.sum(axis=0)

    if ordinal:
        middle_ranks = totals.cumsum() - totals / 2
        distances = np.subtract.outer(middle_ranks, middle_ranks) ** 2
    else:
        distances = 1 - np.eye(len(values))
    observed = (((counts @ distances) * counts).sum(axis=1) / (counts.sum(axis=1) - 1)).sum()
    expected = totals @ distances @ totals / (totals.sum() - 1)
    return float(1 - observed / expected)


def cohen_kappas(own: Numbers, grades: Numbers) -> Numbers:
    """One assessor's with each of the others: unweighted, over the units that both graded.

    It is undefined if both always gave one grade.
    """
    graded = np.isfinite(own)
    own, grades = own[graded], grades[:, graded]
    given = np.isfinite(grades)
    both, agreed = given.sum(axis=1), (grades == own).sum(axis=1)
    by_chance = sum(
        given[:, own == value].sum(axis=1) * (grades == value).sum(axis=1)
        for value in np.unique(own)
    )
    return divide(both * agreed - by_chance, both**2 - by_chance)


def leniency(grades: Numbers) -> Numbers:
    """For each assessor, the mean of their grade less the others' mean grade of the same unit."""
    assessors, units = (np.isfinite(grades) & shared_units(grades)).nonzero()
    own = grades[assessors, units]
    others = (np.bincount(units, own)[units] - own) / (np.bincount(units)[units] - 1)
    summed = partial(np.bincount, assessors, minlength=len(grades))
    return divide(summed(own - others).astype(float), summed().astype(float))
