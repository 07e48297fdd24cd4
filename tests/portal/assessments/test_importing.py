import json
from importlib import import_module

import pytest
from django.apps import apps
from django.urls import reverse
from sklearn.metrics import cohen_kappa_score

from portal.assessments.assignments import set_left_out
from portal.assessments.counted_judgments import counted_judgments
from portal.assessments.exporting import judgment_lines
from portal.assessments.judgments import adjudicate
from portal.assessments.models import Assessor, Judgment
from portal.assessments.progress import round_progress
from portal.assessments.review import select_units
from portal.assessments.rounds import close_round, open_round
from portal.campaign_file.importer import import_campaign
from portal.campaign_file.judging import import_judgments
from portal.campaign_file.paths import Folder
from portal.campaigns.models import Task
from portal.results.standings import standings
from portal.results.tables import ResultView
from portal.runs.models import Run
from portal.statistics.agreement import round_agreement
from portal.teams.permissions import Viewer
from tasks.judging.files import write_csv, write_xlsx
from tasks.judging.scores import LAYOUT
from tasks.problems import Refused
from tasks.reading.files import File
from tests.portal.assessments.uploads import import_file
from tests.portal.judged import grades, problems_of, work
from tests.portal.releases.archive.zips import archived, record_of, verified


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


def totals(judged):
    """Each judged run's mean of the question `total`, with A = 2, and its number of judgments."""
    entries = standings(judged.world.viewer("organizer"), judged.task).entries.values()
    return {
        e.run: (e.measures["qq.total"], e.measures["qq.judgments"]) for e in entries if e.measures
    }


def test_a_row_counts_only_for_the_run_that_it_names(judged):
    round = judged.draft()
    import_file(round, sheet("OURS-01,1,ann,A,A,A", "THEIRS-01,2,ann,C,C,C"), None)
    assert totals(judged) == {"OURS-01": (2, 1), "THEIRS-01": (0, 1)}
    assert [(share.done, share.total) for _, share in round_progress(round).by_run] == [(1, 1)] * 2
    assert [(line.run, line.item) for line in judgment_lines(round)] == [
        ("OURS-01", "00001"),
        ("THEIRS-01", "00002"),
    ]


def test_an_assessor_may_grade_one_output_differently_for_two_runs(judged):
    round = judged.draft()
    file = sheet("OURS-01,Made-Up-00001,ann,A,A,A", "theirs-01,1,Ａｎｎ,a,a,a")
    assert import_file(round, file, None) == (2, 0, 0)
    assert import_file(round, file, None) == (0, 0, 2)
    assert import_file(round, sheet("OURS-01,1,ann,B,B,B"), None) == (0, 1, 0)
    assert totals(judged) == {"OURS-01": (1, 1), "THEIRS-01": (2, 1)}
    assert (Assessor.objects.count(), Judgment.objects.filter(is_current=False).count()) == (1, 1)

    page = judged.world.client("organizer").get(round.url("round-units"), {"show": "all"}).text
    assert sorted(page.count(f"For no. {n} of the 2 runs") for n in "12") == [1, 2]
    assert round_progress(round).whole.done == 2
    assert select_units(round, "disputed") == []


def test_a_file_changes_a_judgment_from_the_screen_for_one_run_only(judged):
    round = judged.open("assessor", copies=1)
    judged.grade(round, "assessor", "同じ答え", "AAA")
    assert import_file(round, sheet("OURS-01,1,assessor,C,C,C"), None) == (0, 1, 0)
    assert totals(judged) == {"OURS-01": (0, 1), "THEIRS-01": (2, 1)}
    exported = File("export.csv", write_csv(round.form, judgment_lines(round)))
    assert import_file(round, exported, None) == (0, 0, 2)

    judged.grade(round, "assessor", "同じ答え", "BBB")
    assert totals(judged) == {"OURS-01": (1, 1), "THEIRS-01": (1, 1)}


