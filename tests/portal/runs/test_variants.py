import json

from portal.runs.models import Scoring, Status
from portal.runs.rescoring import set_gold
from tasks.poliinfo.classification import Classification
from tasks.reading.files import File


def labelled(name, *classes):
    items = [{"Topic": "made up", "ID": n, "Class": label} for n, label in enumerate(classes, 1)]
    return File(name, json.dumps(items).encode())


def test_a_rescoring_reads_each_run_once_for_its_four_policies(world, monkeypatch):
    task = world.add_task("stances", "poliinfo-classification", [labelled("gold-A.json", 0, 0)])
    for classes in ((1, 2), (1, 0)):
        world.send(labelled("run.json", *classes), task=task, scored=False)
    Scoring.objects.all().delete()
    checked, check = [], Classification.check
    monkeypatch.setattr(Classification, "check", lambda *a: checked.append(a) or check(*a))

    set_gold(task, [labelled("gold-A.json", 1, 2)], None)
    world.score()

    assert len(checked) == 2
    assert Scoring.objects.filter(status=Status.SCORED).count() == 8
    primary = Scoring.objects.filter(is_primary=True).order_by("run")
    assert [scoring.measures["class.accuracy"] for scoring in primary] == [1, 0.5]
