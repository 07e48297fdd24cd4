"""What `verify` says of honest archives, and of changed ones."""

from importlib import import_module
from itertools import product

import pytest
from django.utils import timezone

from portal.campaign_file.importer import import_campaign
from portal.campaign_file.paths import Bundle
from portal.cli import main
from portal.releases.archive import verify
from portal.releases.archive.reader import BAD_MEMBER
from portal.runs.eligibility import Purpose, counts
from portal.runs.models import Run, Source, Status
from portal.teams.models import Team
from portal.web.organizer.setup.task_files import enter_baseline
from tasks.problems import Place, Refused
from tasks.reading.archives import pack
from tasks.reading.files import File
from tasks.types.poliinfo.segmentation import Segmentation
from tests.portal.releases.archive.zips import (
    archived,
    forged,
    judge,
    record_of,
    saved,
    verified,
    with_new_digests,
)
from tests.portal.runs.reading_task import add_reading_task, answers
from tests.portal.world import GOLD_SPANS, shifted, spans_file

RUN = "tasks/formal/spans/runs/OURS-01/run.json"
MEANS = [
    {"name": "plain", "label": "Plain", "measures": ["recall", "precision"], "normalise": False},
    {"name": "scaled", "label": "Scaled", "measures": ["recall", "f"], "normalise": True},
]


@pytest.fixture
def members(world):
    world.send(shifted(2))
    world.send(shifted(6))
    world.send(shifted(4), who="rival")
    world.change_task(derived_columns=MEANS, official_rule="best")
    return archived(world.campaign, with_gold=True)


def demo(world, package):
    files = import_module(f"tasks.types.{package}.demo").demo_files(timezone.now())
    campaign = import_campaign(next(f for f in files if f.name == "campaign.toml"), Bundle(files))
    world.score()
    return campaign, files


@pytest.mark.parametrize("package", ["classification", "kbp", "machine_reading", "stc3"])
def test_a_campaign_verifies_with_its_gold_inside_or_beside_it(world, tmp_path, package):
    campaign, files = demo(world, package)
    (gold := tmp_path / "gold").mkdir()
    for number, file in enumerate(files):
        (gold / f"renamed-{number}").write_bytes(file.data)
    whole, bare = archived(campaign, with_gold=True, with_documents=True), archived(campaign)
    for passed, said in verified(whole, tmp_path), verified(bare, tmp_path, gold):
        assert passed, said
        assert said.endswith("every file and every number agrees.")
    passed, said = verified(bare, tmp_path)
    assert not passed
    assert "--gold PATH" in said
    assert "Differs" not in said


def test_without_documents_only_the_measures_that_need_them_go_unchecked(world, tmp_path):
    members = archived(demo(world, "kbp")[0], with_gold=True)
    passed, said = verified(members, tmp_path)
    assert passed
    assert "rest on the documents" in said
    assert "Verified in part" in said
    record = record_of(members)
    task = next(task for task in record["tasks"] if task["basis"])
    assert all("correct." in name for name in task["rest_on_documents"])
    task["runs"][0]["scorings"][2]["measures"]["recall"] += 0.01
    passed, said = verified(forged(members, record), tmp_path)
    assert not passed
    assert "(anydoc), recall: the archive has" in said


def test_first_stages_and_baselines_are_scored_again_from_zipped_gold(world, tmp_path):
    task = add_reading_task(world)
    world.send(answers("1222"), task=task)
    world.send(answers("1112"), task=task)
    enter_baseline(task, "first", world.users["organizer"])
    world.score()
    members = archived(world.campaign)
    assert {name.split("/")[4] for name in members if "/" in name} == {"OURS-01", "OURS-02"}
    (tmp_path / "gold.zip").write_bytes(pack(task.basis.gold.files.as_sent()))
    passed, said = verified(members, tmp_path, tmp_path / "gold.zip")
    assert passed
    assert "Not checked" not in said


