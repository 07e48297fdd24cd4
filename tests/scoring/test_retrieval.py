"""Each measure against its definition in trec_eval 10, written out here with no library."""

import math
import random
import shutil

import pytest
import pytrec_eval

from scoring import retrieval
from scoring.trec_names import split_measures
from tests.needs import lacking

# Ties, values that are equal only in single precision, and values outside its range.
SCORES = [0.0, -0.0, 1.0, 1 + 1e-12, 1 - 1e-12, -2.5, 1e-60, 2e-60, 1e60, 2e60]
DOCUMENTS = ["a", "B", "b", "d10", "d9", "é", "文", "z"]


def made_up(seed):
    draw = random.Random(seed)

    def some(values):
        return {d: draw.choice(values) for d in draw.sample(DOCUMENTS, draw.randint(1, 8))}

    qrels = {f"t{n}": some([-1, 0, 0, 1, 1, 2, 3]) for n in range(60)}
    return qrels, {f"t{n}": some(SCORES) for n in range(65) if draw.random() < 0.85}


def grades_by_rank(grades, scores):
    """A document that the qrels lack has the grade None."""
    by_id = sorted(scores, key=str.encode, reverse=True)
    return [grades.get(document) for document in sorted(by_id, key=lambda d: -scores[d])]


def ratio(part, whole):
    return part / whole if whole else 0


def dcg(gains):
    return sum(max(gain or 0, 0) / math.log2(rank + 1) for rank, gain in enumerate(gains, 1))


def defined(ranked, grades, rel=1):
    """Formulas of the cut-off k."""
    hits = [grade is not None and grade >= rel for grade in ranked]
    relevant = sum(grade >= rel for grade in grades)
    precisions = [sum(hits[:rank]) / rank for rank in range(1, len(hits) + 1)]

    def iprec(recall):
        needed = math.floor(recall * relevant + 0.5)
        return max((p for n, p in enumerate(precisions, 1) if sum(hits[:n]) >= needed), default=0)

    return {
        "P": lambda k: sum(hits[:k]) / k,
        "R": lambda k: ratio(sum(hits[:k]), relevant),
        "RR": lambda k: 1 / (hits.index(True) + 1) if any(hits[:k]) else 0,
        "AP": lambda k: ratio(
            sum(p * h for p, h in zip(precisions[:k], hits, strict=False)), relevant
        ),
        "nDCG": lambda k: ratio(dcg(ranked[:k]), dcg(sorted(grades, reverse=True)[:k])),
        "Success": lambda k: any(hits[:k]),
        "Judged": lambda k: ratio(sum(g is not None for g in ranked[:k]), len(ranked[:k])),
        "IPrec": iprec,
        "Rprec": lambda k: ratio(sum(hits[:relevant]), relevant),
        "SetP": lambda k: ratio(sum(hits), len(hits)),
        "NumQ": lambda k: 1,
        "NumRel": lambda k: relevant,
        "NumRet": lambda k: len(ranked),
        "NumRelRet": lambda k: sum(hits),
    }


CASES = [
    *(
        (name, "", k)
        for name in ("P", "R", "RR", "AP", "nDCG", "Success", "Judged")
        for k in (1, 3)
    ),
    *((name, "", None) for name in ("AP", "RR", "nDCG", "Rprec", "SetP", "Judged")),
    *((name, "", None) for name in ("NumQ", "NumRel", "NumRet", "NumRelRet")),
    *(("IPrec", "", recall) for recall in (0.0, 0.125, 0.3, 0.5, 1.0)),
    *((name, "(rel=2)", 2) for name in ("P", "RR", "AP", "Success")),
    *((name, "(judged_only=True)", 2) for name in ("P", "AP", "nDCG")),
    *(("IPrec", parameters, 0.6) for parameters in ("(rel=2)", "(judged_only=True)")),
]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("measure", "parameters", "cutoff"), CASES)
def test_a_measure_equals_its_definition_on_every_topic(measure, parameters, cutoff, seed):
    name = measure + parameters + ("" if cutoff is None else f"@{cutoff}")
    qrels, run = made_up(seed)
    expected = {}
    for topic, grades in qrels.items():
        ranked = grades_by_rank(grades, run.get(topic, {}))
        if "judged_only" in parameters:
            ranked = [grade for grade in ranked if grade is not None and grade >= 0]
        formulas = defined(ranked, list(grades.values()), 2 if "rel" in parameters else 1)
        expected[topic] = formulas[measure](cutoff)
    found = retrieval.by_topic([name], qrels, run)
    assert {topic: values[name] for topic, values in found.items()} == pytest.approx(
        {topic: float(value) for topic, value in expected.items()}
    )


