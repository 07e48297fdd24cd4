"""Measures: formulas over a run's tallies, and their evaluation. NaN means undefined."""

import math
from collections import UserDict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from scoring.tallies import Numbers, Tallies

Columns = Mapping[str, Numbers]
Formula = Callable[[Columns], Numbers]
Level = Literal["sums", "groups", "rows"]
Values = dict[str, float | None]


@dataclass(frozen=True)
class Measure:
    """A named formula over the columns of a run's tallies.

    The formula must accept arrays with any leading axes, so that resampling is one call. Over
    `sums` it gets each column's total. Over `groups` or `rows` it gets one more axis, the last,
    with an entry for each group or item, and reduces that axis itself.
    """

    name: str
    label: str
    formula: Formula
    higher_is_better: bool = True
    is_count: bool = False
    over: Level = "sums"
    is_directed: bool = True  # False while nobody has said which way is better: it ranks nothing
    is_geometric: bool = False  # a geometric mean: tests compare its logarithm


def evaluate(measures: Iterable[Measure], tallies: Tallies) -> Values:
    """Return each measure over the answered items: unrounded, or `None` if undefined."""
    return evaluate_each(measures, [tallies])[0]


def evaluate_each(measures: Iterable[Measure], parts: Sequence[Tallies]) -> list[Values]:
    """Return `evaluate` of each set of rows. A formula over sums gets them all in one call."""
    answered = [rows if rows.answered.all() else rows.where(rows.answered) for rows in parts]
    names = parts[0].columns
    sums = by_name(names, np.array([rows.values.sum(axis=0) for rows in answered]))

    @cache
    def columns(level: Level) -> list[Columns]:
        return [by_name(names, r.by_group() if level == "groups" else r.values) for r in answered]

    found: list[Values] = [{} for _ in parts]
    for measure in measures:
        if measure.over == "sums":
            numbers = np.broadcast_to(measure.formula(sums), len(parts)).tolist()
        else:
            numbers = [measure.formula(each) for each in columns(measure.over)]
        for values, number in zip(found, numbers, strict=True):
            values[measure.name] = _plain(measure, float(number))
    return found


def evaluate_items(measure: Measure, tallies: Tallies) -> Numbers:
    """Return the measure's value for each item alone."""
    values = tallies.values if measure.over == "sums" else tallies.values[:, np.newaxis, :]
    return np.where(tallies.answered, measure.formula(by_name(tallies.columns, values)), np.nan)


class _Watched(UserDict[str, Numbers]):
    """Dummy columns that record which of them a formula reads."""

    def __init__(self, names: Sequence[str]) -> None:
        super().__init__(dict.fromkeys(names, np.ones((1, 1))))
        self.read: set[str] = set()

    def __getitem__(self, name: str) -> Numbers:
        self.read.add(name)
        return self.data[name].copy()


def columns_read(measures: Iterable[Measure], names: Sequence[str]) -> list[str]:
    """Return those of the named columns that the measures read."""
    watched = _Watched(names)
    with np.errstate(all="ignore"):
        for measure in measures:
            measure.formula(watched)
    return [name for name in names if name in watched.read]


def by_name(names: Sequence[str], values: Numbers) -> Columns:
    return {name: values[..., index] for index, name in enumerate(names)}


def divide(numerator: Numbers, denominator: Numbers) -> Numbers:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(denominator == 0, np.nan, numerator / denominator)


def total(column: str) -> Formula:
    return lambda sums: sums[column]


def ratio(numerator: str, denominator: str) -> Formula:
    return lambda sums: divide(sums[numerator], sums[denominator])


def geometric_mean(logarithms: str, count: str) -> Formula:
    return lambda sums: np.exp(divide(sums[logarithms], sums[count]))


def harmonic_mean(first: Formula, second: Formula) -> Formula:
    def formula(sums: Columns) -> Numbers:
        one, other = first(sums), second(sums)
        return divide(2 * one * other, one + other)

    return formula


def _plain(measure: Measure, value: float) -> float | None:
    if not math.isfinite(value):
        return None
    return round(value) if measure.is_count else value
