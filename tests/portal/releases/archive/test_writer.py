"""What an archive holds, and what it keeps to itself."""

import io

from django.utils import timezone

from portal.assessments.models import Round
from portal.assessments.rounds import close_round
from portal.releases.archive.record import Record
from portal.releases.archive.writer import write_archive
from portal.releases.archive_jobs import identifiable_assessors
from portal.releases.rounds import pseudonym
from portal.releases.snapshot import current_record
from portal.results.not_final import reasons_not_final
from portal.runs.models import Run
from portal.teams.models import Team
from tests.portal.judged import GOLD, Judged
from tests.portal.releases.archive.zips import archived, judge, record_of, verified, written
from tests.portal.world import GOLD_SPANS, shifted, spans_file, without_chance

RUNS = "tasks/formal/spans/runs"


def test_it_has_the_runs_as_sent_and_none_that_is_withdrawn_or_hidden(world):
    world.send(shifted(2))
    Run.objects.filter(pk=world.send(shifted(3)).pk).update(withdrawn=timezone.now())
    world.send(shifted(4), who="rival", hidden=True)
    members = archived(world.campaign)
    assert set(members) == {
        *("README.md", "record.json", "scores.csv", "judgments.csv", "SHA256SUMS"),
        f"{RUNS}/OURS-01/run.json",
    }
    assert members[f"{RUNS}/OURS-01/run.json"] == shifted(2).data
    (run,) = record_of(members)["tasks"][0]["runs"]
    assert run["scorings"][0]["measures"]["recall"] == (40 - 3 * 2) / 40
    assert not any(b"THEIRS" in data or b"OURS-02" in data for data in members.values())


def test_it_names_no_person_and_holds_no_comment_or_timing(world):
    judge(world)
    Team.objects.update(system="By ndcg@10. Write to someone@example.org.")
    members = archived(world.campaign, with_gold=True, with_documents=True)
    everything = b"".join(members.values()).decode()
    for secret in ("example.org", "private", "73.25", '"second"', ",second,", '"assessor"'):
        assert secret not in everything
    assert "By ndcg@10. Write to [address left out]." in everything
    assert record_of(members)["tasks"][1]["runs"][0]["human"]["qq.total"] == 1.5


def test_a_pseudonym_needs_the_sites_secret_and_differs_from_task_to_task(world, settings):
    other = world.add_task("other", "poliinfo-segmentation", [])
    names = {pseudonym(task, "assessor") for task in (world.task, world.task, other)}
    settings.SECRET_KEY = "another site's"
    assert len(names | {pseudonym(world.task, "assessor")}) == 3


def test_judgments_of_a_hidden_run_alone_are_left_out(world, tmp_path):
    judged = judge(world)
    Run.objects.filter(pk=judged.theirs.pk).update(hidden=True)
    members = archived(world.campaign, with_gold=True)
    units = record_of(members)["tasks"][1]["rounds"][0]["units"]
    assert [unit["runs"] for unit in units] == [["OURS-01"]] * 3
    assert verified(members, tmp_path)[0]


def test_gold_sheets_and_a_copy_of_the_gold_go_in_only_when_asked_for(world):
    judge(world)
    world.send(spans_file(GOLD_SPANS))
    without, asked = archived(world.campaign), archived(world.campaign, with_gold=True)
    everything = without_chance(b"\n".join(without.values()))
    assert [gold for gold in (GOLD[0].encode(), b"7101") if gold in everything] == []
    assert {name.split("/")[3] for name in asked.keys() - without.keys()} == {
        *("gold", "sheets", "runs")
    }


def test_a_stored_record_gives_the_same_bytes_whatever_happens_later(world):
    run = world.send(shifted(1))
    record, before, after = current_record(world.campaign), io.BytesIO(), io.BytesIO()
    write_archive(record, before, with_gold=True)
    Run.objects.filter(pk=run.pk).update(withdrawn=timezone.now())
    write_archive(Record.read(io.BytesIO(written(record))), after, with_gold=True)
    assert before.getvalue() == after.getvalue()


def test_odd_names_stay_text_and_inside_the_runs_folder(world, tmp_path):
    Team.objects.filter(pk=world.team.pk).update(code="=R&D_100% {東京}")
    world.send(spans_file(GOLD_SPANS[::-1], "../../a:b.json"))
    members = archived(world.campaign, with_gold=True)
    assert f"{RUNS}/=R&D_100% {{東京}}-01/a_b.json" in members
    assert ",'=R&D_100% {東京}-01," in members["scores.csv"].decode()
    assert verified(members, tmp_path)[0]


def test_the_warning_about_known_assessors_comes_only_when_a_participant_assessed(world):
    judged = judge(world)
    assert identifiable_assessors(current_record(world.campaign), with_gold=False) == []
    Round.objects.update(in_results=False)
    judged.close_task()
    round = judged.open("teammate", "rival")
    judged.grade(round, "teammate", "港を作る", "AAA")
    close_round(round, judged.organizer)
    (warning,) = identifiable_assessors(current_record(world.campaign), with_gold=False)
    assert warning.startswith("formal/summaries")
    assert "never graded" in warning


def test_an_open_round_is_left_out_and_the_organizer_is_told(world):
    judged = Judged(world)
    judged.grade(judged.open("assessor"), "assessor", "同じ答え", "AAA")
    task = record_of(archived(world.campaign))["tasks"][1]
    assert (task["rounds"], task["runs"][0]["human"]) == ([], {})
    codes = [problem.code for problem in reasons_not_final(judged.task)]
    assert codes == ["not-released", "being-scored", "being-judged"]
