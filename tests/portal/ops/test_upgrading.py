"""What each released version made still opens, and its examples still run.

The expected values are what that version showed; see backups/make_demo_site.py.
"""

import json
import re
import zipfile
from contextlib import closing
from dataclasses import replace

import pytest
import time_machine
from django.test import Client

from portal.accounts.models import User
from portal.assessments.models import Round
from portal.campaigns.models import Task
from portal.ops import migrate
from portal.ops.backups.backup import back_up
from portal.releases.archive.verify import verify
from portal.releases.models import Release
from tests.manual import Terminal, blocks_of
from tests.needs import ROOT
from tests.portal.ops.backups.make_demo_site import results_of
from tests.portal.ops.backups.sites import contents, members, restore_file, site_in

pytestmark = pytest.mark.parametrize(
    "kept", sorted((ROOT / "tests/kept").glob("format-*/")), ids=lambda folder: folder.name
)

# In the order in which a reader follows them; each needs only the ones before it.
PAGES = ["README.md", "docs/organizers.md", "docs/api.md", "docs/archive.md", "docs/types/*.md"]
PAGES += ["docs/participants.md", "docs/agreement-and-correlation.md"]
MOVED_MODELS = {
    "assessments.practice": "assessments.knownunit",
    "assessments.unit_runs": "assessments.unitrun",
    "runs.job": "jobs.job",
    "runs.pulse": "jobs.heartbeat",
    "significance.finding": "significance.significanceresult",
}


def unzipped(path, folder):
    with zipfile.ZipFile(path) as archive:
        archive.extractall(folder)
    return folder


def check_site(kept, tmp_path):
    """The site holds every row and file of the kept backup, and shows the same results."""
    shown = json.loads(members(kept / "shown.zip")["shown.json"])
    old_rows, old_files = contents(kept / "backup.zip")
    assert not back_up(tmp_path / "now.zip").lost
    rows, files = contents(tmp_path / "now.zip")
    rows |= {old: rows[new] for old, new in MOVED_MODELS.items()}
    assert [label for label, found in old_rows.items() if len(rows[label]) < len(found)] == []
    assert set(old_files) <= set(files)

    client = Client(headers={"Authorization": f"Token {shown['token']}"})
    client.force_login(User.objects.get(username="organizer"))
    with time_machine.travel(shown["at"]):
        results = results_of(lambda path: client.get(f"/api/v1{path}").json())
        assert results.keys() == shown["results"].keys()
        for task, old in shown["results"].items():
            assert [{key: row[key] for key in old[0]} for row in results[task]] == old

        release = Release.objects.get()
        pages = [release.get_absolute_url(), f"{release.get_absolute_url()}kit.zip"]
        pages += [round.get_absolute_url() for round in Round.objects.all()]
        pages += [task.url("results") for task in Task.objects.all()]
        assert [url for url in pages if client.get(url).status_code != 200] == []


def test_its_data_folder_opens_whole(kept, tmp_path, django_db_blocker):
    folder = unzipped(kept / "data-folder.zip", tmp_path / "site")
    with django_db_blocker.unblock(), site_in(folder):
        assert migrate.upgrade().is_file()  # the copy from before
        check_site(kept, tmp_path)


@pytest.mark.parametrize("vendor", ["sqlite", "postgresql"])
def test_its_backup_opens_whole(kept, vendor, new_site, tmp_path):
    with new_site(vendor):
        restore_file(kept / "backup.zip")
        check_site(kept, tmp_path)


def test_its_archive_verifies(kept):
    report = verify(kept / "archive.zip", [])
    assert report.passed, "\n".join(report.lines())


def test_its_examples_run_as_its_manual_shows(kept, tmp_path):
    """Wording may change, so only the scores that the manual shows are compared."""
    old = unzipped(kept / "examples.zip", tmp_path / "old")
    pages = [page for pattern in PAGES for page in sorted(old.glob(pattern))]
    blocks = [block for page in pages for block in blocks_of(page) if block.language == "sh"]
    with closing(Terminal(tmp_path, old / "examples")) as terminal:
        for block in blocks:
            if block.text.startswith("make "):
                continue
            if block.text.startswith("formalrun scorer"):
                terminal.environment["FORMALRUN_SCORER_TOKEN"] = terminal.scorer_token("words")
            scores = re.findall(r"(?<![\d.])\d+\.\d+(?![\d.])", block.shown or "")
            terminal.follow(replace(block, shown="...".join(["", *scores, ""]) if scores else None))
    assert (tmp_path / "paper/overview.tex").is_file()
