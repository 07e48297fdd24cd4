"""Cohen's kappa and MCC against scikit-learn."""

import math
import random

import pytest
from sklearn.metrics import cohen_kappa_score, matthews_corrcoef

from tasks.types.classification.agreement import OTHER_LABELS
from tasks.types.classification.task import Classification
from tests.tasks.common.helpers import json_file, scored

pytestmark = pytest.mark.filterwarnings("ignore:::sklearn")


def expected(truth, run):
    kappa = cohen_kappa_score(list(truth), list(run))
    mcc = matthews_corrcoef(list(truth), list(run))
    return {"kappa": None if math.isnan(kappa) else kappa, "mcc": mcc}


def rows(**columns):
    count = len(next(iter(columns.values())))
    return [json_file([{"id": n, **{k: v[n] for k, v in columns.items()}} for n in range(count)])]


def own(measures, prefix=""):
    return {name: measures[prefix + name] for name in ("kappa", "mcc")}


@pytest.mark.parametrize("seed", range(8))
def test_each_field_and_part_equals_scikit_learn_with_labels_that_the_gold_lacks(seed):
    draw, parts = random.Random(seed), "x" * 4 + "y" * 20
    truth = {"tone": draw.choices("ab", k=24), "aim": draw.choices("abcd", k=24)}
    run = {field: draw.choices("aabbcdefghijk", k=24) for field in truth}
    task = Classification({"label": "tone, aim", "labels": ",".join("abcdefghijk"), "part": "p"})
    measures = scored(task, rows(**run), rows(p=parts, **truth)).measures
    for prefix, items in {"": slice(24), "x.": slice(4), "y.": slice(4, 24)}.items():
        tone, aim = (expected(truth[field][items], run[field][items]) for field in truth)
        assert own(measures, f"{prefix}tone.") == pytest.approx(tone)
        assert own(measures, f"{prefix}aim.") == pytest.approx(aim)
        assert own(measures, prefix) == pytest.approx({n: (tone[n] + aim[n]) / 2 for n in tone})


@pytest.mark.parametrize(
    ("truth", "run"),
    [("aaa", "aaa"), ("aaa", "bbb"), ("aaa", "abc"), ("abc", "aaa"), ("ab", "ba"), ("a", "a")],
)
def test_degenerate_cases(truth, run):
    measures = scored(Classification({"labels": "a,b,c"}), rows(label=run), rows(label=truth))
    assert own(measures.measures) == pytest.approx(expected(truth, run))


def test_labels_of_an_earlier_sheet_give_the_right_mcc_or_none():
    task, truth = Classification(), "abababab"
    gold = task.read_gold(rows(label=truth))
    earlier = task.sheet_of(task.read_gold(rows(label="abcdefgh")))

    def measures(run):
        tallies = task.tally(task.check(rows(label=run), earlier).answers, gold)
        return own(task.scheme(task.outline(gold)).scores(tallies).measures)

    assert measures("abcdeffb") == pytest.approx(expected(truth, "abcdeffb"))
    assert measures("abcdefgh") == pytest.approx(expected(truth, "abcdefgh") | {"mcc": None})


def test_several_labels_and_earlier_tasks_have_neither():
    task = Classification()
    outline = dict(task.outline(task.read_gold(rows(label="ab"))))
    del outline[OTHER_LABELS]
    for scheme in (task.scheme(outline), Classification({"form": "list"}).scheme({})):
        assert scheme.measure("kappa") is None
        assert "kappa" not in [layout.name for layout in scheme.layouts]
