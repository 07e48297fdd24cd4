"""Between an upgrade of a scorer and the re-scoring. All files are made up."""

import pytest
from django.urls import reverse

from portal.campaigns import parse_cache
from portal.jobs.queues import UPLOADS
from portal.paper.build import build_paper
from portal.results.not_final import reasons_not_final
from portal.results.standings import standings
from portal.results.tables import ResultView
from portal.runs import scorer
from portal.runs.models import Run, Scoring
from portal.runs.rescoring import set_subset
from portal.runs.scoring_queue import queue_scorings
from portal.statistics.significance import computed
from portal.statistics.significance_input import SignificanceInput
from scoring.measures import Measure, ratio
from scoring.tallies import Tallies, Tally
from tasks.base import Checked
from tasks.problems import Fault, Place, Refused
from tasks.reading.files import File
from tasks.scheme import Coverage, Layout, Scheme, Shown
from tasks.types.poliinfo.segmentation import Segmentation
from tasks.types.poliinfo.summarization import Summarization
from tasks.types.ranking.task import Ranking
from tests.portal.releases.archive.zips import archived, forged, judge, record_of, verified
from tests.portal.route_walk import TABLES, answers, routes_of
from tests.portal.world import GOLD_SPANS, as_upload, shifted, spans_file

CAUSE = "a made-up cause that quotes gold"
NOW_REFUSED = Fault("made-up", CAUSE)
LATER = "Scored by a later version of the scorer"


def restart():
    for cached in (
        parse_cache._gold,
        parse_cache._sheet,
        parse_cache._answers,
        scorer._gold_problems,
    ):
        cached.cache_clear()


@pytest.fixture
def upgrade(monkeypatch):
    """Installs version 99 of the types. Each keyword names a method and the files it refuses."""

    def refusing(method, files):
        def stricter(self, given, *more):
            if files is None or {file.digest for file in files} & {file.digest for file in given}:
                raise Refused(NOW_REFUSED(Place(given[0].name, 4)))
            return method(self, given, *more)

        return stricter

    def install(*kinds, **refused):
        for kind in kinds or [Segmentation]:
            monkeypatch.setattr(kind, "corrections", {kind.version: "Old news.", "99": "Ties."})
            monkeypatch.setattr(kind, "version", "99")
            for name, files in refused.items():
                monkeypatch.setattr(kind, name, refusing(getattr(kind, name), files))
        restart()

    yield install
    restart()


def page(world, url, who="organizer"):
    answer = world.client(who).get(url)
    assert answer.status_code == 200
    return answer.text


def dashboard(world):
    return page(world, reverse("organize", args=[world.campaign.slug]))


def press(world, task, route, data=None, **more):
    answer = world.client("organizer").post(task.url(route, **more), data, follow=True)
    world.score()
    task.refresh_from_db()
    return answer


def accept(world, task):
    press(world, task, "rescoring-accept", basis_id=task.proposed_basis_id)


def values(world, name="recall", task=None):
    entries = standings(world.viewer("organizer"), task or world.task).entries.values()
    return [entry.measures.get(name) for entry in entries]


def test_the_correction_is_named_until_the_rescoring_is_accepted(world, upgrade):
    world.send(shifted(2))
    upgrade()
    assert "A corrected scorer is available" in dashboard(world)
    assert "<li>Ties.</li>" in dashboard(world)
    assert "Old news." not in dashboard(world)
    press(world, world.task, "rescoring-upgrade")
    assert "<li>Ties.</li>" in page(world, world.task.url("rescoring"))
    accept(world, world.task)
    assert "Ties." not in dashboard(world) + page(world, world.task.url("rescoring"))
    assert world.task.gold_versions.count() == 1


def test_a_table_of_two_scorers_says_so_and_is_neither_tested_nor_released(world, upgrade):
    world.send(shifted(2))
    upgrade()
    assert LATER not in page(world, world.task.url("results"), "anonymous")
    run = world.send(shifted(1), who="rival")
    for route in ("results", "results-csv", "results-latex"):
        assert LATER.encode() in world.client("anonymous").get(world.task.url(route)).getvalue()
    entries = standings(world.viewer("anonymous"), world.task).entries.values()
    assert [entry.run for entry in entries if entry.notes] == ["THEIRS-01"]
    assert "upgraded before this run" in page(world, run.get_absolute_url(), "rival")
    assert "two-scorers" in [problem.code for problem in reasons_not_final(world.task)]
    with pytest.raises(Refused, match="re-score every run"):
        computed(SignificanceInput.of(ResultView.chosen(world.viewer("organizer"), world.task, {})))

    press(world, world.task, "rescoring-upgrade")
    accept(world, world.task)
    assert LATER not in page(world, world.task.url("results"))
    assert "two-scorers" not in [problem.code for problem in reasons_not_final(world.task)]


