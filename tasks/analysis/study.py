"""A human score and the automatic measures of the same runs on the same items."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from scoring.correlation import Scores, on_common_items
from scoring.measures import Measure, by_name
from scoring.tallies import Tallies

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Series:
    name: str
    label: str
    scores: Scores
    higher_is_better: bool = True

    @classmethod
    def of_tallies(
        cls, measures: Sequence[Measure], runs: Sequence[Tallies], items: Sequence[str]
    ) -> list[Self]:
        """Each measure on these items, from one set of tallies for each run."""

        columns = runs[0].columns if runs else []
        # Each column lies together in memory, since a formula reads a few of many.
        values = np.moveaxis(np.zeros((len(columns), len(runs), len(items))), 0, -1)
        known = np.zeros((len(runs), len(items)), dtype=bool)
        for index, tallies in enumerate(runs):
            row_of = {item: row for row, item in enumerate(tallies.items)}
            rows = np.array([row_of.get(item, -1) for item in items], dtype=int)
            found = rows >= 0
            values[index, found] = tallies.values[rows[found]]
            known[index, found] = tallies.answered[rows[found]]
        named = by_name(columns, values)
        return [
            cls(m.name, m.label, Scores(m.formula, named, known), m.higher_is_better)
            for m in measures
        ]


@dataclass(frozen=True)
class Study:
    runs: Sequence[str]
    items: Sequence[str]
    human: Series
    measures: Sequence[Series]

    def by_run(self, measure: Series) -> "pd.DataFrame":
        """Each run's `human` and `measure` score, over the `items` on which it has both."""
        import pandas as pd

        human, measured = on_common_items(self.human.scores, measure.scores)
        columns = {
            "human": human.of_runs(),
            "measure": measured.of_runs(),
            "items": human.known.sum(axis=1),
        }
        return pd.DataFrame(columns, index=pd.Index(self.runs, name="run")).dropna()

    def by_output(self, measure: Series) -> "pd.DataFrame":
        """Each run's output for each item, those on which the two scores disagree most first.

        The scores have different scales, so each becomes a percentile among all the outputs. The
        `gap` is positive where the measure thinks better of an output than people do.
        """
        import pandas as pd

        sides = {"human": self.human, "measure": measure}
        frame = pd.DataFrame(
            {side: series.scores.of_items().ravel() for side, series in sides.items()},
            index=pd.MultiIndex.from_product([self.runs, self.items], names=["run", "item"]),
        ).dropna()
        for side, series in sides.items():
            ranks = frame[side].rank(ascending=series.higher_is_better)
            frame[f"{side}_percentile"] = 100 * (ranks - 0.5) / len(frame)
        frame["gap"] = frame["measure_percentile"] - frame["human_percentile"]
        return frame.sort_values("gap", key=abs, ascending=False, kind="stable").reset_index()
