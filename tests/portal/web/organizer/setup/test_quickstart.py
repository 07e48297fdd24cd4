from importlib import import_module

import pytest
from django.apps import apps

from portal.campaigns.models import Task
from portal.campaigns.task_files import set_sheet
from portal.runs.rescoring import set_gold
from tasks.reading.files import File
from tests.portal.web.organizer.setup.helpers import drop, send
from tests.portal.web.responses import problem_codes
from tests.portal.world import as_upload

GOLD = File("gold.csv", b"id,text,label,score\n1,A <b>fine</b> day,pos,0.9\n2,A bad day,neg,0.2\n")
FILES = ("sheet", "sample")


@pytest.fixture
def client(world):
    return world.client("organizer")


def test_a_confirmed_task_is_open_and_takes_its_own_sample(world, client):
    url = drop(client, GOLD).url
    assert "A &lt;b&gt;fine&lt;/b&gt; day" in client.get(url).text
    response = send(client, url, confirm="", slug="mood")
    task = Task.objects.get(slug="mood")
    assert (response.url, task.type, task.feedback) == (
        task.url("task"),
        "classification",
        "embargo",
    )
    assert task.sheet.as_sent()[1].data == b"id,text,label\n1,A <b>fine</b> day,\n2,A bad day,\n"

    link = task.url("sample")
    teammate = world.client("teammate")
    assert f'href="{link}"' in teammate.get(response.url).text
    sample = File("sample.csv", teammate.get(link).getvalue())
    assert world.send(sample, task=task).status == "scored"


