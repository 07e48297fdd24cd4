"""`formalrun assess` between the site and a mock endpoint, both on loopback."""

import signal
import socket
import subprocess
import threading
from collections import Counter
from types import SimpleNamespace

import pytest

from portal import cli
from portal.assessments.model_assessors import add_model, issue_token
from portal.campaigns.models import Role
from portal.cli import chat_endpoint, client
from tests.live import FORMALRUN, PATIENCE, wait_for
from tests.portal.cli.endpoints import completion, endpoint, served_site

KEY = "sk-made-up-0123456789"
UNITS = 6
GRADE = completion('{"score": 4}')


@pytest.fixture
def site(db):
    with served_site() as served:
        yield served


@pytest.fixture
def model(translated, site, tmp_path, monkeypatch, capsys):
    added = add_model(translated.open("da", "ann", sample=2), "judge", None)
    token = issue_token(added, translated.person("boss", Role.ORGANIZER))
    variables = {"ASSESS_TOKEN": token, "ENDPOINT_KEY": KEY, "URL": site.url}
    for name, value in variables.items():
        monkeypatch.setenv(f"FORMALRUN_{name}", value)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    monkeypatch.setattr(signal, "signal", lambda *arguments: None)
    monkeypatch.setattr(chat_endpoint, "PAUSES", (0.01, 0.01))
    monkeypatch.setattr(client, "PAUSES", ())

    def words(url, *flags):
        return ["assess", "--endpoint", url, "--model", "mock", *flags]

    def assess(url, *flags):
        status, printed = cli.main(words(url, *flags)), "".join(capsys.readouterr())
        assert KEY not in printed + site.received
        return status, printed

    return SimpleNamespace(assess=assess, words=words, token=token, failed=added.failed)


@pytest.fixture
def closed_port():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{unused.getsockname()[1]}/"


def times_asked(mock):
    return sorted(Counter(r.body["messages"][-1]["content"] for r in mock.requests).values())


