"""The files in deploy/, each read by its own tool."""

import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from tests.deploy.stack import DEPLOY, OURS, compose, program, services

pytestmark = pytest.mark.faults

UNITS = DEPLOY / "systemd"


def test_compose_asks_for_the_secrets_that_the_example_leaves_out(tmp_path):
    done = compose(tmp_path)
    assert done.returncode != 0
    assert "set it in .env" in done.stderr


def test_the_units_run_what_compose_runs(tmp_path):
    composed = services(tmp_path)
    started = {
        unit.stem.removeprefix("formalrun-"): shlex.split(
            re.search("ExecStart=/opt/formalrun/bin/(.*)", unit.read_text())[1]
        )
        for unit in UNITS.glob("*.service")
    }
    assert started == {name: each["command"] for name, each in composed.items() if "build" in each}
    wanted = re.findall(r"formalrun-(\S+)\.service", (UNITS / "formalrun.target").read_text())
    assert sorted(wanted) == sorted(started) == sorted(OURS)

    given = dict(re.findall(r"^(\w+)=(.*)", (UNITS / "formalrun.env").read_text(), re.MULTILINE))
    for name in ("FORMALRUN_PRODUCTION", "FORMALRUN_PROXIES", "FORMALRUN_PROXY_STAMPS"):
        assert {composed[service]["environment"][name] for service in OURS} == {given[name]}
    assert [name for name, each in composed.items() if "ports" in each] == ["proxy"]


def test_systemd_finds_no_fault_in_the_units(tmp_path):
    copy = shutil.copytree(UNITS, tmp_path / "units")
    for unit in copy.glob("*.service"):  # it checks that the program is there
        here = str(Path(sys.executable).parent)
        unit.write_text(unit.read_text().replace("/opt/formalrun/bin", here))
    units = [*copy.glob("*.service"), *copy.glob("*.target")]
    command = [program("systemd-analyze"), "verify", *units]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")


def test_only_the_images_build_stage_has_a_compiler():
    _, build, final = re.split("^FROM ", (DEPLOY / "Dockerfile").read_text(), flags=re.MULTILINE)
    assert re.search(r"apt-get install .*g\+\+", build.partition("pip install")[0])
    assert "apt-get" not in final


def test_no_older_django_storages_can_be_installed():
    project = tomllib.loads((DEPLOY.parent / "pyproject.toml").read_text())["project"]
    wanted = map(Requirement, project["optional-dependencies"]["production"])
    [versions] = [each.specifier for each in wanted if each.name == "django-storages"]
    assert list(versions.filter(["1.14", "1.14.5", "1.14.6"])) == ["1.14.6"]
