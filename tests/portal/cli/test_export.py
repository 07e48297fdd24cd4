import pytest

from portal.cli import export, main
from portal.paper.models import Choice
from tests.portal.world import shifted


@pytest.fixture
def run_export(world, monkeypatch):
    monkeypatch.setattr(export, "open_site", lambda folder: None)  # the tests' site is open
    world.send(shifted(1))
    for figure in ("f-plot", "precision-recall", "difficulty"):  # drawing takes seconds
        Choice.objects.create(campaign=world.campaign, key=f"formal-spans-{figure}", included=False)
    return lambda out: main(["export", "made-up", "--out", str(out)])


def test_the_kit_goes_to_the_folder_and_the_notes_to_standard_error(run_export, tmp_path, capsys):
    run_export(tmp_path / "kit")
    assert "{formal-spans-overall/best/f/by}{OURS" in (tmp_path / "kit/numbers.tex").read_text()
    assert "Note: spans, Formal run: The task still takes runs." in capsys.readouterr().err


def test_a_file_in_place_of_the_folder_is_refused(run_export, tmp_path, capsys):
    (tmp_path / "kit").write_text("mine")
    assert run_export(tmp_path / "kit") == 1
    assert "cannot be written" in capsys.readouterr().err
