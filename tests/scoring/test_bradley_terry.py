import choix
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.bradley_terry import strengths
from scoring.comparisons import Comparisons, Outcome
from scoring.statistics.bootstrap import draws
from scoring.statistics.strengths import bootstrap_strengths, tukey_strengths
from scoring.statistics.tukey import shuffles


def by_choix(size, games):
    """choix knows no ties, so a win is entered twice, and a tie once for each run."""
    halves = [((a, b) if points > half else (b, a)) for a, b, points in games for half in (0, 0.5)]
    return choix.ilsr_pairwise(size, halves, tol=1e-12, max_iter=10_000)


def comparisons(by_item, tags=None, over=""):
    rows = [Outcome(str(i), *game) for i, games in enumerate(by_item) for game in games]
    return Comparisons.of(rows, {str(i): {"d": t} for i, t in enumerate(tags or by_item)}, over)


@st.composite
def tournaments(draw):
    size = draw(st.integers(2, 8))
    game = st.tuples(st.permutations(range(size)), st.sampled_from([0, 0.5, 1]), st.integers(1, 40))
    games = [(a, b, p) for (a, b, *_), p, n in draw(st.lists(game, max_size=20)) for _ in range(n)]
    ring = draw(st.permutations(range(size)))  # so that the estimate exists
    return size, games + [(ring[i - 1], ring[i], 1) for i in range(size)]


@given(tournaments())
def test_strengths_are_those_of_choix(tournament):
    size, games = tournament
    assert comparisons([games]).strengths == pytest.approx(by_choix(size, games), abs=1e-7)


def test_a_run_that_won_everything_gets_one_tie_spread_over_its_wins():
    wins = np.array([[0, 30, 10], [0, 0, 20], [0, 1, 0.0]])
    with_tie = wins + np.array([[0, 3, 1], [3, 0, 0], [1, 0, 0]]) / 8
    found = strengths(wins)
    assert found == pytest.approx(choix.ilsr_pairwise_dense(with_tie, tol=1e-12, max_iter=10_000))
    assert found[0] > found[1] > found[2]


def test_a_strict_order_of_many_runs_is_kept():
    found = strengths(np.triu(np.full((30, 30), 500.0), 1))
    assert (np.diff(found) < 0).all()
    assert found == pytest.approx(-found[::-1], abs=1e-6)


def test_only_a_group_that_is_larger_than_any_other_has_strengths():
    games = [(0, 1, 1), (1, 2, 0.5), (2, 0, 1)]
    found = comparisons([[*games, (3, 4, 0.5)]]).strengths
    assert found == pytest.approx([*by_choix(3, games), np.nan, np.nan], nan_ok=True)
    assert np.isnan(comparisons([[(0, 1, 0.5), (2, 3, 0.5)]]).strengths).all()


@pytest.mark.parametrize("over", ["", "d"])
def test_each_trial_is_a_fit_to_the_drawn_items(over):
    random, tags = np.random.default_rng(3), "aaaaaaaabbbb"
    pairs = [(0, 1), (1, 2), (2, 3), (3, 0)]
    by_item = [[(*pair, random.choice([0, 0.5, 0.5, 1])) for pair in pairs] for _ in tags]
    found = bootstrap_strengths(comparisons(by_item, tags, over), [3, 1], 5, seed=1)
    order = sorted(range(12), key=str)
    for counts, values in zip(next(draws(12, 5, 1, 5)).astype(int), found.values.T, strict=True):
        drawn = np.repeat(order, counts)
        # Each value of the tag weighs the same if its items are repeated as often as the others.
        times = [sum(tags[j] != tags[i] for j in drawn) if over else 1 for i in drawn]
        games = [game for i, n in zip(drawn, times, strict=True) for game in by_item[i] * n]
        assert values == pytest.approx(by_choix(4, games)[[3, 1]], abs=1e-7)


def test_tukeys_test_fits_again_with_the_names_shuffled_in_each_item():
    ties = [(0, 1, 0.5), (1, 2, 0.5), (0, 2, 0.5)]
    by_item = [[(0, 1, 1), (0, 2, 1), *ties], [(0, 2, 1), (1, 2, 1)], [(0, 2, 1), (0, 1, 0.5)]]

    def fitted(names):
        pairs = zip(names, by_item, strict=True)
        return by_choix(3, [(n[a], n[b], points) for n, games in pairs for a, b, points in games])

    gap = np.ptp(fitted([range(3)] * 3))
    reaching = sum(np.ptp(fitted(names)) > gap - 1e-8 for names in shuffles(3, 3, 59, seed=1))
    assert 0 < reaching < 59
    assert tukey_strengths(comparisons(by_item), [0, 1, 2], 59, seed=1)[0, 2] == (reaching + 1) / 60
