import re

import pytest

from portal.jobs import background
from portal.runs.models import Run
from tasks.reading.files import File
from tests.portal.web.organizer.setup.helpers import drop, send
from tests.portal.world import as_upload, shifted

GOLD = File("gold.csv", b"id,label,mood\n1,pos,pos\n2,neg,pos\n3,neg,neg\n4,neg,neg\n")
RUN = File("run.csv", b"id,label,mood\n1,pos,pos\n2,pos,pos\n3,neg,neg\n4,neg,neg\n")


def values(page, measure):
    return next(row[2:] for row in page.context["check"]["main_rows"] if row[1] == measure)


def upload(file):
    return {"run-upload": as_upload(file)}


@pytest.fixture
def review(organizer):
    return drop(organizer, GOLD).url + "?type=classification"


def test_a_known_run_is_scored_again_when_an_option_changes_and_is_no_run(organizer, review):
    before = Run.objects.count()
    page = send(organizer, review, **upload(RUN))
    assert values(page, "accuracy") == ["1.0000", "0.7500"]
    kept = {"run-kept": page.context["run_key"]}
    page = send(organizer, review, **kept, **{"option-label": "mood"})
    assert values(page, "accuracy") == ["1.0000", "1.0000"]
    send(organizer, review, confirm="", **kept)
    assert Run.objects.count() == before


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (RUN.data.replace(b"4,neg", b"4,<b>"), "&quot;&lt;b&gt;&quot; is not a label"),
        ("id,label\n1,ağaç\n".encode("cp1254"), "not in UTF-8"),
        (b"PK\x03\x04", "These files cannot be scored"),
    ],
)
def test_a_refused_run_shows_why_beside_the_golds_score(organizer, review, data, words):
    page = send(organizer, review, **upload(File("run.csv", data)))
    assert words in page.text
    assert values(page, "accuracy") == ["1.0000"]


def test_large_files_are_scored_by_a_job_whose_result_appears_in_place(
    world, organizer, review, monkeypatch
):
    monkeypatch.setattr("portal.runs.score_check.LARGEST_IN_REQUEST", len(GOLD.data))
    page = send(organizer, review, **upload(RUN))
    poll = re.search(r'hx-get="([^"]+/checks/[^"]+)"', page.text)[1]
    assert organizer.get(poll).status_code == 204
    assert background.process(page.context["check_job"].pk)
    assert values(organizer.get(poll), "accuracy") == ["1.0000", "0.7500"]
    assert values(send(organizer, review, **upload(RUN)), "accuracy") == ["1.0000", "0.7500"]
    assert world.client("other_organizer").get(poll.replace("made-up", "other")).status_code == 404


def test_a_task_of_any_type_offers_the_check_on_its_files_page(world, organizer):
    url, before = world.task.url("score-check"), Run.objects.count()
    assert f'href="{url}"' in organizer.get(world.task.url("task-files")).text
    page = organizer.post(url, upload(shifted(2)))
    assert page.context["check"]["is_perfect"]
    assert values(page, "f") == ["1.0000", "0.8500"]  # 34 of 40 lines
    assert Run.objects.count() == before


def test_a_task_with_no_gold_has_no_check(world, organizer):
    task = world.add_task("dialogues", "stc3", None)
    assert task.url("score-check") not in organizer.get(task.url("task-files")).text
    assert organizer.get(task.url("score-check")).status_code == 404
