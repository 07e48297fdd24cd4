import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import euclidean, jensenshannon
from scipy.stats import wasserstein_distance

from scoring.distributions import jsd, nmd, normalize, rnss, rsnod

distributions = st.lists(st.integers(0, 19), min_size=5, max_size=5).filter(any).map(normalize)


def test_worked_examples():
    run, gold = normalize([0.5, 0.5, 0, 0, 0]), normalize([0, 10, 9, 0, 0])
    assert (nmd(run, gold), rsnod(run, gold)) == pytest.approx((0.243421052632, 0.344500722673))
    run, gold = normalize([2, 1, 1]), normalize([19, 0, 0])
    assert (jsd(run, gold), rnss(run, gold)) == pytest.approx((0.311278124459, 0.433012701892))


@given(distributions, distributions)
def test_agrees_with_scipy(run, gold):
    assert jsd(run, gold) == pytest.approx(jensenshannon(run, gold, base=2) ** 2, abs=1e-12)
    assert rnss(run, gold) == pytest.approx(euclidean(run, gold) / 2**0.5)
    assert nmd(run, gold) == pytest.approx(wasserstein_distance(range(5), range(5), run, gold) / 4)


@pytest.mark.parametrize("distance", [jsd, rnss, nmd, rsnod])
@given(distributions, distributions)
def test_is_symmetric_and_runs_from_0_to_1(distance, run, gold):
    assert distance(run, run) == 0
    assert distance(run, gold) == pytest.approx(distance(gold, run))
    assert distance(run, gold) <= distance([1, 0, 0, 0, 0], [0, 0, 0, 0, 1]) == 1


def test_rsnod_counts_the_tiniest_weight_as_a_bin_in_use():
    # Seen from bins 0, 1 and 4, the errors weigh 1, 1 and 7.
    gold = [0, 1, 0, 0, 0]
    assert rsnod([1, 0, 0, 0, 0], gold) == pytest.approx((1 / 4) ** 0.5)
    assert rsnod([1, 0, 0, 0, 1e-12], gold) == pytest.approx(((4 + 1) / 2 / 4) ** 0.5)


def test_jsd_survives_the_smallest_float():
    assert jsd([1, 5e-324], [1, 0]) == pytest.approx(0)
