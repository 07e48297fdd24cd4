"""An import says what it will change, and undoes nothing that is newer than its file."""

import pytest

from portal.accounts.models import User
from portal.assessments.assignments import add_assessors, set_left_out
from portal.assessments.counted_judgments import counted_judgments
from portal.assessments.judgments import adjudicate, withdraw_adjudication
from portal.campaign_file.judging import import_judgments
from portal.cli import campaign as campaign_command
from portal.cli import main
from tasks.reading.files import File
from tests.portal.assessments.uploads import (
    Upload,
    assert_export_changes_nothing,
    edited,
    exported,
    import_file,
)
from tests.portal.judged import grades

HEADER = b"run,item,assessor,content,formed,total,status\n"
CAMPAIGN = """
slug = "made-up"
title = "Made up"
[[phases]]
slug = "formal"
title = "Formal run"
[[phases.tasks]]
slug = "summaries"
type = "poliinfo-summarization"
judgments = "g.csv"
"""


@pytest.fixture
def organizer(judged):
    return judged.world.client("organizer")


def counted(round):
    texts = dict(round.units.values_list("pk", "text"))
    return {
        texts[row.unit]: "".join(map(row.grades.get, round.form.names))
        for row in counted_judgments(round)
    }


@pytest.mark.parametrize("without", [(), ("row_version", "response_id")])
def test_an_older_export_changes_only_what_was_edited_in_it(judged, organizer, without):
    round = judged.open("assessor")
    for text in ("橋を直す", "港を作る", "駅を移す"):
        judged.grade(round, "assessor", text, "AAA", comment="first")
    file = edited(
        exported(organizer, round), lambda row: row["response"] == "港を作る", without, total="B"
    )
    judged.grade(round, "assessor", "橋を直す", "CCC")
    judged.grade(round, "assessor", "駅を移す", "AAA", comment="second")
    before = counted(round)

    upload = Upload(organizer, round, file)
    assert [change.line.response for change in upload.plan.older] == ["橋を直す", "駅を移す"]
    assert "The stored grades have changed since" in upload.text
    assert counted(round) == before
    assert "Older rows that were skipped: 2." in upload.confirm()
    assert counted(round) == {"橋を直す": "CCC", "港を作る": "AAB", "駅を移す": "AAA"}
    assert round.judgments().get(unit__text="駅を移す").comment == "second"

    Upload(organizer, round, file).confirm(with_older="on")
    assert counted(round)["橋を直す"] == "AAA"


def test_a_fresh_export_may_bring_an_earlier_grade_back(judged, organizer):
    round = judged.open("assessor")
    for codes in ("AAA", "AAC"):
        judged.grade(round, "assessor", "橋を直す", codes)
    Upload(
        organizer, round, edited(exported(organizer, round), lambda row: row["total"], total="A")
    ).confirm()
    assert counted(round) == {"橋を直す": "AAA"}


def test_an_older_export_undoes_no_decision_and_no_first_grade(judged, organizer):
    round = judged.open("assessor", "second")
    judged.grade(round, "second", "橋を直す", "AAA")
    unit = round.units.get(text="橋を直す")
    adjudicate(round, unit, grades("BBB"), "", judged.organizer)

    def is_to_do(row):
        return (row["assessor"], row["response"]) == ("assessor", "港を作る")

    file = edited(exported(organizer, round), is_to_do, **grades("AAA"))
    judged.grade(round, "assessor", "港を作る", "CCC")
    withdraw_adjudication(round, unit, judged.organizer)
    set_left_out(round.assessors.get(name="second"), True, None)
    assert "Older rows that were skipped: 3." in Upload(organizer, round, file).confirm()
    assert counted(round) == {"港を作る": "CCC"}


def test_an_import_does_only_what_its_preview_showed(judged, organizer):
    round = judged.open("assessor")
    upload = Upload(organizer, round, HEADER + b"OURS-01,2,assessor,A,A,A,")
    judged.grade(round, "assessor", "橋を直す", "CCC")
    assert "has changed since the preview" in upload.confirm()
    assert counted(round) == {"橋を直す": "CCC"}
    upload.confirm()
    assert counted(round) == {"橋を直す": "AAA"}

    upload = Upload(organizer, round, HEADER + b"OURS-01,2,assessor,B,B,B,")
    upload.confirm(cancel="")
    assert counted(round) == {"橋を直す": "AAA"}


