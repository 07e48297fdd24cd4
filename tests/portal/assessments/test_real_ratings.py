"""Real ratings of translations, in which systems often give the very same output."""

import json

import pytest

from portal.campaign_file.importer import import_campaign
from portal.campaign_file.paths import Folder
from portal.campaigns.models import Task
from portal.results.standings import standings
from portal.results.tables import ResultView
from portal.teams.permissions import Viewer
from tasks.reading.files import read_paths


def imported(folder):
    """The first table of the campaign as it stands, and what each run is expected to have."""
    campaign = import_campaign(*read_paths([folder / "campaign.toml"]), Folder(folder))
    results = standings(Viewer.organizer(campaign), Task.objects.get())
    return ResultView.over(results, {}), json.loads((folder / "expected.json").read_text())


def assert_scores(view, name, expected, key="", within=1e-6):
    found = {entry.run: entry.measures[name] for entry in view.entries}
    assert found == pytest.approx(
        {run: own[key or name] for run, own in expected.items()}, abs=within
    )


def order(view):
    return [row.cells[1].value for row in view.table().rows[:-1]]


def test_wmt24_is_ranked_by_the_mean_of_the_domains_means(db, shared_data):
    view, expected = imported(shared_data.parent / "cases/judging/wmt24-esa")
    assert_scores(view, "qq.score", expected)
    assert_scores(view, "qq.judgments", expected)
    assert order(view) == sorted(expected, key=lambda run: -expected[run]["qq.score"])
    assert not view.results.has_values("qq.errors")  # the file has no spans, which is not “none”

    task = view.results.task
    task.average_over = ""
    plain = ResultView.chosen(view.results.viewer, task, {})
    assert_scores(plain, "qq.score", expected, "plain mean")


def test_mqm_gives_the_published_table(db, shared_data):
    view, expected = imported(shared_data.parent / "cases/judging/mqm-ted")
    assert_scores(view, "qq.mqm", expected)
    assert_scores(view, "qq.mqm", expected, "published", within=0.01)
    assert order(view) == sorted(expected, key=lambda run: expected[run]["qq.mqm"])

    for row in ResultView.over(view.results, {"view": "errors"}).table().rows:
        whole, *categories = (cell.value for cell in row.cells[3:])
        assert sum(categories) == pytest.approx(whole)