@pytest.mark.parametrize("name", ["Bpref", "infAP", "Compat(p=0.8)", "ERR@3"])
def test_any_other_measure_depends_only_on_the_order(name):
    if name == "ERR@3" and not shutil.which("perl"):
        lacking("Perl")
    qrels, run = made_up(0)
    in_order = {t: grades_by_rank({d: d for d in scores}, scores) for t, scores in run.items()}
    spread = {t: {d: 100.0 - 3 * n for n, d in enumerate(order)} for t, order in in_order.items()}
    assert retrieval.by_topic([name], qrels, run) == retrieval.by_topic([name], qrels, spread)


TREC_NAMES = [
    *("map", "Rprec", "bpref", "recip_rank", "ndcg", "infAP", "P_3", "P.2", "recall_3"),
    *("ndcg_cut_3", "ndcg_cut.2", "map_cut_3", "success_2", "relative_P_3", "Rprec_mult_0.60"),
    *("set_P", "set_recall", "set_F", "set_F.0.5", "set_map", "set_relative_P", "utility"),
    *("num_q", "num_ret", "num_rel", "num_rel_ret", "num_nonrel_judged_ret"),
    *("binG", "G", "ndcg_rel", "Rndcg"),
]


@pytest.mark.parametrize("name", TREC_NAMES)
def test_a_name_of_trec_eval_means_what_it_means_there(name):
    qrels, run = made_up(1)
    qrels = {t: grades for t, grades in qrels.items() if t in run and max(grades.values()) >= 0}
    run = {t: {d: float(n) for n, d in enumerate(run[t])} for t in qrels}
    official = pytrec_eval.RelevanceEvaluator(qrels, [name]).evaluate(run)
    assert retrieval.is_known(name)
    assert retrieval.is_count(name) == name.startswith("num_")
    found = {
        topic: values[name] for topic, values in retrieval.by_topic([name], qrels, run).items()
    }
    assert found == pytest.approx({t: next(iter(one.values())) for t, one in official.items()})


def test_every_name_of_trec_eval_is_defined_on_missing_and_irrelevant_topics():
    values = retrieval.by_topic([*TREC_NAMES, "11pt_avg"], *made_up(2))
    assert all(math.isfinite(value) for topic in values.values() for value in topic.values())


def test_the_eleven_point_average_is_the_mean_of_the_interpolated_precisions():
    qrels, run = made_up(0)
    for topic, found in retrieval.by_topic(
        ["11pt_avg", "iprec_at_recall_0.30"], qrels, run
    ).items():
        ranked = grades_by_rank(qrels[topic], run.get(topic, {}))
        iprec = defined(ranked, list(qrels[topic].values()))["IPrec"]
        mean = sum(iprec(tenths / 10) for tenths in range(11)) / 11
        assert found == pytest.approx({"11pt_avg": mean, "iprec_at_recall_0.30": iprec(0.3)})


def test_a_list_of_cutoffs_is_several_measures():
    found = split_measures("P.5,10,map, ndcg_cut_3,5 P_1,11pt_avg P(rel=2,judged_only=True)@5 map")
    assert found == [
        *("P.5", "P.10", "map", "ndcg_cut_3", "ndcg_cut_5", "P_1", "11pt_avg"),
        "P(rel=2,judged_only=True)@5",
    ]