def test_a_gold_that_has_no_baseline_verifies_without_its_sheet(world, tmp_path):
    toml = """
        slug = "texts"
        title = "Made up"
        teams = [{ code = "AOBA" }]
        [[phases]]
        slug = "formal"
        tasks = [{ slug = "t", type = "generation", gold = "gold.csv", runs = "AOBA-01.csv" }]
    """
    gold, run = b"id,reference\n1,It is noon.\n", b"id,text\n1,It is late.\n"
    files = [File("campaign.toml", toml.encode()), File("gold.csv", gold), File("AOBA-01.csv", run)]
    campaign = import_campaign(files[0], Bundle(files))
    world.score()
    (tmp_path / "gold.csv").write_bytes(gold)
    passed, said = verified(archived(campaign), tmp_path, tmp_path / "gold.csv")
    assert passed, said


def test_other_gold_is_not_taken_for_the_gold(world, tmp_path):
    world.send(shifted(2))
    (tmp_path / "gold.json").write_bytes(spans_file(GOLD_SPANS[::-1]).data)
    passed, said = verified(archived(world.campaign), tmp_path, tmp_path / "gold.json")
    assert not passed
    assert "need version 1 of the gold" in said
    assert "Differs" not in said


def test_one_changed_byte_of_a_run_is_named(members, tmp_path):
    assert verified(members, tmp_path)[0]
    changed = {**members, RUN: members[RUN].replace(b"7103", b"7104")}
    for attempt in changed, with_new_digests(changed):
        passed, said = verified(attempt, tmp_path)
        assert not passed
        assert f"Differs: {RUN}: the file has changed" in said

    record = record_of(members)
    record["tasks"][0]["runs"][0]["files"][0]["sha256"] = File("", changed[RUN]).digest
    passed, said = verified(forged(changed, record), tmp_path)
    assert not passed
    assert "OURS-01, recall: the archive has 0.85, and computing it again gives 0.825" in said


def test_every_kind_of_changed_number_is_named_though_all_digests_agree(world, members, tmp_path):
    judge(world)
    members = archived(world.campaign, with_gold=True)
    record = record_of(members)
    spans, summaries = record["tasks"]
    assert [run["derived"]["scaled"] for run in spans["runs"]] == pytest.approx([1, -1, 0])
    spans["runs"][0]["scorings"][0]["measures"]["precision"] += 1e-9
    spans["runs"][0]["scorings"][0]["coverage"][""][0] = 2
    del spans["runs"][1]["scorings"][0]["measures"]["precision"]
    spans["runs"][2]["derived"]["scaled"] = 0.5
    spans["rankings"][0]["ranks"]["THEIRS-01"] = 1
    summaries["runs"][0]["human"]["qq.total"] = 2.0
    summaries["rounds"][0]["units"][0]["key"] = "0" * 64
    passed, said = verified(forged(members, record), tmp_path)
    assert not passed
    for place in (
        "spans, OURS-01, precision: the archive has 0.850000001",
        "spans, OURS-01, coverage[].answered: the archive has 2",
        "spans, OURS-02: the archive lacks precision",
        "spans, THEIRS-01, scaled: the archive has 0.5, and computing it again gives 0.0",
        "spans, rank by f, THEIRS-01: the archive has 1, and computing it again gives 2",
        "summaries, OURS-01, qq.total: the archive has 2.0, and computing it again gives 1.5",
        "item 00001: another response was judged",
    ):
        assert place in said


def test_a_score_changed_in_the_csv_alone_is_named(members, tmp_path):
    listed = members["scores.csv"].replace(b"recall,0.85", b"recall,0.95")
    passed, said = verified(with_new_digests({**members, "scores.csv": listed}), tmp_path)
    assert not passed
    assert "OURS-01, scorer, recall): it has 0.95, and record.json has 0.85" in said