def test_a_dry_run_a_limit_and_the_rest(model):
    two_at_once = threading.Barrier(2, timeout=PATIENCE)

    def respond(request):
        two_at_once.wait()
        return GRADE

    with endpoint(respond) as mock:
        status, printed = model.assess(mock.url, "--dry-run", "--limit", "5")
        assert (status, mock.requests, printed.count('"Candidate"')) == (0, [], 1)
        assert "Requests to send: 5." in printed
        assert "2 of 6 units have grades" in model.assess(mock.url, "--limit", "2")[1]
        flags = "--parallel", "2", "--parameter", "max_tokens=50"
        assert "6 of 6 units have grades" in model.assess(mock.url, *flags)[1]
        assert model.assess(mock.url)[0] == 0
        assert model.assess(mock.url, "--parameter", "temperature=null")[0] == 1
    assert times_asked(mock) == [1] * UNITS
    last = mock.requests[-1]
    assert (last.path, last.headers["Authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert (last.body["model"], last.body["temperature"], last.body["max_tokens"]) == (
        "mock",
        0,
        50,
    )
    assert model.token not in f"{last.headers} {last.body}"


def test_failures_are_counted_and_asked_again_on_request(model):
    replies = [
        completion('{"score": 101}'),
        completion('{"score": 4}', "length"),
        completion(None),
        (400, {"error": {"message": f"Too long for the key {KEY}"}}),
        None,
    ]
    with endpoint(lambda r: replies[r.number] if r.number < len(replies) else GRADE) as mock:
        assert "Graded: 1. Failed: 5." in model.assess(mock.url, "--parallel", "1")[1]
        assert "Too long for the key [key]" in str([each.problem for each in model.failed()])
        assert "Graded: 0. Failed: 0." in model.assess(mock.url)[1]
        assert "6 of 6 units have grades, and 0" in model.assess(mock.url, "--retry-failures")[1]
    assert times_asked(mock) == [1] + [2] * 5


@pytest.mark.parametrize(
    "headers",
    [
        {"Retry-After": "1"},
        {"Retry-After": "Sat, 01 Jan 2000 00:00:01 GMT", "Date": "Sat, 01 Jan 2000 00:00:00 GMT"},
    ],
    ids=["seconds", "date"],
)
def test_all_threads_wait_as_long_as_the_endpoint_asks(model, headers, monkeypatch):
    both_asked, is_waiting = threading.Barrier(2, timeout=PATIENCE), threading.Event()
    monkeypatch.setattr(chat_endpoint, "say", lambda message: is_waiting.set())

    def respond(request):
        if request.number < 2:
            both_asked.wait()
        if request.number == 0:
            return 429, {}, headers
        is_waiting.wait(PATIENCE)
        return GRADE

    with endpoint(respond) as mock:
        assert "Graded: 3. Failed: 0." in model.assess(mock.url, "--parallel=2", "--limit=3")[1]
    assert [1 <= r.time - mock.requests[1].time < 60 for r in mock.requests[2:]] == [True, True]


def test_it_stops_with_the_cause_and_blames_no_unit(model, closed_port):
    with endpoint(lambda request: GRADE) as elsewhere:
        causes = [
            ("FORMALRUN_ENDPOINT_KEY", (401, {"error": {"message": f"Incorrect key {KEY}"}})),
            ("Check --model", (404, {"error": "model 'mock' not found"})),
            ("Check --model", (200, {"hello": "world"})),
            ("redirects", (307, {}, {"Location": f"{elsewhere.url}/chat/completions"})),
            ("no more requests", (429, {"error": {"code": "insufficient_quota"}})),
            ("no more requests", (429, {}, {"Retry-After": "86400"})),
            ("does not answer", (503, {})),
        ]
        for advice, response in causes:
            with endpoint(lambda request, response=response: response) as mock:
                status, printed = model.assess(mock.url, "--parallel", "1")
            assert (status, advice in printed, len(times_asked(mock))) == (1, True, 1), printed
        assert "does not answer" in model.assess(closed_port)[1]
        assert elsewhere.requests == []
        assert "Graded: 6. Failed: 0." in model.assess(elsewhere.url)[1]


def test_it_stops_at_a_run_of_errors_and_at_another_model(model):
    with endpoint(lambda request: (400, {"message": "No such parameter"})) as mock:
        assert (model.assess(mock.url, "--parallel", "1")[0], len(mock.requests)) == (1, 5)
    with endpoint(lambda request: completion("4", model=f"mock-{request.number}")) as mock:
        status, printed = model.assess(mock.url, "--parallel", "1", "--retry-failures")
    assert (status, len(mock.requests), "this is mock-1" in printed) == (1, 2, True)


def test_an_error_too_long_for_the_site_does_not_block_the_journal(model):
    with endpoint(lambda request: (400, {"error": "x" * 3_000_000})) as mock:
        model.assess(mock.url, "--limit", "1")
    assert model.failed().count() == 1


def test_a_reply_outlives_a_lost_connection_to_the_site(model, site):
    def respond(request):
        site.is_down = request.number == 1
        return GRADE

    with endpoint(respond) as mock:
        status, printed = model.assess(mock.url, "--parallel", "1")
        assert (status, "No answer from" in printed) == (1, True)
        site.is_down = False
        assert "Requests to send: 4." in model.assess(mock.url, "--dry-run")[1]
        assert "6 of 6 units have grades" in model.assess(mock.url)[1]
    assert times_asked(mock) == [1] * UNITS


@pytest.mark.parametrize(("stop", "lost"), [(signal.SIGINT, 0), (signal.SIGTERM, 0), (9, 2)])
def test_no_unit_is_asked_twice_after_a_stop(model, stop, lost):
    may_answer = threading.Event()

    def respond(request):
        if request.number:
            may_answer.wait(PATIENCE)
        return None if lost and request.number in (1, 2) else GRADE

    with endpoint(respond) as mock:
        command = [*FORMALRUN, *model.words(mock.url, "--parallel", "2")]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            wait_for(lambda: len(mock.requests) == 3, "two requests under way")
            assert "Another formalrun assess" in model.assess(mock.url)[1]
            process.send_signal(stop)
            next((line for line in process.stderr if "Waiting" in line), None)
            may_answer.set()
            process.communicate(timeout=PATIENCE)
        assert process.returncode == (-9 if lost else 130)
        assert f"{UNITS - lost} of 6 units have grades, and {lost}" in model.assess(mock.url)[1]
    assert times_asked(mock) == [1] * UNITS