def test_the_paper_is_made_while_a_judged_task_has_two_scorers(world, upgrade):
    judged = judge(world)
    upgrade(Summarization)
    judged.ours.scorings.all().delete()
    queue_scorings([judged.ours], judged.task.basis, UPLOADS)
    world.score()
    assert "different versions of the scorer" in page(world, reverse("paper", args=["made-up"]))
    assert LATER in repr(build_paper(world.campaign))
    answer = world.client("organizer").get(judged.task.url("correlation"))
    assert (answer.status_code, "re-score every run" in answer.text) == (409, True)


def test_each_run_is_measured_with_the_outline_of_its_own_scorer(world, upgrade, monkeypatch):
    """Version 99 has other tallies, and a key in its outline says so."""

    def scheme(self, outline):
        measure = Measure("AP", "AP", ratio(outline.get("column", "AP"), "topics"))
        return Scheme([measure], "AP", [Layout("main", "", [Shown("AP", "AP")])], (), (), ["AP"])

    qrels = [File("qrels", b"1 0 a 1\n2 0 a 1\n")]
    task = world.add_task("search", "ranking", qrels, options={"measures": "AP"})
    old = world.send(File("run", b"1 Q0 a 1 1 t\n"), task=task)
    rows = [Tally(topic, {"topics": 1, "new": 0.25}) for topic in "12"]
    monkeypatch.setattr(Ranking, "tally", lambda *given: Tallies.of(["topics", "new"], rows))
    monkeypatch.setattr(Ranking, "outline", lambda *given: {"parts": [], "column": "new"})
    monkeypatch.setattr(Ranking, "scheme", scheme)
    upgrade(Ranking)
    new = world.send(File("run", b"2 Q0 a 1 1 t\n"), task=task)

    assert values(world, "AP", task) == [0.5, 0.25]
    set_subset(task, ["1"])
    assert [run.current_scoring().feedback for run in (old, new)] == [{"AP": 1}, {"AP": 0.25}]
    old_items, new_items = (
        page(world, reverse("run-items", args=["made-up", run.pk])) for run in (old, new)
    )
    assert ("1.000" in old_items, "earlier version" in old_items) == (True, True)
    assert ("0.250" in new_items, "earlier version" in new_items) == (True, False)


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize(
    "refused", [{"read_gold": None, "read_sheet": None}, {"check": None}], ids=["gold", "runs"]
)
def test_no_route_fails_or_leaks_when_stored_files_are_refused(world, upgrade, table, refused):
    world.run = world.send(shifted(3))
    routes = list(routes_of(table, world))
    world.score()
    stored = list(Scoring.objects.values_list("measures", flat=True))
    upgrade(Segmentation, Summarization, **refused)
    unavailable = set()
    for who in ("organizer", "teammate", "assessor"):
        allowed = [route for route in routes if who in route.allowed]
        for route, answer, body in answers(world, who, allowed):
            assert who == "organizer" or CAUSE.encode() not in body, route.url
            if b"cannot be shown now" in body:
                unavailable.add(answer.resolver_match.url_name)
    assert unavailable <= {"assess-unit"}  # an assessor cannot judge without the task's files
    assert list(Scoring.objects.values_list("measures", flat=True)) == stored


