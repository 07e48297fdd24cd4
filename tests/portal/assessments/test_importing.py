import json

import pytest

from portal.assessments.counting import counted_judgments
from portal.assessments.exporting import judgment_lines
from portal.assessments.importing import import_file
from portal.assessments.models import Assessor, Judgment
from portal.assessments.pooling import runs_by_unit
from portal.assessments.recording import adjudicate
from portal.assessments.rounds import open_round
from portal.assessments.staffing import set_left_out
from portal.campaigns.models import Task
from portal.exchange.importer import import_campaign
from portal.exchange.judgments import import_judgments
from portal.exchange.sources import Folder
from portal.reports.standings import standings
from portal.reports.tables import ResultView
from portal.teams.viewer import Viewer
from tasks.judging_files import write_csv, write_xlsx
from tasks.judging_scores import LAYOUT
from tasks.problems import Refused
from tasks.reading.files import File
from tests.portal.judged import grades, work


def sheet(*rows):
    return File("grades.csv", "\n".join(["run,item,assessor,content,formed,total", *rows]).encode())


def test_the_campaign_file_gives_the_papers_sixty_cells_however_often_it_is_imported(
    db, shared_data
):
    folder = shared_data / "poliinfo"
    head, *_, last = (folder / "campaign.toml").read_text().split("[[phases.tasks]]")
    file = File("campaign.toml", f"{head}[[phases.tasks]]{last}".encode())
    for _ in range(2):
        campaign = import_campaign(file, Folder(folder))
    results = standings(Viewer.organizer(campaign), Task.objects.get())
    ours = {entry.run: entry.measures for entry in results.entries.values()}

    expected = json.loads((folder / "summarization/judgments-expected.json").read_text())
    cells = {
        (run, name): value
        for run, row in expected["runs"].items()
        for name, value in row["measures"].items()
    }
    assert len(cells) == 60
    found = {(run, name): ours[run][name] for run, name in cells}
    assert found == pytest.approx(cells, abs=expected["tolerance"])
    assert {measures["qq.judgments"] for measures in ours.values()} == {396}
    assert not Judgment.objects.filter(is_current=False).exists()

    table = ResultView.chosen(results.viewer, results.task, {"view": LAYOUT}).table()
    position = [column.key for column in table.columns].index("qq.total")
    totals = [value for (_, name), value in cells.items() if name == "qq.total"]
    average = table.rows[-1].cells[position].value
    assert average == pytest.approx(sum(totals) / len(totals), abs=expected["tolerance"])


def test_equal_rows_for_a_shared_unit_count_once(judged):
    round = judged.draft()
    file = sheet("OURS-01,Made-Up-00001,ann,A,B,C", "theirs-01,1,Ann,a,b,c")
    assert import_file(round, file, None) == (1, 0, 0)
    assert import_file(round, file, None) == (0, 0, 1)
    assert import_file(round, sheet("OURS-01,1,ann,B,B,C"), None) == (0, 1, 0)
    (row,) = counted_judgments(round)
    assert row.grades == grades("BBC")
    assert sorted(runs_by_unit(round)[row.unit]) == [judged.ours.pk, judged.theirs.pk]
    assert Judgment.objects.count() == 2


def test_every_bad_row_is_named_and_nothing_is_stored(judged):
    file = sheet(
        "OURS-01,1,ann,A,A,A",
        "THEIRS-01,1,ann,A,A,B",
        "OURS-02,1,ann,A,A,A",
        "OURS-01,4,ann,A,A,A",
        "OURS-01,2,ann,A,X,A",
        "OURS-01,2,teammate,A,A,A",
    )
    with pytest.raises(Refused) as refusal:
        import_file(judged.draft(), file, None)
    assert sorted((p.place.line, p.code) for p in refusal.value.problems) == [
        (3, "conflicting-rows"),
        (4, "unknown-run"),
        (5, "no-unit"),
        (6, "bad-grade"),
        (7, "own-team"),
    ]
    assert "grades.csv, line 2" in str(refusal.value)
    assert not Assessor.objects.exists()


def test_a_round_that_opens_after_an_import_hands_out_only_the_rest(judged):
    round = judged.draft("assessor", copies=1)
    import_file(round, sheet(*(f"OURS-01,{item},ann,A,A,A" for item in "123")), None)
    open_round(round, None)
    assert work(round)["assessor"] == {"港を作る", "駅を移す"}


@pytest.mark.parametrize("write", [write_csv, write_xlsx])
def test_an_export_brings_a_round_back_as_it_was(judged, write):
    round = judged.open("assessor", "second")
    judged.grade(round, "assessor", "同じ答え", "XAB", comment="=見事\nです")
    judged.grade(round, "assessor", "港を作る", "CCC")
    judged.grade(round, "second", "橋を直す", "AAA")
    adjudicate(round, round.units.get(text="港を作る"), grades("BBB"), "", judged.organizer)
    set_left_out(round.assessors.get(name="second"), True, None)
    file = File("export", write(round.form, judgment_lines(round)))

    assert import_file(round, file, None) == (0, 0, 4)
    copy = judged.draft()
    assert import_file(copy, file, None) == (4, 0, 0)
    assert counted_judgments(copy) == counted_judgments(round)
    assert judgment_lines(copy) == [line for line in judgment_lines(round) if line.grades]


def test_a_task_that_people_do_not_judge_takes_no_judgments(world):
    with pytest.raises(Refused, match=r"grades\.csv: People do not judge"):
        import_judgments(world.task, sheet(), None)
