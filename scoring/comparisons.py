"""Comparisons of two runs on one item. A strength needs those of all runs, so it has no tallies."""

import hashlib
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from scoring.bradley_terry import strengths
from scoring.tallies import Mask, Numbers

Indices = NDArray[np.intp]


class Outcome(NamedTuple):
    item: str
    run: Hashable
    other_run: Hashable
    points: float  # of `run`: 1 for a win, 0.5 for a tie and 0 for a loss


@dataclass(frozen=True, eq=False)
class Comparisons:
    runs: Sequence[Any]
    tags: Sequence[Mapping[str, str]]  # of each item
    balanced_over: str  # a tag whose values all get the same weight, if not empty
    # An entry for each comparison.
    item: Indices
    first: Indices
    second: Indices
    points: Numbers  # of the first run

    @classmethod
    def of(
        cls,
        outcomes: Iterable[Outcome],
        tags: Mapping[str, Mapping[str, str]],
        balanced_over: str = "",
    ) -> Self:
        """Build them in an order that does not depend on that of the outcomes."""
        rows = sorted(outcomes)
        named: set[Any] = {run for row in rows for run in (row.run, row.other_run)}
        runs = {run: index for index, run in enumerate(sorted(named))}
        items = {item: index for index, item in enumerate(sorted({row.item for row in rows}))}
        indices = [(items[row.item], runs[row.run], runs[row.other_run]) for row in rows]
        item, first, second = np.array(indices, dtype=np.intp).reshape(-1, 3).T
        points = np.array([row.points for row in rows], dtype=float)
        return cls([*runs], [tags[i] for i in items], balanced_over, item, first, second, points)

    def __len__(self) -> int:
        return len(self.item)

    def tagged(self, tag: str, value: str) -> Self:
        """Return the comparisons on the items that have this value, with only their runs."""
        kept: Mask = np.array([tags.get(tag) == value for tags in self.tags], dtype=bool)
        rows = kept[self.item]
        runs, sides = np.unique([self.first[rows], self.second[rows]], return_inverse=True)
        first, second = sides.reshape(2, -1)
        return replace(
            self,
            runs=[self.runs[index] for index in runs],
            tags=[self.tags[index] for index in np.flatnonzero(kept).tolist()],
            item=(np.cumsum(kept) - 1)[self.item[rows]],
            first=first,
            second=second,
            points=self.points[rows],
        )

    def weights(self, drawn: Numbers) -> Numbers:
        """Return the weight of each item's comparisons, given how often each item is drawn."""
        if not self.balanced_over:
            return drawn
        values = [tags[self.balanced_over] for tags in self.tags]
        names, value_of_item = np.unique(values, return_inverse=True)
        totals = (drawn * np.bincount(self.item)) @ np.eye(len(names))[value_of_item]
        usual = totals.sum(axis=-1, keepdims=True) / (totals > 0).sum(axis=-1, keepdims=True)
        weights: Numbers = drawn * (usual / np.maximum(totals, 1))[..., value_of_item]
        return weights

    def table(self, of_first: Numbers, of_second: Numbers) -> Numbers:
        """Return the sums for each run against each other, given a number for each side."""
        size = len(self.runs)
        ahead = np.bincount(self.first * size + self.second, of_first, size**2)
        behind = np.bincount(self.second * size + self.first, of_second, size**2)
        return (ahead + behind).reshape(size, size).astype(float)

    @cached_property
    def wins(self) -> Numbers:
        """How often each run beat each other. A tie is half a win for each."""
        weights = self.weights(np.ones(len(self.tags)))[self.item]
        return self.table(weights * self.points, weights * (1 - self.points))

    @cached_property
    def strengths(self) -> Numbers:
        return strengths(self.wins)

    @cached_property
    def digest(self) -> str:
        balanced = [tags[self.balanced_over] for tags in self.tags] if self.balanced_over else []
        numbers = np.array([self.item, self.first, self.second, self.points])
        return hashlib.sha256(repr([self.runs, balanced]).encode() + numbers.tobytes()).hexdigest()
