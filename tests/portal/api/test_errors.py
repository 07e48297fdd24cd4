"""Bad requests get problems, never a crash."""

import pytest
import time_machine
from django.test import Client

from portal.api.authentication import ChangeThrottle, RequestThrottle
from tasks.reading.files import File
from tests.portal.api.calls import API, CAMPAIGN, JSON, TASK, hours, refusal, upload
from tests.portal.world import shifted

pytestmark = pytest.mark.both_databases

HUGE = 10**30
ODD_VALUES = ["a\0b", "\ud800", "x" * 6000, HUGE, 1.5, None, [[]], {"a\0": ["\ud800"]}, [HUGE]]
ODD_BODIES = ["{", "[]", "null", "[" * 100_000, b"\xff\xfe\xfd", '{"a": ' + "9" * 5000 + "}"]


@pytest.fixture
def changes(world):
    """Each route that reads a body, with its fields."""
    world.campaign.run_questions = [{"name": "method"}]
    world.campaign.agreement = "For research only."
    world.campaign.save()
    world.change_task(official_rule="chosen")
    run = f"{API}runs/{world.send(shifted(1)).pk}/"
    return [
        ("post", f"{API}tokens/", ["name"]),
        ("post", f"{CAMPAIGN}agreement/", ["version"]),
        ("post", f"{CAMPAIGN}team/", ["code"]),
        ("patch", f"{CAMPAIGN}team/", ["organization", "system"]),
        ("post", f"{CAMPAIGN}team/register/", ["tasks"]),
        ("post", f"{CAMPAIGN}team/join/", ["secret"]),
        ("post", f"{CAMPAIGN}team/invitations/", ["email"]),
        ("post", f"{TASK}runs/", ["file", "description", "answers", "no_leaderboard"]),
        ("put", f"{TASK}official/", ["runs"]),
        ("patch", run, ["description", "answers", "no_leaderboard"]),
    ]


def test_odd_values_are_refused_in_every_field(ours, changes):
    for method, url, fields in changes:
        for field in fields:
            for value in ODD_VALUES:
                response = getattr(ours, method)(url, {field: value}, JSON)
                is_text = isinstance(value, int | float) and response.status_code in (200, 201)
                assert is_text or refusal(response)[0] == 400, (url, field, value)


def test_odd_answers_are_refused(ours, changes):
    for value in ("a\0b", "\ud800", "x" * 6000, [[]], {}):
        response = ours.patch(changes[-1][1], {"answers": {"method": value}}, JSON)
        assert refusal(response)[0] == 400, value


def test_odd_bodies_are_refused_by_every_route(ours, changes):
    for method, url, _ in changes:
        for body in ODD_BODIES:
            response = ours.generic(method, url, body, JSON)
            assert refusal(response) == (400, "not-a-json-object")
        assert refusal(ours.generic(method, url, " " * 2**21, JSON)) == (413, "too-large")
        assert refusal(ours.generic(method, url, "a", "text/plain"))[0] == 415
        assert refusal(ours.generic(method, url, "a", "multipart/form-data"))[0] == 400


@pytest.mark.parametrize("route", ["runs/", "check/"])
def test_a_missing_file_says_how_to_send_one(ours, route):
    for response in (
        ours.post(TASK + route),
        ours.post(TASK + route, {"file": "run.json"}),
        ours.post(TASK + route, {"description": "No file"}, JSON),
    ):
        assert response.status_code == 400
        assert "multipart/form-data" in response.json()["problems"][0]["message"]


def test_a_form_past_its_limits(ours):
    assert refusal(upload(ours, *[File("a.json", b"[]")] * 1001)) == (400, "too-many-files")
    assert refusal(upload(ours, shifted(1), extra=["a"] * 1001)) == (400, "too-many-fields")
    assert refusal(upload(ours, shifted(1), description="a" * 2**22)) == (413, "too-large")
    assert refusal(upload(ours, shifted(1), description="a\0b"))[0] == 400


@pytest.mark.parametrize("number", [str(HUGE), "9" * 5000, "-1", "%00"])
def test_an_odd_id_is_not_found(ours, number):
    for url in (f"{API}runs/{number}/", f"{API}runs/{number}/files/", f"{CAMPAIGN}data/{number}/"):
        assert refusal(ours.get(url)) == (404, "not-found")
    for url in (f"{API}tokens/{number}/", f"{CAMPAIGN}team/invitations/{number}/"):
        assert refusal(ours.delete(url)) == (404, "not-found")


def test_odd_queries(ours):
    for query in ("page=0", "page=x", "page_size=501", "page_size=%00", "measure=%00"):
        assert refusal(ours.get(f"{TASK}results/?{query}"))[0] == 400
    assert refusal(ours.get(f"{TASK}runs/?page_size=many"))[0] == 400
    assert refusal(ours.get(f"{TASK}runs/?page={HUGE}")) == (404, "not-found")


def test_a_wrong_method_or_token(ours):
    assert refusal(ours.delete(f"{TASK}results/")) == (405, "method-not-allowed")
    for header in ("Token", "Token a b", "Token \xff", "Token unknown", "Bearer key"):
        assert refusal(Client().get(f"{API}me/", headers={"Authorization": header}))[0] == 401


def test_problems_follow_accept_language(ours):
    def message(language):
        response = ours.post(f"{API}tokens/", {}, JSON, headers={"Accept-Language": language})
        return response.json()["problems"][0]["message"]

    assert message("en") == "This field is required."
    assert "必須" in message("ja")


def test_a_rate_limit_is_for_one_account_and_says_when_to_retry(world, ours, monkeypatch):
    monkeypatch.setitem(RequestThrottle.THROTTLE_RATES, "requests", "2/minute")
    assert [ours.get(TASK).status_code for _ in range(2)] == [200, 200]
    response = ours.get(TASK)
    assert refusal(response) == (429, "rate-limit")
    assert 0 < int(response["Retry-After"]) <= 60
    assert world.client("rival").get(TASK).status_code == 200
    with time_machine.travel(hours(0.02)):
        assert ours.get(TASK).status_code == 200


def test_too_many_changes_do_not_stop_polling(ours, monkeypatch):
    monkeypatch.setitem(ChangeThrottle.THROTTLE_RATES, "changes", "1/minute")
    run = upload(ours, shifted(1)).json()
    assert refusal(upload(ours, shifted(2))) == (429, "rate-limit")
    assert ours.get(f"{API}runs/{run['id']}/").status_code == 200
