from collections import Counter
from itertools import combinations
from random import Random

import pytest

from scoring.pairs import choose_pairs


def distinct(runs, items):
    return {str(item): {run: f"text {run}" for run in range(runs)} for item in range(items)}


def meetings(outputs, pairs):
    return Counter(
        (a, b)
        for item, *keys in pairs
        for a, b in combinations(sorted(outputs[item]), 2)
        if sorted((outputs[item][a], outputs[item][b])) == sorted(keys)
    )


@pytest.mark.parametrize(("runs", "items", "per_item"), [(2, 5, 5), (7, 40, 3), (30, 25, 4)])
def test_each_pair_of_runs_meets_equally_often(runs, items, per_item):
    outputs = distinct(runs, items)
    pairs = choose_pairs(outputs, per_item, seed=1)
    met = meetings(outputs, pairs)
    counts = [met[pair] for pair in combinations(range(runs), 2)]
    of_run = Counter(run for pair in met.elements() for run in pair)
    assert set(Counter(item for item, *_ in pairs).values()) == {min(per_item, len(counts))}
    assert max(counts) - min(counts) <= 1
    assert max(of_run.values()) - min(of_run[run] for run in range(runs)) <= 2
    backwards = {item: dict(reversed(own.items())) for item, own in reversed(outputs.items())}
    assert choose_pairs(backwards, per_item, seed=1) == pairs


def test_a_late_run_meets_each_other_as_often_and_only_it_gets_new_pairs():
    first, outputs = choose_pairs(distinct(5, 50), 2, seed=1), distinct(6, 50)
    more = choose_pairs(outputs, 2, 1, range(5), first)
    assert all("text 5" in pair for pair in more)
    assert set(meetings(outputs, first + more).values()) == {10}

    copied = {item: own | {5: own[0]} for item, own in distinct(5, 50).items()}
    assert {tuple(keys) for _, *keys in choose_pairs(copied, 2, 1, range(5), first)} == {
        ("text 0", "text 0")
    }


def test_an_item_on_which_runs_agree_weighs_no_more_than_another():
    random, outputs = Random(1), distinct(8, 600)
    for item in range(300):
        outputs[str(item)] |= dict.fromkeys(random.sample(range(8), 6), "same")
    pairs = choose_pairs(outputs, 4, seed=1)
    easy = meetings(outputs, [pair for pair in pairs if int(pair[0]) < 300])
    met = meetings(outputs, pairs)
    assert easy.total() / met.total() == pytest.approx(0.5, abs=0.05)
    assert max(met.values()) < 1.15 * min(met.values())