def test_missing_and_added_files_are_named_and_a_zipped_folder_is_fine(members, tmp_path):
    assert verified({f"folder/{name}": data for name, data in members.items()}, tmp_path)[0]
    members["../escaped"] = members.pop(RUN)
    (inner := tmp_path / "inner").mkdir()
    passed, said = verified(members, inner)
    assert not passed
    assert f"{RUN}: the file is missing" in said
    assert "../escaped: SHA256" in said
    assert not (tmp_path / "escaped").exists()


def test_another_scorer_version_is_told_from_another_number(members, tmp_path, monkeypatch):
    record = record_of(members)
    record["tasks"][0]["runs"][0]["scorings"][0]["measures"]["gold_lines"] = 0
    assert "another scorer" not in verified(forged(members, record), tmp_path)[1]
    monkeypatch.setattr(Segmentation, "version", "99")
    passed, said = verified(members, tmp_path)
    assert passed
    assert "here it is version:99" in said
    passed, said = verified(forged(members, record), tmp_path)
    assert not passed
    assert "Differs, by another scorer version: formal/spans, OURS-01" in said
    assert "Differs:" not in said


def test_a_damaged_or_foreign_zip_gets_a_clear_error(members, tmp_path, capsys):
    path = tmp_path / "given.zip"

    def said(data):
        path.write_bytes(data)
        assert main(["verify", str(path)]) == 1
        return "".join(capsys.readouterr())

    def problem(data):
        printed = said(data)
        with pytest.raises(Refused) as refused:
            verify.verify(path)
        [found] = refused.value.problems
        assert str(found) in printed
        return found

    def with_record(old, new):
        changed = {**members, "record.json": members["record.json"].replace(old, new, 1)}
        return saved(changed, tmp_path).read_bytes()

    good = saved(members, tmp_path).read_bytes()
    assert problem(good[:-40]).code == "no-zip"
    assert str(BAD_MEMBER(Place(RUN))) in said(good.replace(b"7103", b"7104", 1))
    assert problem(pack([File("record.json", b"[]")])).code == "foreign-zip"
    assert problem(pack([File("notes.txt", b"")])).code == "foreign-zip"
    later = problem(with_record(b'"version": 3', b'"version": 4'))
    assert (later.code, later.parameters["found"]) == ("archive-version", "4")
    bad = problem(with_record(b'"recall": 0.85', b'"recall": "high"'))
    assert bad.code == "bad-record"
    assert bad.place.field.startswith("tasks.0.runs.0.scorings.0.measures.recall")
    assert "stopped with IndexError" in said(with_record(b'"sheet": 0', b'"sheet": 7'))
    assert main(["verify", str(tmp_path / "absent.zip")]) == 1


def without_the_winner(task):
    task["rankings"][0]["ranks"] = {"THEIRS-01": 1}


def upside_down(task):
    task["rankings"][0] |= {"higher_is_better": False, "ranks": {"OURS-01": 2, "THEIRS-01": 1}}


def with_an_imported_f(task):
    task["runs"][2]["imported"] = {"f": 0.99}
    task["rankings"][0]["ranks"] = {"OURS-01": 2, "THEIRS-01": 1}


@pytest.mark.parametrize(
    ("forge", "fault"),
    [
        (without_the_winner, "OURS is official, and has no rank"),
        (upside_down, "the wrong way"),
        (with_an_imported_f, "THEIRS-01: f is no imported column"),
    ],
)
def test_another_winner_does_not_pass(members, tmp_path, forge, fault):
    record = record_of(members)
    forge(record["tasks"][0])
    passed, said = verified(forged(members, record), tmp_path)
    assert not passed
    assert fault in said


def test_the_verifier_and_the_site_agree_on_who_may_be_official():
    """With every flag that a run has. A record holds no hidden run."""
    flags = [f.name for f in Run._meta.fields if f.get_internal_type() == "BooleanField"]
    flags.remove("hidden")
    for source, *values in product(Source.values, *[(False, True)] * len(flags)):
        facts = {"source": source, **dict(zip(flags, values, strict=True))}
        run = Run(team=Team(), **facts)
        run.status = Status.SCORED
        assert verify.may_be_official(facts) == counts(run, Purpose.RANKING), facts
