"""Chooses which pairs of outputs are compared. It depends on the seed, not on the input's order."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import combinations

import numpy as np

from scoring.assignment import shuffle_key
from scoring.tallies import Numbers

Outputs = Mapping[str, Mapping[int, str]]  # by item and run, a key that equal outputs share
Pair = tuple[str, str, str]  # an item and two keys; equal ones stand for the runs that agree
Groups = Mapping[str, Sequence[int]]  # one item's runs, by their output's key


def choose_pairs(
    outputs: Outputs,
    per_item: int,
    seed: int,
    earlier_runs: Collection[int] = (),
    earlier_pairs: Collection[Pair] = (),
) -> list[Pair]:
    """Return pairs of outputs, so that each pair of runs is compared about equally often.

    A pair of outputs compares all the runs that gave them. It is as likely to be chosen as any
    other, or shared outputs would weigh more. So an item gets `per_item` pairs if all its outputs
    differ, and fewer if not.

    `earlier_pairs` were chosen for `earlier_runs`. The other runs are then compared as often, with
    pairs that the earlier runs did not offer.
    """
    runs = sorted({run for own in outputs.values() for run in own})
    index = {run: position for position, run in enumerate(runs)}
    earlier, kept = {index[run] for run in earlier_runs if run in index}, defaultdict(list)
    for item, *keys in earlier_pairs:
        kept[item].append(keys)
    random, by_item = np.random.default_rng(seed), dict[str, dict[str, list[int]]]()
    for item in sorted(outputs, key=lambda item: shuffle_key(seed, item)):
        by_item[item] = defaultdict(list)
        for run in random.permutation(sorted(outputs[item])).tolist():
            by_item[item][outputs[item][run]].append(index[run])

    share_so_far = _share_compared(by_item, kept, earlier)
    owed, due, chosen = np.zeros((len(runs), len(runs))), Fraction(1, 2), list[Pair]()
    for item, groups in by_item.items():
        present = [run for group in groups.values() for run in group]
        share = min(Fraction(per_item, math.comb(len(present), 2) or 1), Fraction(1))
        if share_so_far and len(earlier.intersection(present)) > 1:
            share = share_so_far
        owed[np.ix_(present, present)] += float(share)
        for key, other in kept[item]:
            _pay(owed, groups[key], groups[other])
        offered = list(_new_pairs(groups, earlier))
        count, due = divmod(due + share * len(offered), 1)
        chosen += ((item, *keys) for keys in _most_owed(offered, count, groups, owed))
    return chosen


def _share_compared(
    by_item: Mapping[str, Groups], kept: Mapping[str, list[list[str]]], earlier: set[int]
) -> Fraction:
    """Return which share of their possible comparisons the earlier runs have got."""
    compared = possible = 0
    for item, groups in by_item.items():
        sizes = defaultdict(int, {k: len(earlier.intersection(g)) for k, g in groups.items()})
        possible += math.comb(sum(sizes.values()), 2)
        for key, other in kept[item]:
            compared += math.comb(sizes[key], 2) if key == other else sizes[key] * sizes[other]
    return Fraction(compared, possible or 1)


def _new_pairs(groups: Groups, earlier: set[int]) -> Iterator[tuple[str, str]]:
    """Yield the pairs of keys that the earlier runs alone did not offer."""
    known = {key: len(earlier.intersection(runs)) for key, runs in groups.items()}
    yield from ((a, b) for a, b in combinations(groups, 2) if not (known[a] and known[b]))
    yield from ((key, key) for key, runs in groups.items() if len(runs) > 1 and known[key] < 2)


def _most_owed(
    offered: Sequence[tuple[str, str]], count: int, groups: Groups, owed: Numbers
) -> Iterator[tuple[str, str]]:
    """Yield the pairs whose runs have met least. Among those, the runs with fewest comparisons."""
    # The groups are shuffled, so one random pair of runs speaks for each pair of outputs.
    first = np.array([groups[key][0] for key, _other in offered], dtype=int)
    second = np.array([groups[other][-1] for _key, other in offered], dtype=int)
    taken = np.zeros(len(offered))
    for _ in range(count):
        of_run = (owed.sum(axis=1) - owed.diagonal()) / (4 * len(owed))
        best = int(np.argmax(owed[first, second] + of_run[first] + of_run[second] + taken))
        taken[best] = -np.inf
        key, other = offered[best]
        _pay(owed, groups[key], groups[other])
        yield key, other


def _pay(owed: Numbers, runs: Sequence[int], others: Sequence[int]) -> None:
    for run in runs:
        for other in others:
            if runs is not others or run < other:
                owed[run, other] -= 1
                owed[other, run] -= 1