def test_a_run_waits_while_the_gold_is_refused_and_a_corrected_gold_scores_it(world, upgrade):
    old = world.send(shifted(2))
    upgrade(read_gold=[spans_file(GOLD_SPANS)])
    assert f"gold.json, line 4: {CAUSE}" in dashboard(world)
    assert CAUSE in press(world, world.task, "rescoring-upgrade").text
    assert "cannot show the answers" in page(world, reverse("run-items", args=["made-up", old.pk]))

    run = world.send(shifted(1))
    shown = page(world, run.get_absolute_url(), "teammate")
    assert (run.status, "updated the task" in shown, CAUSE in shown) == ("waiting", True, False)
    assert values(world) == [pytest.approx(34 / 40), None]

    corrected = as_upload(spans_file(GOLD_SPANS[:2], "gold.json"))
    press(world, world.task, "task-files", {"kind": "gold", "gold-upload": corrected})
    accept(world, world.task)
    assert values(world) == pytest.approx([16 / 20, 18 / 20])
    assert CAUSE not in dashboard(world)


def test_runs_whose_sheet_is_refused_are_rescored_with_the_corrected_golds(world, upgrade):
    world.send(spans_file(GOLD_SPANS))
    upgrade(read_gold=[spans_file(GOLD_SPANS)], read_sheet=world.task.sheet.unpacked())
    corrected = as_upload(spans_file([*GOLD_SPANS, (1, 40)], "gold.json"))
    world.change_task(options={"partial": "allow"})
    press(world, world.task, "task-files", {"kind": "gold", "gold-upload": corrected})
    assert world.task.proposed_basis.scorings.get().status == "scored"


def test_runs_are_rescored_when_the_gold_is_now_read_as_other_items(world, upgrade, monkeypatch):
    misread = Ranking().read_gold([File("qrels", b"x 0 a 1")])
    with monkeypatch.context() as earlier:
        earlier.setattr(Ranking, "read_gold", lambda self, files: misread)
        earlier.setattr(Ranking, "check", lambda *given: Checked({"x": {}}, Coverage(1, 1)))
        task = world.add_task("search", "ranking", [File("qrels", b"1 0 a 1\n")])
        run = world.send(File("run", b"1 Q0 b 1 2 t\n1 Q0 a 2 1 t\n"), task=task)
    upgrade(Ranking)
    assert "cannot show the answers" in page(world, reverse("run-items", args=["made-up", run.pk]))
    press(world, task, "rescoring-upgrade")
    accept(world, task)
    assert values(world, "AP", task) == [0.5]


def test_a_rescoring_shows_the_run_that_is_now_refused(world, upgrade):
    world.send(shifted(2))
    world.send(shifted(1))
    upgrade(check=[shifted(2)])
    press(world, world.task, "rescoring-upgrade")
    assert f"the run is now refused: run.json, line 4: {CAUSE}" in page(
        world, world.task.url("rescoring")
    )
    assert values(world) == pytest.approx([34 / 40, 37 / 40])
    accept(world, world.task)
    assert [run.status for run in Run.objects.with_status()] == ["failed", "scored"]


@pytest.mark.parametrize("method", ["read_gold", "read_sheet", "check"])
@pytest.mark.parametrize("with_gold", [True, False])
def test_verify_lists_a_refused_file_apart_and_names_the_correction(
    world, upgrade, tmp_path, method, with_gold
):
    world.send(shifted(2))
    members = archived(world.campaign, with_gold=with_gold)
    (gold := tmp_path / "gold.json").write_bytes(spans_file(GOLD_SPANS).data)
    upgrade(**{method: None})
    passed, said = verified(members, tmp_path, *([] if with_gold else [gold]))
    (line,) = [line for line in said.splitlines() if CAUSE in line]
    assert line.startswith("Differs, by another scorer version: formal/spans")
    assert "Note: formal/spans: corrected since: Ties." in said
    assert (passed, "Differs:" in said, "Old news" in said) == (False, False, False)


def test_verify_knows_that_another_release_may_read_files_otherwise(
    world, upgrade, tmp_path, monkeypatch
):
    world.send(shifted(2))
    members, version = archived(world.campaign, with_gold=True), Segmentation.version
    upgrade(read_gold=None)
    monkeypatch.setattr(Segmentation, "version", version)
    assert "Differs: formal/spans: its gold is now refused" in verified(members, tmp_path)[1]
    older = forged(members, record_of(members) | {"software": "formalrun 0.0.1"})
    assert "Differs:" not in verified(older, tmp_path)[1]


def test_an_archive_of_two_scorers_is_verified(world, upgrade, tmp_path):
    world.send(shifted(2))
    upgrade()
    world.send(shifted(1))
    assert verified(archived(world.campaign, with_gold=True), tmp_path)[0]
