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


def other_column(question: int) -> str:
    """Counts the answers with a label that the gold never has, which has no columns of its own."""
    return f"other.{question}"


def averaged(
    average: str, statistic: str, labels: Sequence[int], others: Sequence[str] = ()
) -> Formula:
    """Undefined over no items. Over one label, `macro` gives that label's own value.

    The columns in `others` hold further wrong answers, which count against `micro`.
    """
    compute = STATISTICS[statistic]

    def formula(sums: Columns) -> Numbers:
        both, gold, run = (_stacked(sums, count, labels) for count in COUNTS)
        if average == "micro":
            given = run.sum(axis=0) + sum(sums[column] for column in others)
            value = compute(both.sum(axis=0), gold.sum(axis=0), given)
        elif average == "weighted":
            value = _share((compute(both, gold, run) * gold).sum(axis=0), gold.sum(axis=0))
        else:
            value = compute(both, gold, run).mean(axis=0)
        return np.where(sums[ITEMS] > 0, value, np.nan)

    return formula


def hamming_loss(labels: Sequence[int], decisions: int, others: Sequence[str] = ()) -> Formula:
    """`decisions` is the number of labels that a run may give an item."""

    def formula(sums: Columns) -> Numbers:
        both, gold, run = (_stacked(sums, count, labels).sum(axis=0) for count in COUNTS)
        wrong = gold + run - 2 * both + sum(sums[column] for column in others)
        return divide(wrong, sums[ITEMS] * decisions)

    return formula


def undefined(sums: Columns) -> Numbers:
    return np.full(np.shape(sums[ITEMS]), np.nan)


def mean_of(formulas: Sequence[Formula]) -> Formula:
    return lambda sums: np.mean([formula(sums) for formula in formulas], axis=0)


def _stacked(sums: Columns, count: str, labels: Sequence[int]) -> Numbers:
    return np.stack([sums[count_column(count, label)] for label in labels])


def _share(part: Numbers, whole: Numbers) -> Numbers:
    return np.nan_to_num(divide(part, whole))
