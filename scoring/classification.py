"""Precision, recall and F from each label's counts, as scikit-learn gives them.

As with its `zero_division=0`, a ratio with nothing below the line is 0.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from scoring.measures import Columns, Formula, divide
from scoring.tallies import Numbers

ITEMS = "items"
COUNTS = ("both", "gold", "run")  # who gives an item the label

Statistic = Callable[[Numbers, Numbers, Numbers], Numbers]

STATISTICS: Mapping[str, Statistic] = {
    "precision": lambda both, gold, run: _share(both, run),
    "recall": lambda both, gold, run: _share(both, gold),
    "f": lambda both, gold, run: _share(2 * both, gold + run),
}
AVERAGES = ("macro", "micro", "weighted")


def count_column(count: str, label: int) -> str:
    """Labels go by their number, so that no label's text can clash with another column."""
    return f"{count}.{label}"


def averaged(average: str, statistic: str, labels: Sequence[int]) -> Formula:
    """Undefined over no items. Over one label, `macro` gives that label's own value."""
    compute = STATISTICS[statistic]

    def formula(sums: Columns) -> Numbers:
        both, gold, run = (_stacked(sums, count, labels) for count in COUNTS)
        if average == "micro":
            value = compute(both.sum(axis=0), gold.sum(axis=0), run.sum(axis=0))
        elif average == "weighted":
            value = _share((compute(both, gold, run) * gold).sum(axis=0), gold.sum(axis=0))
        else:
            value = compute(both, gold, run).mean(axis=0)
        return np.where(sums[ITEMS] > 0, value, np.nan)

    return formula


def hamming_loss(labels: Sequence[int]) -> Formula:
    def formula(sums: Columns) -> Numbers:
        both, gold, run = (_stacked(sums, count, labels).sum(axis=0) for count in COUNTS)
        return divide(gold + run - 2 * both, sums[ITEMS] * len(labels))

    return formula


def mean_of(formulas: Sequence[Formula]) -> Formula:
    return lambda sums: np.mean([formula(sums) for formula in formulas], axis=0)


def _stacked(sums: Columns, count: str, labels: Sequence[int]) -> Numbers:
    return np.stack([sums[count_column(count, label)] for label in labels])


def _share(part: Numbers, whole: Numbers) -> Numbers:
    return np.nan_to_num(divide(part, whole))
