"""Short ways to call the API. Addresses are spelt out, since outside scripts rely on them."""

from datetime import timedelta

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from tests.portal.world import as_upload

API = "/api/v1/"
CAMPAIGN = f"{API}campaigns/made-up/"
TASK = f"{CAMPAIGN}phases/formal/tasks/spans/"
JSON = "application/json"


def upload(client, *files, to=f"{TASK}runs/", **fields):
    return client.post(to, {"file": [as_upload(file) for file in files], **fields})


def refusal(response):
    """The status, and the code of each problem."""
    problems = response.json()["problems"]
    assert all(problem["message"] for problem in problems)
    return response.status_code, *(problem["code"] for problem in problems)


def hours(count):
    return timezone.now() + timedelta(hours=count)


def count_queries(client, url):
    with CaptureQueriesContext(connection) as queries:
        assert client.get(url).status_code == 200
    return len(queries)
