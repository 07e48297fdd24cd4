"""Ids of several fields, tables with no header, maps and aligned runs, on made-up files."""

import json
from random import Random

import pytest
from sklearn.metrics import f1_score

from tasks.common.ids import join_id, split_id
from tasks.reading.files import File
from tasks.subsets import read_subset
from tasks.types.classification.task import Classification
from tasks.types.generation.task import Generation
from tasks.types.regression.task import Regression
from tasks.types.short_answers.task import ShortAnswers
from tests.tasks.common.helpers import (
    csv_file,
    files,
    json_file,
    refusal,
    scored,
    with_sheet_alone,
    workbook,
)

PAIRS = {"id": "query, passage", "columns": "query, zero, passage, label", "aligned": True}


def text(lines, name="run.txt"):
    return [csv_file("".join(f"{line}\n" for line in lines), name)]


def forms_of(rows):
    """Yield each form of a table whose rows are a query, a passage and a label."""
    for mark in (" ", "\t", ",", ";", "  \t"):
        lines = [mark.join([query, "0", passage, label]) for query, passage, label in rows]
        yield text(lines)
        yield text([mark.join(["Query", "zero", "passage", "label"]), *lines])
    yield [File("rows.xlsx", workbook(*([q, "0", p, label] for q, p, label in rows)))]
    yield [json_file([{"query": q, "passage": p, "label": label} for q, p, label in rows])]


@pytest.mark.parametrize("seed", range(3))
def test_every_form_gives_the_numbers_of_scikit_learn(seed):
    random, task = Random(seed), Classification(PAIRS)
    names = ["1", "1/1", "1\\", "a-1", "A_1", "/1", "語1"]
    ids = random.sample([(q, p) for q in names for p in names], 30)
    truth, given = (random.choices("012", k=len(ids)) for _ in range(2))
    gold = [(*pair, label) for pair, label in zip(ids, truth, strict=True)]
    run = random.sample([(*pair, label) for pair, label in zip(ids, given, strict=True)], len(ids))
    nested = {q: {p: label for own, p, label in run if own == q} for q, _ in ids}
    runs = [
        *forms_of(run),
        text(" ".join(row) for row in run),
        [json_file(nested)],
        [json_file({join_id([q, p]): {"label": label} for q, p, label in run})],
        text(given),
        text(["label", *given], "run.csv"),
    ]
    expected = pytest.approx(f1_score(truth, given, average="macro"))
    golds = list(forms_of(gold))
    for gold_files, run_files in [*((g, runs[0]) for g in golds), *((golds[0], r) for r in runs)]:
        assert scored(task, run_files, gold_files).measures["macro.f"] == expected
    with_sheet_alone(task, golds[0], *runs)


def test_no_two_ids_are_joined_into_one():
    values = [(a, b) for a in ("a", "a/", "a\\", "/", "\\/") for b in ("b", "/b", "\\b", "\\")]
    assert [tuple(split_id(join_id(pair), 2)) for pair in values] == values


def test_the_sheet_has_the_ids_fields_and_a_subset_their_joined_name():
    task = Classification({"id": "query,passage"})
    gold = files(gold="query,passage,label\nq2,p1,a\nq1,p10,b\nq1,p9,a\n")
    sheet = with_sheet_alone(task, gold)
    assert sheet[0].data == b"query,passage,label\nq1,p9,\nq1,p10,\nq2,p1,\n"
    assert set(read_subset(text(["q1/p10"]))) < set(task.items(task.read_sheet(sheet)))


def test_one_field_may_have_a_comma_in_its_name():
    gold = files(gold='"name, first",label\nx,a\ny,b\n')
    assert scored(Classification({"id": "name, first"}), gold, gold).measures["accuracy"] == 1


def test_quotation_marks_in_a_tsv_with_no_header_are_text():
    task = Classification({"columns": "id,text,label"})
    gold = task.read_gold(text(['1\t"Well\ta', "2\tthe text has a label\tb", '3\tso"\ta']))
    assert [row["text"] for row in gold.inputs.values()] == ['"Well', "the text has a label", 'so"']


@pytest.mark.parametrize(
    ("lines", "problem"),
    [
        (["q1 a", "q2 b c", "q3 a"], ("wrong-width", 2, "")),
        (["qid class", "q1 a", "q2 b"], ("may-be-header", 1, "")),
        (["New York,a", "New Delhi,b"], ("unclear-separator", None, "")),
        (["id text", "1 a"], ("no-such-field", None, "label")),
    ],
)
def test_a_gold_with_no_header_is_refused_with_its_place(lines, problem):
    assert refusal(Classification({"columns": "id,label"}).read_gold, text(lines)) == [problem]


def test_columns_that_lack_the_id_are_refused():
    task = Classification({"columns": "query,label"})
    assert refusal(task.read_gold, text(["1 a", "2 b"])) == [("missing-columns", None, "")]


