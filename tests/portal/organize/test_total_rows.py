"""Each way in for a gold shows its warnings."""

import json

from portal.cli import main
from tasks.reading.files import File
from tests.portal.organize.test_quickstart import drop

GOLD = File("gold.csv", b"id,score\na,0.5\nb,1.5\nTotal,2\n")
PLACE = "gold.csv, line 4, item Total"


def test_the_review_and_the_files_of_a_task_warn(world):
    client, task = world.client("organizer"), world.add_task("scores", "regression", [GOLD])
    assert PLACE in client.get(drop(client, GOLD).url).text
    assert PLACE in client.get(task.url("task-files")).text


def test_the_score_command_warns(tmp_path, capsys):
    path = tmp_path / GOLD.name
    path.write_bytes(GOLD.data)
    assert main(["score", "regression", str(path), "--gold", str(path), "--json"]) == 0
    assert [w["code"] for w in json.loads(capsys.readouterr().out)["warnings"]] == ["total-row"]
