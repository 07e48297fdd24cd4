"""Every type of ours keeps the contract, on the demos' files or on small made-up ones."""

import tomllib
from datetime import UTC, datetime
from functools import cache

import pytest

from portal.campaign_file.paths import Bundle
from tasks.reading.files import File
from tasks.registry import demo_campaigns, task_type, type_names
from tasks.testing import check_contract

EXEMPT = {"external"}  # it has no scorer of its own

MADE_UP = {
    "classification": (
        "id,text,label\nb,a fine day,glad\na,more rain,sad\nc,sun at last,glad\n",
        "id,label\na,sad\nb,sad\nc,glad\n",
    ),
    "regression": (
        "id,text,score\nb,a fine day,0.75\na,more rain,0.125\nc,sun at last,1\n",
        "id,score\na,0.25\nb,1\nc,0.5\n",
    ),
    "generation": ("id,source,text\nb,Es regnet.,It is raining.\n", "id,text\nb,It rains.\n"),
    "short-answers": (
        "id,question,answer\nb,When does it leave?,at noon\na,Where from?,the pier\n",
        '{"a": "a pier", "b": "noon"}',
    ),
    "ranking": ("2 0 a 1\n1 0 b 1\n1 0 c 0\n", "1 Q0 c 1 2 t\n1 Q0 b 2 1 t\n2 Q0 a 1 1 t\n"),
}


@cache
def demo_samples():
    """For each type, the options, the gold and a run of its first demo task that has them."""
    samples = {}
    for files in demo_campaigns(datetime(2030, 4, 1, tzinfo=UTC)):
        bundle = Bundle(files)
        toml = next(file for file in files if file.name == "campaign.toml")
        for phase in tomllib.loads(toml.data.decode())["phases"]:
            for task in phase["tasks"]:
                if task.get("gold") and task.get("runs"):
                    gold = [
                        f for path in task["gold"] for m in bundle.matches(path) for f in m.files
                    ]
                    run = next(iter(bundle.matches(task["runs"][0]))).files
                    samples.setdefault(task["type"], (task.get("options"), gold, run))
    return samples


@pytest.mark.parametrize("name", sorted(set(type_names()) - EXEMPT))
def test_the_type_keeps_the_contract(name):
    if name in MADE_UP:
        gold, run = ([File("sample.txt", text.encode())] for text in MADE_UP[name])
        options = task_type(name).propose(gold).options
    else:
        options, gold, run = demo_samples()[name]
    check_contract(task_type(name)(options), gold, run)