def test_a_status_is_announced_and_logged_and_an_empty_one_changes_nothing(judged, organizer):
    round = judged.draft()
    import_file(round, File("g.csv", HEADER + b"OURS-01,2,ann,A,A,A,\nOURS-01,3,ann,B,B,B,"), None)
    upload = Upload(organizer, round, HEADER + b"OURS-01,2,ann,A,A,A,left-out")
    assert "leaves out all judgments of ann" in upload.text
    assert "Stored so far: 2." in upload.text
    assert "The judgments of ann no longer count." in upload.confirm()
    assert "out of round" in str(judged.world.campaign.events.first())
    assert "No change" in Upload(organizer, round, HEADER + b"OURS-01,2,ann,A,A,A,").text
    assert counted(round) == {}

    Upload(organizer, round, HEADER + b"OURS-01,2,ann,A,A,A,counted").confirm()
    assert len(counted(round)) == 2
    assert "again in round" in str(judged.world.campaign.events.first())


def test_a_repeated_campaign_file_undoes_nothing_and_its_own_edits_are_taken(judged):
    rows = [
        b"OURS-01,2,ann,A,A,A,counted",
        b"OURS-01,3,bob,A,A,A,counted",
        b"THEIRS-01,2,chair,B,B,B,adjudication",
        b"THEIRS-01,3,chair,B,B,B,adjudication",
    ]
    file = HEADER + b"\n".join(rows)
    import_judgments(judged.task, File("g.csv", file), None)
    round = judged.task.rounds.get()
    import_file(round, File("fix.csv", HEADER + b"OURS-01,2,ann,C,C,C,"), None)
    set_left_out(round.assessors.get(name="bob"), True, None)
    adjudicate(round, round.units.get(text="港を作る"), grades("CCC"), "", judged.organizer)
    withdraw_adjudication(round, round.units.get(text="駅を移す"), judged.organizer)

    import_judgments(judged.task, File("g.csv", file), None)
    assert counted(round) == {"橋を直す": "CCC", "港を作る": "CCC"}
    assert "holds: 4 (g.csv, line 3; g.csv, line 2;" in str(judged.world.campaign.events.first())
    import_judgments(judged.task, File("g.csv", file.replace(b"ann,A,A,A", b"ann,B,A,A")), None)
    assert counted(round)["橋を直す"] == "BAA"


def test_a_rounds_export_imports_as_no_change_at_every_stage(judged, organizer):
    round = judged.draft("assessor")
    assert_export_changes_nothing(organizer, round)
    organizer.post(round.url("round-open"))
    round.refresh_from_db()
    add_assessors(round, [User.objects.create_user("mean", "mean@example.org")], None)
    assert_export_changes_nothing(organizer, round)
    judged.grade(round, "assessor", "同じ答え", "XAB", comment="'=one\r\ntwo\x0b\rthree ")
    judged.grade(round, "assessor", "港を作る", "A")
    judged.grade(round, "mean", "橋を直す", "AAA", comment="- 1")
    adjudicate(round, round.units.get(text="同じ答え"), grades("BBB"), "'@", judged.organizer)
    set_left_out(round.assessors.get(name="mean"), True, None)
    assert_export_changes_nothing(organizer, round)


def test_the_command_names_the_older_rows_of_a_campaign_file(judged, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(campaign_command, "open_site", lambda folder: None)
    (tmp_path / "campaign.toml").write_text(CAMPAIGN)
    warnings = []
    for codes in (b"A,A,A", b"C,C,C", b"A,A,A"):
        (tmp_path / "g.csv").write_bytes(HEADER + b"OURS-01,2,ann," + codes + b",")
        assert main(["campaign", "import", str(tmp_path)]) == 0
        warnings.append("holds: 1 (g.csv, line 2)" in capsys.readouterr().err)
    assert warnings == [False, False, True]
    assert counted(judged.task.rounds.get()) == {"橋を直す": "CCC"}
