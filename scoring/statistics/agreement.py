"""Inter-assessor agreement: Krippendorff's alpha, Cohen's kappa and others. NaN is undefined."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from scoring.measures import divide
from scoring.tallies import Mask, Numbers

Name = TypeVar("Name", bound=Hashable)
Integers = NDArray[np.intp]


@dataclass(frozen=True)
class GradeList:
    """Grades as parallel arrays. A matrix of assessors × units would be large and nearly empty."""

    assessors: Integers
    units: Integers
    grades: Numbers
    assessor_count: int
    unit_count: int

    @classmethod
    def of(cls, units: Sequence[Mapping[Name, float]], assessors: Sequence[Name]) -> Self:
        """Build the list from each unit's grades by assessor."""
        number_of = {name: number for number, name in enumerate(assessors)}
        return cls(
            np.fromiter((number_of[name] for unit in units for name in unit), np.intp),
            np.repeat(np.arange(len(units)), [len(unit) for unit in units]),
            np.fromiter((grade for unit in units for grade in unit.values()), float),
            len(assessors),
            len(units),
        )

    def where(self, kept: Mask) -> Self:
        return replace(
            self, assessors=self.assessors[kept], units=self.units[kept], grades=self.grades[kept]
        )

    def shared(self) -> Self:
        """Keep the units with two grades or more. The others say nothing about agreement."""
        return self.where(np.bincount(self.units)[self.units] > 1)

    def beside(self, assessor: int) -> tuple[Self, Numbers]:
        """Return all grades of this assessor's units, and the assessor's own grade for each."""
        own, by_unit = self.assessors == assessor, np.full(self.unit_count, np.nan)
        by_unit[self.units[own]] = self.grades[own]
        beside = by_unit[self.units]
        kept = np.isfinite(beside)
        return self.where(kept), beside[kept]

    def by_assessor(self, amounts: Numbers | Mask | None = None) -> Numbers:
        """Return each assessor's sum of the amounts or, without amounts, their number of grades."""
        return np.bincount(self.assessors, amounts, self.assessor_count).astype(float)


def krippendorff_alpha(grades: GradeList, *, ordinal: bool) -> float:
    """Return 1 − observed / expected disagreement, or NaN if all shared grades are the same."""
    shared = grades.shared()
    values, value_of_grade = np.unique(shared.grades, return_inverse=True)
    if len(values) < 2:
        return math.nan
    counts = np.zeros((shared.unit_count, len(values)))
    np.add.at(counts, (shared.units, value_of_grade), 1)
    counts = counts[counts.any(axis=1)]
    totals = counts.sum(axis=0)

    if ordinal:
        middle_ranks = totals.cumsum() - totals / 2
        distances = np.subtract.outer(middle_ranks, middle_ranks) ** 2
    else:
        distances = 1 - np.eye(len(values))
    observed = (((counts @ distances) * counts).sum(axis=1) / (counts.sum(axis=1) - 1)).sum()
    expected = totals @ distances @ totals / (totals.sum() - 1)
    return float(1 - observed / expected)


def interval_alpha(grades: GradeList) -> float:
    """Return Krippendorff's alpha for interval data. It needs no table of the distinct values."""
    shared = grades.shared()
    if not (len(values := shared.grades) and np.ptp(values)):
        return math.nan
    sizes = np.bincount(shared.units)[shared.units]
    means = np.bincount(shared.units, values)[shared.units] / sizes
    observed = np.mean((values - means) ** 2 * sizes / (sizes - 1))
    return float(1 - observed / values.var(ddof=1))


def pearsons(grades: GradeList, assessor: int) -> tuple[Numbers, Numbers]:
    """Return one assessor's Pearson's r with each assessor, and the units that both graded."""
    others, own = grades.beside(assessor)
    both = others.by_assessor()
    x, y = (
        # Rounded, so that equal fractions have no variance.
        np.round(values - divide(others.by_assessor(values), both)[others.assessors], 10)
        for values in (own, others.grades)
    )
    spread = np.sqrt(others.by_assessor(x * x) * others.by_assessor(y * y))
    return divide(others.by_assessor(x * y), spread), both


def cohen_kappas(grades: GradeList, assessor: int) -> tuple[Numbers, Numbers]:
    """Return one assessor's unweighted kappa with each assessor, and the units that both graded."""
    others, own = grades.beside(assessor)
    both, agreed = others.by_assessor(), others.by_assessor(others.grades == own)
    by_chance = sum(
        others.by_assessor(own == value) * others.by_assessor(others.grades == value)
        for value in np.unique(own)
    )
    return divide(both * agreed - by_chance, both**2 - by_chance), both


def leniency(grades: GradeList) -> Numbers:
    """Return each assessor's mean of their grade minus the others' mean grade of the same unit."""
    shared = grades.shared()
    units, own = shared.units, shared.grades
    others = (np.bincount(units, own)[units] - own) / (np.bincount(units)[units] - 1)
    return divide(shared.by_assessor(own - others), shared.by_assessor())
