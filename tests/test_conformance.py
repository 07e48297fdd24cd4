"""`formalrun score` against the official scorers' values, on the campaigns' real files."""

import json
import os
import shlex
import subprocess
import sys

import pytest

from tests.needs import ROOT, SHARED, lacking

DATA = SHARED / "data"
# Without the data there is still one case, which `shared_data` skips or fails.
SUITES = sorted(str(path.parent.relative_to(DATA)) for path in DATA.rglob("cases.json")) or ["none"]


@pytest.mark.parametrize("suite", SUITES)
def test_every_case_matches_the_official_values(suite, shared_data):
    tool, cases = SHARED / "tools" / "conformance", shared_data / suite / "cases.json"
    if not tool.is_file():
        lacking(tool)
    environment = os.environ | {"FORMALRUN": shlex.join([sys.executable, "-m", "portal"])}
    done = subprocess.run(
        [sys.executable, tool, cases], env=environment, cwd=ROOT, capture_output=True, text=True
    )
    count = len(json.loads(cases.read_bytes())["cases"])
    assert (done.returncode, done.stdout) == (0, f"{count} of {count} cases match\n"), done.stderr
