import csv
import io
import zipfile
from datetime import timedelta

import pytest
from django.utils import timezone

from portal.campaigns.models import Campaign
from portal.runs.intake import enter_run
from portal.runs.models import Run, Source
from portal.runs.quotas import quota_of
from portal.teams.membership import enrol_team
from tasks.reading.archives import pack
from tasks.reading.files import File
from tests.portal.web.responses import invalid_fields
from tests.portal.world import GOLD_SPANS, as_upload, shifted, spans_file

HOUR = timedelta(hours=1)


def enter(organizer, file, **fields):
    world = organizer.world
    chosen = {"task": world.task.pk, "team": world.team.pk, "ranked": "on"}
    return organizer.post("enter-run", files=as_upload(file), **chosen, **fields)


def unzip(answer):
    archive = zipfile.ZipFile(io.BytesIO(answer.getvalue()))
    files = {name: archive.read(name) for name in archive.namelist()}
    assert len(files) == len(archive.namelist())
    return files, list(csv.DictReader(io.StringIO(files.pop("index.csv").decode("utf-8-sig"))))


def test_an_entered_run_is_marked_and_costs_no_quota(world, organizer):
    """Pitfalls 4 and 7."""
    world.change_task(quota_total=1)
    for _click in range(2):
        page = enter(organizer, shifted(1))
    run = Run.objects.get()
    assert (run.source, run.late, run.sender.username) == (Source.ORGANIZER, False, "organizer")
    assert "Entered by the organizers" in page.text
    assert quota_of(world.team, world.task, timezone.now()).total_left == 1


@pytest.mark.parametrize(
    ("extended", "received", "late"), [(False, 0, True), (True, 0, False), (False, 2, False)]
)
def test_late_goes_by_receipt_and_the_teams_own_deadline(
    world, organizer, extended, received, late
):
    """Pitfalls 7 and 11."""
    now = timezone.now().astimezone(world.campaign.zone)
    world.change_task(closes=now - HOUR)
    if extended:
        world.team.extensions.create(task=world.task, closes=now + HOUR)
    enter(organizer, shifted(1), received=f"{now - received * HOUR:%Y-%m-%dT%H:%M}")
    world.score()
    assert Run.objects.get().late == late
    assert ("after the deadline" in organizer.get(world.task.url("results")).text) == late


def test_a_run_that_came_after_the_gold_was_published_is_not_official(world, organizer):
    world.change_task(closes=timezone.now() - 2 * HOUR, gold_releases=timezone.now() - HOUR)
    enter(organizer, shifted(0))
    assert Run.objects.get().saw_gold


def test_a_bad_file_or_a_future_time_enters_nothing(organizer):
    assert enter(organizer, File("run.json", b"[{")).context["problems"][0].place.file == "run.json"
    assert invalid_fields(enter(organizer, shifted(1), received="2999-01-01T00:00")) == ["received"]
    assert not Run.objects.exists()


def test_a_run_is_labelled_and_unranked(world, organizer):
    run = world.send(shifted(1))
    world.send(shifted(2))
    assert invalid_fields(organizer.post("mark-run", run.pk, label="x" * 256)) == ["label"]
    organizer.post("mark-run", run.pk, label="manual", footnote="Corrected by hand.")
    table = organizer.get(world.task.url("results")).context["table"]
    assert [[cell.text for cell in row.cells[:2]] for row in table.rows] == [
        ["1", "OURS-02"],
        ["–", "OURS-01 (manual)"],
    ]
    assert table.notes[0].text == "Corrected by hand."


def test_the_list_has_filters_and_pages(world, organizer, monkeypatch):
    monkeypatch.setattr("portal.web.organizer.manage.runs.RUNS_PER_PAGE", 2)
    for lines in range(3):
        world.send(shifted(lines))
    world.send(shifted(1), who="rival")

    def names(**query):
        return [run.name for run in organizer.get("organize-runs", **query).context["page"]]

    assert names() == ["THEIRS-01", "OURS-03"]
    assert names(team=world.team.pk, page=2) == ["OURS-01"]
    assert names(team="nobody") == []


def test_the_zip_holds_every_run_as_it_was_sent_and_an_index(world, organizer):
    Campaign.objects.update(run_questions=[{"name": "data", "label": "Data"}, {"name": "gpu"}])
    zipped = File("実験.zip", pack([shifted(1)]))
    world.send(zipped, description="=1+1", details={"data": "外部, あり", "dropped": "kept"})
    world.send(shifted(2), who="rival", withdrawn=timezone.now())

    files, (ours, theirs) = unzip(organizer.get("runs-zip"))
    assert files == {
        "formal/spans/OURS-01/実験.zip": zipped.data,
        "formal/spans/THEIRS-01/run.json": shifted(2).data,
    }
    assert (ours["files"], ours["sha256"]) == ("formal/spans/OURS-01/実験.zip", zipped.digest)
    assert (ours["description"], ours["received"][-6:]) == ("'=1+1", "+09:00")
    answers = [ours[f"question.{name}"] for name in ("data", "gpu", "dropped")]
    assert answers == ["外部, あり", "", "kept"]
    assert (ours["withdrawn"], theirs["withdrawn"]) == ("no", "yes")
    assert len(unzip(organizer.get("runs-zip", team=world.team.pk))[0]) == 1


def test_names_in_the_zip_are_safe_and_distinct(world, organizer):
    for code, name in (("A:B", "../../up.json"), ("a*b", "CON.json"), ("C", "é" * 200 + ".json")):
        enter_run(
            world.task, enrol_team(world.campaign, code), None, [spans_file(GOLD_SPANS, name)]
        )
    assert set(unzip(organizer.get("runs-zip"))[0]) == {
        "formal/spans/A_B-01/up.json",
        "formal/spans/2_a_b-01/_CON.json",
        "formal/spans/C-01/" + "é" * 97 + ".json",
    }
