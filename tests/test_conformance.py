"""`formalrun score` against the official scorers' values, on the campaigns' real files."""

import json
import os
import shlex
import subprocess
import sys

import pytest

from tests.needs import ROOT, SHARED, lacking

FOUNDING = sorted(
    str(path.parent.relative_to(SHARED)) for path in SHARED.glob("data/**/cases.json")
)
OTHERS = ["cases/ordinary-files", "cases/campaigns/semeval25-emotions", "cases/campaigns/wmt22"]


@pytest.mark.usefixtures("shared_data")
@pytest.mark.parametrize("suite", [*FOUNDING, *OTHERS])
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