@pytest.mark.parametrize(
    ("kind", "data"),
    [
        ("regression", b"id,score\n1,0.5\n2,0.75\n"),
        ("generation", b"id,source,reference\n1,A long tale of a cat,A cat\n2,Of a dog,A dog\n"),
        ("ranking", b"1 0 d1 1\n1 0 d2 1\n"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_kind_of_gold_finds_its_type(world, client, kind, data):
    send(client, drop(client, File("gold.txt", data)).url, confirm="")
    task = Task.objects.get(type=kind)
    sample = File("sample.txt", client.get(task.url("sample")).getvalue())
    assert world.send(sample, task=task).status == "scored"


def test_the_sample_run_follows_the_sheets_audience_and_the_gold(world, client):
    send(client, drop(client, GOLD).url, confirm="", slug="mood")
    task, visitor = Task.objects.get(slug="mood"), world.client("anonymous")
    for audience, status in ((task.sheet_audience, 404), ("everyone", 200), ("organizers", 404)):
        Task.objects.filter(pk=task.pk).update(sheet_audience=audience)
        assert [visitor.get(task.url(name)).status_code for name in FILES] == [status] * 2

    set_gold(task, [File("gold.csv", GOLD.data + b"3,A new day,pos,0.7\n")], None)
    lines = client.get(task.url("sample")).getvalue().splitlines()
    assert [line.split(b",")[0] for line in lines] == [b"id", b"1", b"2", b"3"]


def test_a_sample_run_is_made_from_the_organizers_own_sheet(world, client):
    task = world.add_task("mood", "classification", None, options={"labels": "pos, neg"})
    set_sheet(task, [File("items.csv", b"id,text\n1,A fine day\n2,A bad day\n")])
    sample = File("sample.csv", client.get(task.url("sample")).getvalue())
    assert world.send(sample, task=task).answered == 2


def test_own_topics_are_offered_first_and_hide_which_are_judged(world, client):
    url = drop(client, File("qrels.txt", b"2 0 d1 1\n2 0 d2 0\n")).url + "?type=ranking"
    assert "tells teams which topics are judged" in client.get(url).text

    page = send(client, url, confirm="", **{"sheet-upload": as_upload(File("t.txt", b"1 cats\n"))})
    assert [problem.code for problem in page.context["sheet_problems"]] == ["not-in-sheet"]
    assert "Choose its files again" in page.text

    topics = File("topics.txt", b"1 cats\n2 dogs\n3 birds\n")
    send(client, url, confirm="", **{"sheet-upload": as_upload(topics)})
    task, teammate = Task.objects.get(type="ranking"), world.client("teammate")
    sheet, sample = (teammate.get(task.url(name)).getvalue() for name in FILES)
    assert sheet == topics.data
    assert {line.split()[0] for line in sample.splitlines()} == {b"1", b"2", b"3"}

    assert "which topics are judged" not in client.get(task.url("task-files")).text
    client.post(task.url("drop-sheet"))
    assert "which topics are judged" in client.get(task.url("task-files")).text


def test_an_upgrade_retires_the_stored_sample_run_unless_it_was_edited(world):
    migration = import_module("portal.campaigns.migrations.0006_retire_stored_sample_runs")
    for slug in ("made", "edited"):
        stored = world.campaign.resources.create(
            title=f"Sample run for {slug}", audience="everyone"
        )
        link = f"See the [sample run](/campaigns/made-up/data/{stored.pk}/)."
        world.add_task(slug, "classification", None, description=link)
    world.campaign.log(None, "Saved the data {title}", title=stored.title)

    migration.retire_stored_sample_runs(apps, None)
    assert [found.audience for found in world.campaign.resources.all()] == [
        "organizers",
        "everyone",
    ]
    descriptions = [Task.objects.get(slug=slug).description for slug in ("made", "edited")]
    assert descriptions == ["See the sample run.", link]


def test_a_correction_shows_in_the_preview_and_opens_nothing(client):
    url = drop(client, GOLD).url
    page = send(client, url, title="Kept", **{"option-inputs": ""})
    assert [column.label for column in page.context["preview"].columns] == ["Item", "label"]
    assert page.context["form"]["title"].value() == "Kept"
    assert Task.objects.count() == 1


def test_options_for_one_part_have_a_box(client):
    files = (File(f"ref_{part}.txt", f"A text in {part}\n".encode()) for part in ("de", "ja"))
    url = drop(client, *files).url
    box = "option-part_options"
    assert problem_codes(send(client, url, **{box: "fr.limit=5"})) == ["unknown-part"]
    send(client, url, confirm="", **{box: "ja.bleu_tokenizer=char"})
    assert Task.objects.get(type="generation").options["ja.bleu_tokenizer"] == "char"


def test_another_type_can_be_chosen(client):
    url = drop(client, GOLD).url + "?type=regression"
    assert client.get(url).context["choice"].is_guess
    send(client, url, confirm="")
    assert Task.objects.get(type="regression").options["value"] == "score"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"option-label": "mood"}, "The gold has no values in this field"),
        ({"option-form": "other"}, "Select a valid choice"),
        ({"slug": "spans"}, "This is already in use"),
        ({"closes": "2001-01-01T00:00"}, "must close after it opens"),
    ],
)
def test_a_mistake_is_named_and_makes_nothing(client, changes, message):
    page = send(client, drop(client, GOLD).url, confirm="", **changes)
    assert page.status_code == 400
    assert message in page.text
    assert Task.objects.count() == 1


@pytest.mark.parametrize("data", [b"", b"[1, 2]", b"id,label\n1,a\n1,b\n", b"id\n1\n"])
def test_files_that_no_type_can_read_get_an_explanation(client, data):
    url = drop(client, File("gold.csv", data)).url
    assert client.get(url, follow=True).status_code == 200
    assert client.get(url + "?type=classification").context["problems"]
    for name, _ in client.get(url + "?type=classification").context["choice"].types():
        assert client.get(f"{url}?type={name}").status_code == 200


def test_a_damaged_zip_is_refused_at_the_drop(client):
    assert "broken-archive" in problem_codes(drop(client, File("gold.zip", b"PK\x03\x04")))


def test_a_draft_belongs_to_its_campaign_and_a_first_phase_is_made(world, client):
    other = world.client("other_organizer")
    assert other.get(drop(client, GOLD).url.replace("made-up", "other")).status_code == 404
    response = send(other, drop(other, GOLD, slug="other").url, confirm="")
    assert response.url == "/campaigns/other/phases/main/tasks/classification/"
