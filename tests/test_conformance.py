"""`formalrun score` against the official scorers' values, on the campaigns' real files."""

import json
import os
import shlex
import subprocess
import sys

import pytest

from tests.needs import ROOT, SHARED, lacking

FOLDERS = ("data", "cases/ordinary-files", "cases/campaigns")
SUITES = [
    str(path.parent.relative_to(SHARED))
    for folder in FOLDERS
    for path in sorted((SHARED / folder).rglob("cases.json"))
]


@pytest.mark.usefixtures("shared_data")
@pytest.mark.parametrize("suite", SUITES or FOLDERS)
def test_every_case_matches_the_official_values(suite):
    tool, cases = SHARED / "tools" / "conformance", SHARED / suite / "cases.json"
    if not tool.is_file():
        lacking(tool)
    environment = os.environ | {"FORMALRUN": shlex.join([sys.executable, "-m", "portal"])}
    done = subprocess.run(
        [sys.executable, tool, cases], env=environment, cwd=ROOT, capture_output=True, text=True
    )
    count = len(json.loads(cases.read_bytes())["cases"])
    assert (done.returncode, done.stdout) == (0, f"{count} of {count} cases match\n"), done.stderr
