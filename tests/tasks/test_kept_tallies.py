"""Sites hold the outlines and tallies of earlier scorers until an organizer re-scores the task."""

import json
from base64 import b64decode
from pathlib import Path

import pytest

from scoring.measures import evaluate_items
from scoring.tallies import Tallies
from tasks.reading.files import File
from tasks.registry import task_type

KEPT = sorted((Path(__file__).parent / "kept").glob("*.json"))


@pytest.mark.parametrize("path", KEPT, ids=lambda path: path.stem)
def test_an_earlier_versions_tallies_give_its_numbers_and_feed_the_item_view(path):
    kept = json.loads(path.read_text())
    task = task_type(kept["type"])(kept["options"])
    scheme, tallies = task.scheme(kept["outline"]), Tallies.from_bytes(b64decode(kept["tallies"]))
    assert scheme.scores(tallies).measures == pytest.approx(kept["measures"])
    on_subset = scheme.scores(tallies.only(kept["subset"])).measures
    assert on_subset == pytest.approx(kept["subset_measures"])

    for name in scheme.item_measures:
        assert len(evaluate_items(scheme.measure(name), tallies)) == len(tallies)
    gold = task.read_gold([File(name, text.encode()) for name, text in kept["gold"].items()])
    task.explain_run(tallies, gold)
