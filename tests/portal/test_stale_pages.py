"""A page that was opened earlier never undoes what someone else has saved since."""

from datetime import UTC, datetime

import pytest
from django.urls import reverse

from portal.campaigns.models import Campaign, Task
from tasks.registry import type_names
from tests.portal.tabs import Tab

CONFLICT = "Someone changed this"


@pytest.fixture
def tabs(world):
    """Two tabs with the same page, which is given by its address or by a campaign's route."""

    def open_twice(route, field, *ids, who="organizer"):
        url = route if "/" in route else reverse(route, args=[world.campaign.slug, *ids])
        client = world.client(who)
        return Tab(client, url, field), Tab(client, url, field)

    return open_twice


@pytest.fixture
def settings_tabs(world, tabs):
    return lambda: tabs(world.task.url("task-settings"), "feedback")


def stored(record, *names):
    record.refresh_from_db()
    return tuple(getattr(record, name) for name in names)


def test_an_old_settings_page_keeps_a_colleagues_embargo_quota_and_subset(world, settings_tabs):
    world.change_task(late_runs=True, releases=datetime(2020, 1, 1, tzinfo=UTC))
    old, new = settings_tabs()
    new.save(feedback="embargo", quota_total=3, late_runs=None, releases="", items="00001")
    assert "Saved." in old.save(title="Renamed").text
    names = "title", "feedback", "quota_total", "late_runs", "releases", "subset"
    assert stored(world.task, *names) == ("Renamed", "embargo", 3, False, None, ["00001"])
    assert world.campaign.events.latest("pk").details["fields"] == "title"


def test_a_conflict_keeps_what_was_typed_and_saves_when_confirmed(world, settings_tabs):
    old, new = settings_tabs()
    new.save(feedback="embargo", quota_total=3)
    answer = old.save(quota_total=5, description="Long\r\nwork")
    assert f"{CONFLICT} to “3”" in answer.text
    assert stored(world.task, "quota_total", "description") == (3, "")
    old.save()
    names = "quota_total", "description", "feedback"
    assert stored(world.task, *names) == (5, "Long\nwork", "embargo")


def test_the_same_change_twice_is_no_conflict(settings_tabs):
    old, new = settings_tabs()
    new.save(quota_total=3, closes="2031-01-01T09:00")
    assert "Saved." in old.save(quota_total=3, closes="2031-01-01T09:00").text


def test_after_a_new_secret_key_every_difference_is_a_conflict(world, settings_tabs):
    old, new = settings_tabs()
    new.save(feedback="embargo")
    assert CONFLICT in old.save(shown="signed:with-another-key").text
    assert stored(world.task, "feedback") == ("embargo",)


def test_a_time_is_read_in_the_zone_that_its_label_showed(world, settings_tabs):
    (opens,) = stored(world.task, "opens")
    old, _ = settings_tabs()
    Campaign.objects.update(timezone="America/New_York")
    old.save(closes="2031-01-01T09:00", quota_total="none")  # refused, and shown in the new zone
    assert old.values["closes"] == ["2030-12-31T19:00:00"]
    old.save(quota_total="")
    assert stored(world.task, "opens", "closes") == (opens, datetime(2031, 1, 1, tzinfo=UTC))


@pytest.mark.parametrize("type_name", type_names())
def test_an_untouched_page_changes_nothing(world, tabs, type_name):
    task = world.add_task("new", type_name, [], description="Two\nlines\n")
    before = Task.objects.values().get(pk=task.pk)
    assert "Saved." in tabs(task.url("task-settings"), "feedback")[0].save().text
    assert Task.objects.values().get(pk=task.pk) == before


def test_an_old_page_keeps_a_colleagues_option(world, tabs):
    task = world.add_task("labels", "classification", [])
    old, new = tabs(task.url("task-settings"), "feedback")
    new.save(option_label="stance")
    old.save(option_id="key")
    (options,) = stored(task, "options")
    assert (options["label"], options["id"]) == ("stance", "key")


def test_an_old_list_of_questions_asks_before_it_replaces_a_newer_one(world, tabs):
    old, new = tabs("setup-questions", "form-0-label")
    new.save(**{"form-0-label": "Data"})
    assert CONFLICT in old.save(**{"form-0-label": "Model"}).text
    assert [q["label"] for q in stored(world.campaign, "run_questions")[0]] == ["Data"]
    old.save()
    assert [q["label"] for q in stored(world.campaign, "run_questions")[0]] == ["Model"]
