from random import Random

import pytest
from seqeval import scheme as seqeval_schemes
from seqeval.metrics import classification_report

from scoring.chunks import SCHEMES
from tasks.types.extraction.task import Extraction
from tests.tasks.common.helpers import scored
from tests.tasks.types.extraction.made_up import GOLD, conll, edited

STATISTICS = {"f": "f1-score", "precision": "precision", "recall": "recall"}


def tagged(sentences):
    return [conll([" ".join(f"w{n}/{tag}" for n, tag in enumerate(tags)) for tags in sentences])]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("scheme", ["", *SCHEMES])
def test_random_tags_score_as_in_seqeval(scheme, seed):
    random, prefixes = Random(seed), SCHEMES[scheme].prefixes if scheme else "BIES"
    tags = ["O"] * 4 + [f"{p}-{label}" for p in prefixes for label in ("PER", "LOC", "art-work")]
    gold = [random.choices(tags, k=random.randint(1, 12)) for _ in range(60)]
    run = [[tag if random.random() < 0.7 else random.choice(tags) for tag in s] for s in gold]
    strict = {"mode": "strict", "scheme": getattr(seqeval_schemes, scheme)} if scheme else {}
    report = classification_report(gold, run, output_dict=True, zero_division=0, **strict)
    del report["weighted avg"]
    names = {"micro avg": "", "macro avg": "macro."}
    expected = {
        names.get(row, f"{row}.") + ours: values[theirs]
        for row, values in report.items()
        for ours, theirs in STATISTICS.items()
    }
    task = Extraction({"strict": bool(scheme), "scheme": scheme or "auto"})
    measures = scored(task, tagged(run), tagged(gold)).measures
    assert len(expected) == 15
    assert {name: measures[name] for name in expected} == pytest.approx(expected)


def test_a_label_that_the_gold_lacks_is_wrong_and_joins_no_average():
    task = Extraction({"labels": "PER, LOC, ORG, EVT, MISC"})
    measures = scored(task, [edited(conll(), "like\tO", "like\tB-MISC")], [conll()]).measures
    assert (measures["precision"], measures["recall"], measures["macro.f"]) == (6 / 7, 1, 1)
    assert (measures["found"], measures["missed"], measures["errors"]) == (6, 0, 1)
    assert "MISC.f" not in measures


def test_each_part_has_its_own_labels_and_may_be_entered_alone():
    gold = [conll(GOLD[:2], "test_LOC.conll"), conll(GOLD[2:], "test_en.conll")]
    scores = scored(Extraction(), [conll(GOLD[2:], "ours.en.txt")], gold)
    assert (scores.measures["en.macro.f"], scores.measures["macro.f"]) == (1, 0.5)
    assert scores.coverage == {"": (2, 4), "LOC": (0, 2), "en": (2, 2)}
    # `LOC.f` is the part's.
    assert "LOC.f" not in scores.measures
    assert scores.measures["label.LOC.f"] == 0


def test_documents_are_resampled_together():
    start = "-DOCSTART-/O"
    task = Extraction()
    gold = task.read_gold([conll([start, *GOLD[:3], start, GOLD[3]])])
    assert task.tally({}, gold).groups == ["1", "1", "1", "4"]
    assert task.scheme(task.outline(gold)).resampled.by_group
    one = task.read_gold([conll([start, *GOLD])])
    assert not task.scheme(task.outline(one)).resampled.by_group
