from argparse import Namespace

import pytest

from portal.cli import export
from portal.paper.models import Choice
from tasks.problems import Refused
from tests.portal.world import shifted


@pytest.fixture
def run_export(world, monkeypatch):
    monkeypatch.setattr(export, "open_site", lambda folder: None)  # the tests' site is open
    world.send(shifted(1))
    for figure in ("f-plot", "precision-recall", "difficulty"):  # drawing takes seconds
        Choice.objects.create(campaign=world.campaign, key=f"formal-spans-{figure}", included=False)
    return lambda out: export.export_kit(Namespace(slug="made-up", out=out, data_dir=None))


def test_the_kit_goes_to_the_folder_and_the_notes_to_standard_error(run_export, tmp_path, capsys):
    run_export(tmp_path / "kit")
    assert "{formal-spans-overall/best/f/by}{OURS" in (tmp_path / "kit/numbers.tex").read_text()
    assert "Note: spans, Formal run: The task still takes runs." in capsys.readouterr().err


def test_a_file_in_place_of_the_folder_is_refused(run_export, tmp_path):
    (tmp_path / "kit").write_text("mine")
    with pytest.raises(Refused, match="cannot be written"):
        run_export(tmp_path / "kit")
