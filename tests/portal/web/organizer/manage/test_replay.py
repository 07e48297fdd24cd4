"""“Enter a folder of runs”. All files are made up."""

import gzip
import json

import pytest

from portal.runs.models import Run
from portal.runs.replay import Replay, enter_checked
from portal.teams.membership import enrol_team, join_team
from portal.web.organizer.manage import replay as page
from tasks.reading import limits
from tasks.reading.archives import pack
from tasks.reading.files import File
from tasks.run_folders import uploaded_entry
from tests.portal.refused import refused
from tests.portal.replayed import labels
from tests.portal.web.responses import invalid_fields, problem_codes
from tests.portal.world import GOLD_SPANS, as_upload, shifted, spans_file


def runs(*names):
    return [File(name, shifted(1).data) for name in names]


def upload(organizer, files):
    paths = json.dumps([file.name for file in files])
    task = organizer.world.task.pk
    return organizer.post("enter-runs", task=task, file=list(map(as_upload, files)), paths=paths)


def planned(review):
    return {row["run"].found.name: row["run"].code for row in review.context["rows"]}


def confirm(organizer, review, codes=None, **more):
    codes = planned(review) | (codes or {})
    data = {row["field"].name: codes[row["run"].found.name] for row in review.context["rows"]}
    return organizer.post(review.request["PATH_INFO"], confirm="", **data, **more)


@pytest.mark.parametrize("folder", ["", "past/runs/"])
@pytest.mark.parametrize("zipped", [False, True])
def test_the_review_shows_all_and_stores_no_run(world, organizer, folder, zipped):
    files = [*runs("a.json", "<b>.json", "README.md"), File("bad.json", b"{")]
    files += [spans_file(GOLD_SPANS, "gold.json")]
    files = [File(folder + file.name, file.data) for file in files]
    review = upload(organizer, [File("all.zip", pack(files))] if zipped else files)
    assert planned(review) == {"a": "a", "<b>": "b", "gold": ""}
    assert [run.found.name for run in review.context["refused"]] == ["bad"]
    assert "<b>" not in review.text
    assert (Run.objects.count(), world.campaign.teams.count()) == (0, 2)


def test_corrected_codes_are_entered_once(world, organizer):
    review = upload(organizer, runs("Lab-big.json", "Lab-small.json", "other.json"))
    assert invalid_fields(confirm(organizer, review, {"other": "a/b"}))
    for _ in range(2):
        confirm(organizer, review, {"Lab-big": "Lab", "Lab-small": "LAB", "other": ""})
        assert labels() == {"Lab-01": "Lab-big", "Lab-02": "Lab-small"}
    again = upload(organizer, [*runs("Lab-big.json"), File("Lab-small.json", shifted(2).data)])
    assert [run.name for run in again.context["known"]] == ["Lab-01"]
    assert [run.problems[0].code for run in again.context["refused"]] == ["run-changed"]


def test_a_team_with_members_needs_a_tick(world, organizer):
    review = upload(organizer, runs("OURS.json", "THEIRS-05.json"))
    assert planned(review) == {"OURS": "OURS_2", "THEIRS-05": "THEIRS"}
    ticks = invalid_fields(confirm(organizer, review, {"OURS": "ours"}))
    assert (len(ticks), labels()) == (2, {})
    confirm(organizer, review, {"OURS": "ours"}, **dict.fromkeys(ticks, "on"))
    assert labels() == {"OURS-01": "OURS", "THEIRS-05": ""}


def test_what_happens_during_the_check_is_seen(world):
    def checked(name):
        replay = Replay(world.task)
        plan = replay.plan(replay.finder().find([uploaded_entry(runs(name))]))
        replay.check(plan)
        replay.propose_teams(plan)
        return replay, plan, world.users["organizer"]

    first, second, third = map(checked, ["a.json", "a.json", "b.json"])
    assert [len(enter_checked(*request)) for request in (first, second)] == [1, 0]
    join_team(world.users["assessor"], enrol_team(world.campaign, "B"))
    with refused("team-has-members"):
        enter_checked(*third)


def test_limits_hold_for_all_runs_together(organizer, monkeypatch):
    monkeypatch.setattr(page, "MOST_RUNS", 2)
    assert problem_codes(upload(organizer, runs("a", "b", "c"))) == ["too-many-runs"]
    assert problem_codes(upload(organizer, runs("README.md"))) == ["no-files"]
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    packed = [File(f"{name}.gz", gzip.compress(b" " * 600)) for name in "ab"]
    assert problem_codes(upload(organizer, packed)) == ["too-large"]


def test_a_key_fits_only_its_task(world, organizer):
    other = world.add_task("other", "external", [])
    key = page.keep_upload(other, runs("a"))
    assert organizer.get(other.url("review-runs", key=key)).status_code == 200
    assert organizer.get(world.task.url("review-runs", key=key)).status_code == 404
