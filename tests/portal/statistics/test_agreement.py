import csv
import io
import json

import krippendorff
import pytest

from portal.assessments.judgments import adjudicate
from tasks.reading.files import File
from tests.portal.judged import Judged, grades

# The first unit is shared by both runs.
TOTALS = {"同じ答え": "AC", "橋を直す": "AA", "港を作る": "BC", "駅を移す": "CC"}
ALPHA = krippendorff.alpha([[2, 2, 1, 0], [0, 2, 0, 0]], level_of_measurement="ordinal")


@pytest.fixture
def judged(world):
    judged = Judged(world)
    judged.round = judged.open("assessor", "second", "organizer", copies=3)
    for seconds, (text, codes) in zip((5, 6, 8, 900), TOTALS.items(), strict=True):
        judged.grade(judged.round, "assessor", text, f"XA{codes[0]}", seconds=seconds)
        judged.grade(judged.round, "second", text, f"CA{codes[1]}")
    return judged


def table(world, task, name, **query):
    url = task.url("agreement-file", name=name, extension="csv")
    text = world.client("organizer").get(url, query).getvalue().decode("utf-8-sig")
    return {next(iter(row.values())): row for row in csv.DictReader(io.StringIO(text))}


def alpha_of_total(judged):
    return table(judged.world, judged.task, "questions")["Total"]["Krippendorff's alpha"]


def test_a_shared_unit_counts_once_and_adjudication_changes_nothing(judged):
    unit = judged.round.units.get(text="同じ答え")
    adjudicate(judged.round, unit, grades("AAA"), "", judged.organizer)
    assert alpha_of_total(judged) == f"{ALPHA:.3f}"


def test_an_assessor_who_is_left_out_does_not_count(judged):
    judged.grade(judged.round, "organizer", "橋を直す", "CCC")
    assert alpha_of_total(judged) != f"{ALPHA:.3f}"
    judged.round.assessors.filter(name="organizer").update(left_out=True)
    assert alpha_of_total(judged) == f"{ALPHA:.3f}"


def test_practice_does_not_count(judged):
    unit = judged.task.units.create(item="00001", key="practice", text="練習")
    judged.round.known_units.create(unit=unit, grades=grades("AAA"))
    for assessor, codes in zip(judged.round.assessors.all(), ("AAA", "BBB", "CCC"), strict=True):
        assessor.judgments.create(unit=unit, grades=grades(codes), is_complete=True)
    assert alpha_of_total(judged) == f"{ALPHA:.3f}"


def test_pace_is_a_median_and_leniency_a_difference(judged):
    people = table(judged.world, judged.task, "people")
    assert [(p["Seconds per unit"], p["Leniency Total"]) for p in people.values()] == [
        ("7.0", "0.75"),
        ("–", "-0.75"),
    ]


def test_the_page_opens_on_the_latest_round_with_judgments(judged):
    draft, client = judged.draft("assessor"), judged.world.client("organizer")
    url = judged.task.url("agreement")
    assert f"{ALPHA:.3f}" in client.get(url).text
    assert "No agreement to measure yet" in client.get(url, {"round": draft.pk}).text
    assert client.get(url, {"round": "another"}).status_code == 404
    assert url in client.get(judged.task.get_absolute_url()).text


def test_a_task_with_no_judges_has_no_tab_and_an_empty_page(world):
    response = world.client("organizer").get(world.task.url("agreement"))
    assert "No agreement to measure yet" in response.text
    assert world.task.url("agreement") not in response.text.partition("<main")[2]
    for name, extension in (("questions", "csv"), ("questions", "exe")):
        url = world.task.url("agreement-file", name=name, extension=extension)
        assert world.client("organizer").get(url).status_code == 404


def test_gold_with_several_annotators_gets_the_same_report(world):
    votes = [[2, 1], [0, 0], [-2, 1]]
    dialogues = [
        {
            "id": f"made-up-{number}",
            "turns": [{"sender": "customer", "utterances": ["Hello"]}],
            "annotations": [
                {"quality": dict.fromkeys("ASE", v), "nugget": ["CNUG"]} for v in given
            ],
        }
        for number, given in enumerate(votes)
    ]
    task = world.add_task("talk", "stc3", [File("gold.json", json.dumps(dialogues).encode())])
    expected = krippendorff.alpha(list(zip(*votes, strict=True)), level_of_measurement="ordinal")
    assert f"{expected:.3f}" in world.client("organizer").get(task.url("agreement")).text
