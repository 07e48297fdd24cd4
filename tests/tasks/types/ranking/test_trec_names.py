"""trec_eval's own names, and the statistics of its geometric means."""

import numpy as np
import pytest
from scipy import stats

from scoring.statistics.bootstrap import bootstrap
from scoring.statistics.max_t import max_t
from scoring.statistics.sample import Sample
from scoring.statistics.tukey import tukey
from tasks.problems import Refused
from tasks.reading.files import File
from tasks.types.ranking.task import Ranking
from tests.needs import SHARED

# From trec_eval's test/out.test.a: what it prints for its own test files.
PRINTED = {
    "gm_map": 0.1051,
    "gm_bpref": 0.0083,
    "Rprec_mult_1.20": 0.1921,
    "relative_P_20": 0.3833,
    "num_nonrel_judged_ret": 607,
    "utility": -412.6667,
    "binG": 0.1393,
    "G": 0.1393,
    "ndcg_rel": 0.3682,
    "Rndcg": 0.3232,
}
# The same by the loop of version 10's m_11pt_avg.c, which rounds recall to the nearest document.
# Version 9 rounds it up, and prints 0.1958 or 0.1947, depending on the platform.
EXPECTED = PRINTED | {"11pt_avg": 0.1962}


def tallied(task, qrels, run):
    gold = task.read_gold([File("qrels", qrels)])
    return task.tally(task.check([File("run", run)], task.sheet_of(gold)).answers, gold)


@pytest.mark.usefixtures("shared_data")
def test_measures_that_ir_measures_lacks_equal_trec_eval():
    task, folder = Ranking({"measures": " ".join(EXPECTED)}), SHARED / "data" / "ranking"
    files = ((folder / name).read_bytes() for name in ("qrels.txt", "runs/STANDARD-01.txt"))
    found = task.scheme({}).scores(tallied(task, *files)).measures
    assert found == pytest.approx(EXPECTED, abs=6e-5)


def test_a_missing_topic_counts_as_the_least_value_in_a_geometric_mean():
    task = Ranking({"measures": "gm_map"})
    tallies = tallied(task, b"1 0 a 1\n2 0 a 1", b"1 Q0 b 1 2 t\n1 Q0 a 2 1 t")
    assert task.scheme({}).scores(tallies).measures == pytest.approx({"gm_map": 5e-6**0.5})


@pytest.mark.parametrize(
    "name", ["ndcg_cut", "P_0", "P_1.5", "map_5", "iprec_at_recall_2", "Rprec_mult_0", "all_trec"]
)
def test_a_name_that_is_not_one_measure_is_refused(name):
    with pytest.raises(Refused) as refusal:
        Ranking({"measures": name})
    assert [problem.code for problem in refusal.value.problems] == ["unknown-measure"]


def test_a_geometric_mean_is_tested_as_a_paired_t_test_of_logarithms_is():
    generator, topics = np.random.default_rng(3), 40
    logs = generator.normal([[-3], [-3.6]], 1.5, (2, topics))
    rows = np.stack([logs.T, np.ones((topics, 2))], axis=-1)
    sample = Sample(["gm_map", "topics"], rows, np.arange(topics), by_group=False)
    (measure,) = Ranking({"measures": "gm_map"}).scheme({}).measures
    (resamples,) = bootstrap(sample, [measure], 4000, seed=1)

    expected = stats.ttest_rel(*logs).pvalue
    assert max_t(resamples).p[0, 1] == pytest.approx(expected, abs=0.015)
    assert tukey(sample, measure, 4000, seed=1)[0, 1] == pytest.approx(expected, abs=0.015)
    ends = [np.exp(stats.ttest_1samp(run, 0).confidence_interval()) for run in logs]
    assert resamples.intervals() == pytest.approx(np.array(ends), rel=0.06)


def test_the_best_runs_do_not_hide_a_tenfold_difference_between_poor_ones():
    logs = np.random.default_rng(3).normal([[-1], [-1], [-6], [-8.3]], 1.5, (4, 40))
    rows = np.stack([logs.T, np.ones((40, 4))], axis=-1)
    sample = Sample(["gm_map", "topics"], rows, np.arange(40), by_group=False)
    (measure,) = Ranking({"measures": "gm_map"}).scheme({}).measures
    assert tukey(sample, measure, 500, seed=1)[2, 3] < 0.05
