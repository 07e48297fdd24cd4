"""A model as an assessor of pools: on LLMJudge's real grades, and on the made-up example."""

import pytest
import pytrec_eval
from scipy import stats

from portal.assessments.judgments import record_judgment
from portal.assessments.model_assessors import remove_model, set_fills_gold
from portal.assessments.model_files import import_model
from portal.assessments.rounds import close_round, create_round, open_round
from portal.paper.build import build_paper
from portal.results.standings import standings
from portal.results.tables import ResultView
from portal.runs.rescoring import accept_proposal
from tasks.reading.files import read_paths
from tests.portal.assessments.asked_model import AskedModel, text_under
from tests.portal.assessments.pool_task import add_pool_task, all_correct, judged_round
from tests.portal.assessments.uploads import import_file
from tests.portal.judged import problems_of, refusal
from tests.portal.pooled import FOLDER, RELEVANT, Pooled, llmjudge, read_qrels, text_file
from tests.portal.releases.archive.zips import archived, record_of, verified
from tests.portal.releases.helpers import leave_out_figures, work
from tests.portal.world import as_upload

NOTE = "A model, and no person, gave {} of the gold's grades (model judge; prompt unknown)."


def qrels_file(round, grade_of):
    pairs = round.units.values_list("item", "text")
    return text_file(
        "qrels", *(f"{topic} 0 {name} {grade_of(topic, name)}" for topic, name in pairs)
    )


def test_llmjudges_best_model_has_its_published_kappa_and_changes_no_qrels(world, shared_data):
    pooled, round, folder = llmjudge(world, shared_data)
    boss, url = world.client("organizer"), round.url("round-models")
    best, off_scale = read_paths(
        [folder / f"runs/{n}.txt" for n in ("willia-umbrela1", "RMITIR-llama70B")]
    )
    sent = {"does": "import", "name": "willia-umbrela1", "file": as_upload(best)}
    page = boss.post(url, sent, follow=True)
    table = page.context["tables"]["agreement"]
    kappa = table.rows[0].cells[table.positions["kappa-model"]].value
    assert kappa == pytest.approx(0.2862720172192, abs=1e-12)  # scikit-learn's, from cases.json
    assert ">0.286<" in page.text

    problems = problems_of(import_model, round, "other", off_scale, None)
    lines = off_scale.data.decode().splitlines()
    assert {(p.code, lines[p.place.line - 1].split()[-1]) for p in problems} == {("bad-grade", "5")}
    close_round(round, None)
    assert pooled.qrels() == read_qrels((folder / "llmjudge_test_qrel_idx.txt").read_text())
    assert pooled.task.basis.gold.by_models == []
    assert [m.name for m in pooled.results().scheme.measures if m.name.startswith("qq.")] == []


def test_the_runs_are_ranked_on_peoples_qrels_and_on_the_models(world):
    pooled, boss = Pooled.example(world), world.client("organizer")
    pooled.judge(round := pooled.open(2))
    file = qrels_file(round, lambda topic, name: int(name[-1]) % 3)
    model, _ = import_model(round, "judge", file, None)
    url = round.url("round-models")
    assert "ranks" not in boss.get(url).context["tables"]
    boss.post(url, {"does": "score"})
    work()

    def scores(qrels):
        evaluator = pytrec_eval.RelevanceEvaluator(read_qrels(qrels.data.decode()), {"map"})
        runs = (
            pytrec_eval.parse_run(f.data.decode().splitlines())
            for f in read_paths([FOLDER / "runs"])
        )
        return [sum(t["map"] for t in evaluator.evaluate(run).values()) / 3 for run in runs]

    people = scores(qrels_file(round, lambda *pair: RELEVANT.get(pair, 0)))
    (table,) = boss.get(model.get_absolute_url()).context["tables"]
    rows = sorted([cell.value for cell in row.cells] for row in table.rows)
    assert [row[1] for row in rows] == pytest.approx(people)
    assert [row[3] for row in rows] == pytest.approx(scores(file))
    tau = boss.get(url).context["tables"]["ranks"].rows[0].cells[3].value
    assert tau == pytest.approx(stats.kendalltau(people, scores(file))[0])
    assert pooled.task.gold_versions.count() == 0
    export = boss.get(round.url("round-model-grades", model_id=model.pk, kind="qrels")).getvalue()
    assert read_qrels(export.decode()) == read_qrels(file.data.decode())


