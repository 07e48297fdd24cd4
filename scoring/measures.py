"""A measure is a function of a run's tallies. NaN means undefined."""

import math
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
    """A formula must work on arrays with any leading axes, so that resampling is one call.

    Over `sums` it gets each column's total. Over `groups` or `rows` it gets one more axis, the
    last, with an entry for each group or item, and reduces that axis itself.
    """

    name: str
    label: str
    formula: Formula
    higher_is_better: bool = True
    is_count: bool = False
    over: Level = "sums"


def evaluate(measures: Iterable[Measure], tallies: Tallies) -> Values:
    """Each measure over the answered items, unrounded, and `None` where it is undefined."""
    answered = tallies if tallies.answered.all() else tallies.where(tallies.answered)

    @cache
    def columns(level: Level) -> Columns:
        if level == "sums":
            return by_name(tallies.columns, answered.values.sum(axis=0))
        return by_name(
            tallies.columns, answered.by_group() if level == "groups" else answered.values
        )

    return {measure.name: _plain(measure, columns(measure.over)) for measure in measures}


def evaluate_items(measure: Measure, tallies: Tallies) -> Numbers:
    """The measure of each item on its own."""
    values = tallies.values if measure.over == "sums" else tallies.values[:, np.newaxis, :]
    return np.where(tallies.answered, measure.formula(by_name(tallies.columns, values)), np.nan)


def by_name(names: Sequence[str], values: Numbers) -> Columns:
    return {name: values[..., index] for index, name in enumerate(names)}


def divide(numerator: Numbers, denominator: Numbers) -> Numbers:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(denominator == 0, np.nan, numerator / denominator)


def total(column: str) -> Formula:
    return lambda sums: sums[column]


def ratio(numerator: str, denominator: str) -> Formula:
    return lambda sums: divide(sums[numerator], sums[denominator])


def harmonic_mean(first: Formula, second: Formula) -> Formula:
    def formula(sums: Columns) -> Numbers:
        one, other = first(sums), second(sums)
        return divide(2 * one * other, one + other)

    return formula


def _plain(measure: Measure, columns: Columns) -> float | None:
    value = float(measure.formula(columns))
    if not math.isfinite(value):
        return None
    return round(value) if measure.is_count else value
