import json
from dataclasses import asdict

import pytest

from tasks.registry import task_type
from tasks.score_check import check_scores
from tests.tasks.common.golds import QRELS, text


def checked(name, gold, run=(), **options):
    task = task_type(name)(options)
    return check_scores(task, task.read_gold(gold), gold, run)


def values(check):
    return {name: cells for _label, name, *cells in check.main_rows + check.other_rows}


def test_the_best_error_is_zero_and_a_known_run_stands_beside_the_gold():
    gold = text("gold.csv", "id,score", "a,1", "b,2", "c,4")
    check = checked("regression", gold, text("run.csv", "id,score", "a,2", "b,3", "c,5"))
    assert (check.is_perfect, check.shortfalls) == (True, [])
    assert values(check)["mae"] == ["0.0000", "1.0000"]
    assert json.loads(json.dumps(asdict(check)))["known"]["is_scored"]


@pytest.mark.parametrize(
    ("name", "gold", "options", "measure", "value", "reason"),
    [
        (
            "classification",
            text("gold.csv", "id,joy,fear", "a,1,0", "b,0,0"),
            {"label": "joy, fear", "form": "columns"},
            "macro.f",
            "0.5000",
            "no 1 in it",
        ),
        ("regression", text("g.csv", "id,score", "a,1", "b,1"), {}, "pearson", "NaN", "undefined"),
        # Two of the four words are left: precision 1, recall 1/2.
        (
            "generation",
            text("ref.txt", "one two three four"),
            {"limit": 2, "limit_unit": "words"},
            "rouge1.f",
            "0.6667",
            "length limit",
        ),
        ("ranking", text("q.txt", "1 0 a 1", "2 0 a 0"), {}, "AP", "0.5000", "no relevant"),
    ],
    ids=["zeros", "constant", "limit", "nothing-relevant"],
)
def test_a_gold_that_falls_short_says_why(name, gold, options, measure, value, reason):
    check = checked(name, gold, **options)
    assert (check.is_perfect, values(check)[measure]) == (False, [value])
    assert reason in check.limits[0]


def test_one_part_that_falls_short_is_enough():
    gold = [*text("a.csv", "id,score", "1,1", "2,2"), *text("b.csv", "id,score", "1,3", "2,3")]
    check = checked("regression", gold)
    assert (check.is_perfect, check.shortfalls) == (False, ["b: Pearson"])


def test_the_ideal_ranking_is_perfect_although_its_precision_at_10_is_not():
    check = checked("ranking", QRELS + text("more.txt", "q1 0 d4 2"), parts="none")
    assert (check.is_perfect, check.shortfalls) == (True, ["P@10"])
    assert (values(check)["nDCG@10"], values(check)["P@10"]) == (["1.0000"], ["0.1500"])


def test_a_refused_run_shows_its_problems_and_no_number():
    gold = text("gold.csv", "id,label", "a,yes", "b,no")
    check = checked("classification", gold, text("run.csv", "id,label", "a,yes", "b,maybe"))
    assert [problem["code"] for problem in check.known.problems] == ["unknown-label"]
    assert values(check)["macro.f"] == ["1.0000"]