def test_a_model_fills_only_what_no_person_judged_and_that_gold_is_labelled(world, tmp_path):
    pooled = Pooled.example(world)
    round = pooled.open(1)
    assessor, size = round.assessors.get(), round.units.count()
    record_judgment(assessor, round.units.get(item="1", text="N01"), {"relevance": "1"})
    model, _ = import_model(round, "judge", qrels_file(round, lambda *pair: 3), None)
    set_fills_gold(model, True, None)
    close_round(round, None)
    assert pooled.qrels()["1"] == {"N01": 1, "N03": 3, "N04": 3}

    note, results = NOTE.format(size - 1), pooled.results()
    table = ResultView.over(results, {}).table()
    assert note in map(str, table.notes)
    assert "model" in table.columns[-1].full_label
    leave_out_figures(world.campaign)
    paper = build_paper(world.campaign)
    own = [table for key, table in paper.tables.items() if key.startswith("formal-search")]
    assert len(own) > 3
    assert [table.title for table in own if note not in map(str, table.notes)] == []
    api = world.client("organizer").get(pooled.task.url("api-task-results")).json()
    assert api["models"] == [{"name": "judge", "model": "judge", "prompt": "", "in_gold": size - 1}]
    members = archived(world.campaign)
    assert b"A model, and no person" in members["README.md"]
    assert b"model.judge" not in members["judgments.csv"]  # those grades are gold
    assert record_of(members)["tasks"][1]["basis"]["models"][0]["grades"] == size - 1
    passed, report = verified(archived(world.campaign, with_gold=True), tmp_path)
    assert passed, report
    assert refusal(remove_model, model, None) == "model-in-gold"

    pooled.judge(deeper := pooled.open(2))  # a later round's gold still has those grades
    close_round(deeper, None)
    world.score()
    accept_proposal(pooled.task, None)
    assert pooled.results().scheme.gold_note == note
    assert standings(*world.exported_and_imported(pooled.task)).scheme.gold_note == note

    set_fills_gold(model, False, None)
    assert pooled.qrels()["1"] == {"N01": 1, "N02": 0}
    world.score()
    accept_proposal(pooled.task, None)
    assert pooled.results().scheme.gold_note == ""
    remove_model(model, None)


@pytest.fixture
def filled(world):
    """A task whose qrels are all a model's."""
    pooled = Pooled.example(world)
    round = pooled.draft(1)
    model, _ = import_model(round, "judge", qrels_file(round, lambda *pair: 3), None)
    set_fills_gold(model, True, None)
    close_round(round, None)
    return pooled


def latest_label(task):
    task.refresh_from_db()
    return (task.proposed_basis or task.basis).gold.by_models


def test_a_corrected_gold_keeps_the_label_unless_the_organizer_denies_it(filled, world):
    task, boss = filled.task, world.client("organizer")
    label = latest_label(task)

    def upload(grade, **more):
        file = as_upload(qrels_file(task.rounds.get(), lambda *pair: grade))
        boss.post(task.url("task-files"), {"kind": "gold", "gold-upload": file, **more})
        assert filled.qrels("qrels")["1"]["N01"] == grade
        return latest_label(task), "without_models" in boss.get(task.url("task-files")).text

    assert upload(2) == (label, True)
    assert upload(1, **{"gold-without_models": "on"}) == ([], False)


def test_a_mean_on_a_models_gold_has_the_header_that_csv_shows(filled):
    filled.task.derived_columns = [{"name": "m", "label": "Mean", "measures": ["AP", "nDCG@3"]}]
    filled.task.save(update_fields=["derived_columns"])
    last = ResultView.over(filled.results(), {}).table().columns[-1]
    assert last.full_label == "Gold with a model's grades Mean"


def test_a_new_model_with_the_name_in_imported_gold_leaves_that_label(filled, world):
    _viewer, task = world.exported_and_imported(filled.task)
    label = latest_label(task)
    round = create_round(task, task.runs.all(), [], None, title="Deeper", depth=2)
    model, _ = import_model(round, "judge", qrels_file(round, lambda *pair: 1), None)
    assert refusal(set_fills_gold, model, True, None) == "name-taken"
    import_file(round, qrels_file(round, lambda *pair: 0), None)
    close_round(round, None)
    assert latest_label(task) == label != []
    remove_model(model, None)


def test_a_model_is_not_asked_about_a_document_without_text(world):
    pooled = Pooled.example(world)
    model = AskedModel(round := pooled.draft(1, "assessor"), pooled.organizer)
    plan = model.plan().json()
    assert (plan["to_ask"], plan["without_text"]) == ([], round.units.count())
    pooled.add_placeholder_texts(round)
    model.answer(lambda parts: {"relevance": 2 * ("N01" in text_under("Document", parts))})
    set_fills_gold(model.model, True, None)
    close_round(round, None)
    assert pooled.qrels()["1"] == {"N01": 2, "N03": 0, "N04": 0}
    assert model.plan().status_code == 409
    open_round(round, None)
    assert model.plan().json()["to_ask"] == []


def test_a_model_grades_slot_fills_beside_people_but_makes_no_key(world):
    task = add_pool_task(world)
    round = judged_round(world, task, task.runs.all(), all_correct)
    model = AskedModel(round, world.users["organizer"])
    assert "highlights" in model.fetch(round.units.first().token).text
    assert model.answer(all_correct) == [None, None]
    page = world.client("organizer").get(round.url("round-models"))
    assert {row.cells[2].value for row in page.context["tables"]["agreement"].rows} == {2}
    assert refusal(set_fills_gold, model.model, True, None) == "no-pool"
