"""`formalrun serve` with its real workers."""

import os
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from tests.live import Site, wait_for
from tests.portal.world import shifted

RUNS = "/campaigns/made-up/phases/formal/tasks/spans/runs/"


def upload(site, file):
    with site.api(site.token) as api:
        return api.post(RUNS, files={"file": (file.name, file.data)})


def measures_of(site, response):
    with site.api(site.token) as api:
        return wait_for(lambda: api.get(f"/runs/{response.json()['id']}/").json()["measures"], "it")


def processes():
    """Each living process's parent."""
    listing = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,stat="], text=True)
    rows = map(str.split, listing.splitlines())
    return {int(pid): int(parent) for pid, parent, state in rows if not state.startswith("Z")}


def descendants(pid):
    children = [child for child, parent in processes().items() if parent == pid]
    return children + [further for child in children for further in descendants(child)]


def test_twelve_parallel_uploads_against_a_quota_of_five_admit_five(small_site):
    """Pitfalls 4 and 10."""
    with small_site().start() as site:
        with ThreadPoolExecutor(12) as pool:
            repeats = list(pool.map(lambda _: upload(site, shifted(1)), range(6)))
            others = list(pool.map(lambda lines: upload(site, shifted(lines)), range(2, 14)))
            site.token, _ = site.add_user("rival", "made-up", "participant", "THEIRS")
            fresh = list(pool.map(lambda lines: upload(site, shifted(lines)), range(12)))

        assert sorted(response.status_code for response in repeats) == [200] * 5 + [202]
        assert sorted(response.status_code for response in others) == [202] * 4 + [429] * 8
        assert sorted(response.status_code for response in fresh) == [202] * 5 + [429] * 7
        admitted = {lines: r for lines, r in enumerate(fresh) if r.status_code == 202}
        names = sorted(response.json()["name"] for response in admitted.values())
        assert names == [f"THEIRS-0{number}" for number in range(1, 6)]
        for lines, response in admitted.items():
            matched = 2 * max(0, 10 - lines) + 20 - lines
            assert measures_of(site, response)["recall"] == pytest.approx(matched / 40)


def test_killed_workers_are_replaced_and_all_stop_with_the_server(small_site):
    site = small_site()
    (site.folder / "tasks.py").write_text("raise SystemExit('a stray file in the current folder')")
    site.start()
    wait_for(lambda: len(descendants(site.process.pid)) == 4, "two workers and their children")
    for pid in descendants(site.process.pid):
        with suppress(ProcessLookupError):  # a worker's child ends with it
            os.kill(pid, signal.SIGKILL)

    assert measures_of(site, upload(site, shifted(2)))["recall"] == pytest.approx(34 / 40)

    workers = set(descendants(site.process.pid))
    site.stop()
    assert site.process.returncode == 0
    assert workers
    assert workers.isdisjoint(processes())
    assert "Traceback" not in site.output


def test_a_busy_port_is_reported_plainly(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as other:
        done = Site(tmp_path).run("serve", "--port", other.getsockname()[1], check=False)
    assert done.returncode == 1
    assert "Choose another --host or --port" in done.stderr
    assert "Traceback" not in done.stderr


def test_user_add_names_what_is_wrong(small_site):
    site = small_site()
    calls = {
        "use one of: made-up": ["someone", "--campaign", "nope"],
        "username": ["no spaces", "--campaign", "made-up"],
        "is in the team OURS": ["teammate", "--campaign", "made-up", "--team", "OTHER"],
    }
    for expected, arguments in calls.items():
        done = site.run("user", "add", *arguments, "--role", "participant", check=False)
        assert (done.returncode, done.stdout) == (1, "")
        assert expected in done.stderr