def test_a_map_may_give_several_answers_or_a_list():
    gold = files(gold="id,joy,fear\n1-11,0.5,1\n11-1,1,0\n")
    run = [json_file({"11-1": {"joy": 1, "Fear": 0}, "1-11": {"joy": 0.5, "fear": 1, "why": "x"}})]
    assert scored(Regression({"value": "joy,fear"}), run, gold).measures["mae"] == 0
    gold, run = files(gold='id,label\nid,"a,b"\nx,\n'), [json_file({"id": ["b", "a"], "x": []})]
    assert scored(Classification({"form": "list"}), run, gold).measures["accuracy"] == 1


@pytest.mark.parametrize(
    ("run", "code"),
    [
        ('{"0": "a", "1": "b", "0": "b"}', "repeated-key"),
        ('{"0": "a"}', "missing-item"),
        ('{"0": "a", "1": null}', "missing-value"),
        ('{"x": "a", "y": "b"}', "foreign-file"),
        ('{"label": {"0": "a", "1": "b"}}', "not-a-list"),
        ('{"id": {"0": 1, "1": 0}, "label": {"0": "a", "1": "b"}}', "not-a-list"),
        ('{"0": {"id": 1, "label": "a"}, "1": {"id": 0, "label": "b"}}', "not-a-list"),
    ],
)
def test_a_bad_map_is_refused(run, code):
    task = Classification()
    sheet = task.sheet_of(task.read_gold(files(gold="id,label\n0,a\n1,b\n")))
    assert [p[0] for p in refusal(task.check, text([run], "run.json"), sheet)] == [code]


def test_an_aligned_sheet_keeps_the_order_that_lines_answer():
    task = Generation({"aligned": True})
    rows = "id,source,reference\n2,Zwei.,It is two.\n10,Zehn.,Now ten.\n1,Eins.,Only one.\n"
    gold, run = (
        files(gold_de=rows, gold_nl=rows),
        text(["It is two.", "Now ten.", "Only one."], "nl"),
    )
    assert with_sheet_alone(task, gold, run)[0].data.split()[1:] == [
        *(b"2,Zwei.,", b"10,Zehn.,", b"1,Eins.,")
    ]
    assert scored(task, run, gold).measures["nl.rouge1.f"] == 1


def test_aligned_lines_may_hold_several_numbers():
    task, gold = Regression({"aligned": True, "value": "v,a"}), files(g="id,v,a\ny,1,2\nx,3,4.5\n")
    for lines in (["1 2", "3\t4,5"], ["a,v", "2,1", "4.5,3", ""]):
        assert scored(task, text(lines), gold).measures["mae"] == 0


def test_an_aligned_gold_needs_no_ids():
    task = Classification({"aligned": True, "columns": "label"})
    assert scored(task, text("0111"), text("0110")).measures["accuracy"] == 0.75


@pytest.mark.parametrize(
    ("lines", "problem"),
    [
        (["1"], ("wrong-line-count", None, "")),
        (["1", "2", "3"], ("wrong-line-count", None, "")),
        (["1", "x"], ("not-a-number", 2, "score")),
        (["7,5", "8,5"], ("ids-in-lines", None, "")),
    ],
)
def test_bad_lines_are_refused(lines, problem):
    task = Regression({"aligned": True})
    sheet = task.sheet_of(task.read_gold(files(gold="id,score\n8,1\n7,2\n")))
    assert refusal(task.check, text(lines), sheet) == [problem]


@pytest.mark.parametrize(
    ("lines", "code"),
    [
        (["answer", "y", "z"], "wrong-line-count"),
        (["question,answer", "Who?,x", "How?,y"], "missing-columns"),
        (["qid,prediction", "1,x", "2,y"], "ids-in-lines"),
        (["0,x", "1,y", "2,z"], "ids-in-lines"),
        (["1\tx", "2\t", "3\tz"], "ids-in-lines"),
        (["Who?\tx", "How?\t", "Why?\tz"], "tabs-in-lines"),
    ],
)
def test_a_table_with_the_right_number_of_lines_is_not_scored_as_answers(lines, code):
    task = ShortAnswers({"aligned": True})
    gold = files(gold="question,answer\nWho?,x\nHow?,y\nWhy?,z\n")
    assert refusal(scored, task, text(lines), gold) == [(code, None, "")]


def test_lines_need_the_option_that_the_sheet_was_made_with():
    task, gold = Regression(), files(gold="id,score\n8,1\n7,2\n")
    sorted_sheet = task.make_sheet(task.read_gold(gold))
    later = Regression({"aligned": True})
    problems = refusal(later.check, text("12"), later.read_sheet(sorted_sheet))
    assert problems == [("missing-columns", None, "")]


def test_added_options_leave_the_signature_and_the_sheet_as_they_were_stored():
    task = Classification()
    assert task.signature("0" * 64) == (
        "type:classification|version:2|form:single|id:id|inputs:text|label:label|labels:|part:"
        "|partial:refuse|parts:auto|separator:,|gold:000000000000"
    )
    described = task.make_sheet(task.read_gold(files(gold="id,label\n1,a\n2,b\n")))[-1]
    names = ["id", "part", "parts", "label", "form", "separator"]
    assert list(json.loads(described.data)["options"]) == names
    assert "|aligned:True|" in Classification({"aligned": "true"}).signature("")
    task = Generation({"text": "summary"})
    assert len(task.make_sheet(task.read_gold(files(gold="id,summary\n1,Yes.\n")))) == 1