def test_an_imported_adjudication_holds_for_its_run_and_one_on_the_site_for_all(judged):
    round = judged.open("assessor", copies=1)
    judged.grade(round, "assessor", "同じ答え", "AAA")
    rows = b"run,item,assessor,content,formed,total,status\nOURS-01,1,chair,C,C,C,adjudication"
    import_file(round, File("ruling.csv", rows), None)
    assert totals(judged) == {"OURS-01": (0, 1), "THEIRS-01": (2, 1)}
    page = judged.world.client("organizer").get(round.url("round-units"), {"show": "adjudicated"})
    assert "of the 2 runs with this output" in page.text

    adjudicate(round, round.units.get(text="同じ答え"), grades("BBB"), "", judged.organizer)
    assert totals(judged) == {"OURS-01": (1, 1), "THEIRS-01": (1, 1)}


def test_agreement_compares_differing_grades_run_by_run(judged):
    round = judged.draft()
    given = {"OURS-01,1": "AA", "THEIRS-01,1": "CC", "OURS-01,2": "AB", "THEIRS-01,2": "BB"}
    rows = [
        f"{output},{who},A,A,{code}"
        for output, codes in given.items()
        for who, code in zip(("ann", "bob"), codes, strict=True)
    ]
    import_file(round, sheet(*rows), None)

    def kappa_and_units():
        return [cell.value for cell in round_agreement(round)["questions"].rows[-1].cells[3:5]]

    assert kappa_and_units() == [pytest.approx(cohen_kappa_score(list("ACAB"), list("ACBB"))), 4]
    Run.objects.filter(pk=judged.theirs.pk).update(hidden=True)
    assert kappa_and_units()[1] == 2


def test_an_archive_of_differing_grades_verifies(judged, tmp_path):
    round = judged.draft()
    rows = ["OURS-01,1,ann,A,A,A", "THEIRS-01,1,ann,C,C,C", "OURS-01,1,bob,B,B,B"]
    import_file(round, sheet(*rows), None)
    close_round(round, None)
    judged.world.score()
    members = archived(judged.world.campaign, with_gold=True)
    runs = record_of(members)["tasks"][-1]["runs"]
    assert [run["human"]["qq.total"] for run in runs] == [1.5, 0]
    passed, said = verified(members, tmp_path)
    assert passed, said


def test_judgments_from_an_earlier_version_are_corrected_by_their_file(judged):
    round, client = judged.draft(), judged.world.client("organizer")
    file = sheet("OURS-01,1,ann,A,A,A", "THEIRS-01,2,ann,C,C,C")
    import_file(round, file, None)
    Judgment.objects.update(run=None)  # as that version stored them
    migration = import_module("portal.assessments.migrations.0005_mark_earlier_rounds")
    migration.mark_imported_judgments(apps, None)
    assert Judgment.objects.get(run_is_unknown=True).unit.text == "同じ答え"
    assert totals(judged) == {"OURS-01": (2, 1), "THEIRS-01": (1, 2)}
    pages = (round.url("round"), reverse("organize", args=["made-up"]))
    import_file(round, File("export.csv", write_csv(round.form, judgment_lines(round))), None)
    assert all("Import the original files again" in client.get(page).text for page in pages)

    import_file(round, file, None)
    assert totals(judged) == {"OURS-01": (2, 1), "THEIRS-01": (0, 1)}
    assert not any("Import the original files again" in client.get(page).text for page in pages)


def test_every_bad_row_is_named_and_nothing_is_stored(judged):
    file = sheet(
        "OURS-01,1,ann,A,A,A",
        "OURS-01,1,ann,A,A,B",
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
    assert work(round)["assessor"] == {"同じ答え", "港を作る", "駅を移す"}
    import_file(round, sheet("THEIRS-01,1,bob,A,A,A"), None)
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

    assert import_file(round, file, None) == (0, 0, 5)
    copy = judged.draft()
    assert import_file(copy, file, None) == (5, 0, 0)
    assert counted_judgments(copy) == counted_judgments(round)
    assert judgment_lines(copy) == [line for line in judgment_lines(round) if line.grades]


def test_a_task_that_people_do_not_judge_takes_no_judgments(world):
    (problem,) = problems_of(import_judgments, world.task, sheet(), None)
    assert (problem.code, problem.place.file) == ("not-judged", "grades.csv")
