"""`records` and field paths, on made-up files in the shapes of PoliInfo-2 and TREC RAG."""

import json
from random import Random

import pytest
from rouge_score.rouge_scorer import RougeScorer
from sklearn.metrics import accuracy_score

from tasks.common.options import split_fields
from tasks.problems import Refused
from tasks.reading.files import File
from tasks.testing import check_contract
from tasks.types.classification.task import Classification
from tasks.types.generation.task import Generation
from tests.tasks.common.helpers import (
    files,
    json_file,
    json_lines,
    refusal,
    scored,
    with_sheet_alone,
)

PARTIES = ["あおば党", "無（みなと）", "A/B"]
STANCES = {"records": "[].members[]", "id": "ID, party", "label": "stance", "inputs": "Bill"}
BY_NAME = {"records": "entries(賛否)", "id": "ID, key", "label": "value", "inputs": "Bill"}


def bills(stances):
    """Return bills that have the stances in both forms: as a list, and by the party's name."""
    rows = [dict(zip(PARTIES, stances[n::4], strict=True)) for n in range(4)]
    return [
        {"ID": f"B-{n}", "Bill": f"第{n}号議案", "賛否": row}
        | {"members": [{"party": party, "stance": stance} for party, stance in row.items()]}
        for n, row in enumerate(rows)
    ]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("options", [STANCES, BY_NAME, STANCES | {"records": "members"}])
def test_stances_nested_in_each_bill(options, seed):
    random, task = Random(seed), Classification(options)
    truth, given = (random.choices(["賛成", "反対"], k=12) for _ in range(2))
    gold, (_, name) = [json_file(bills(truth))], split_fields(options["id"])
    flat = [
        {"ID": bill["ID"], name: party, options["label"]: stance}
        for bill in bills(given)
        for party, stance in bill["賛否"].items()
    ]
    runs = [[json_file(bills(given)[::-1])], [json_lines(bills(given))], [json_lines(flat)]]
    for run in runs:
        assert scored(task, run, gold).measures["accuracy"] == accuracy_score(truth, given)
    sheet = with_sheet_alone(task, gold, *runs)[0].data.decode()
    assert sheet.splitlines()[:2] == [f"ID,{name},Bill,{options['label']}", "B-0,A/B,第0号議案,"]


def test_a_nested_task_keeps_the_contract():
    gold, run = ([json_file(bills(stances * 6))] for stances in (["yes", "no"], ["no", "no"]))
    check_contract(Classification(BY_NAME), gold, run)


def test_an_item_sees_the_objects_around_it_and_never_its_siblings():
    questions = [{"id": "1", "label": "yes", "title": "own"}, {"id": "2", "label": "no"}]
    article = {"id": "A", "topic": "t", "paragraphs": [{"context": "c", "qas": questions}]}
    inputs = "context, topic, title, version, qas, paragraphs, parent"
    options = {
        "records": "data[*].paragraphs[*].qas",
        "id": "parent.parent.id, id",
        "inputs": inputs,
    }
    gold = [json_file({"version": "1.1", "title": "all", "data": [article]})]
    seen = Classification(options).read_gold(gold).inputs
    assert "label" not in json.dumps(seen)
    assert [seen["A/1"][name] for name in inputs.split(", ")[:4]] == ["c", "t", "own", "1.1"]
    assert "title" not in seen["A/2"]


def test_a_missing_answer_is_refused_in_its_own_line_and_is_not_inherited():
    bill = {"ID": "{B", "stance": "no", "members": [{"party": "x", "stance": "no"}, {"party": "y"}]}
    gold = [File("gold.json", json.dumps([bill], indent=1).encode())]
    assert refusal(Classification(STANCES).read_gold, gold) == [("missing-value", 10, "stance")]


def test_a_gold_may_be_one_object_by_id():
    options = {"records": "entries(@)", "id": "key", "label": "value.decision", "form": "list"}
    gold = [json_file({"7": {"decision": ["yes"]}, "8": {"decision": ["no"]}})]
    with_sheet_alone(Classification(options), gold, gold, [json_file({"7": "no", "8": "no"})])


def test_a_filter_chooses_among_flat_rows_and_is_never_ignored():
    task = Classification({"records": "[?label != '-']"})
    gold = [json_lines({"id": n, "label": label} for n, label in enumerate("a-b"))]
    assert list(task.read_gold(gold).answers) == ["0", "2"]
    with_sheet_alone(task, gold, gold)
    table = files(gold="id,label\n0,a\n1,-\n")
    assert refusal(task.read_gold, table) == [("table-not-filtered", None, "")]


TOPICS = {"1": "Tides follow the moon.\nThey come twice a day.", "2": "Bread needs yeast."}
SENTENCES = {"1": ["They come every day.", "The moon makes tides."], "2": ["Yeast lifts bread."]}


def cited(sentences):
    return [
        {
            "metadata": {"team_id": "made-up", "narrative_id": int(topic)},
            "references": ["doc-1", "doc-2"],
            "answer": [{"text": text, "citations": [0]} for text in texts],
        }
        for topic, texts in sentences.items()
    ]


@pytest.mark.parametrize(
    ("text", "glue"), [("answer[].text", "\n"), ("join(' ', answer[].text)", " ")]
)
def test_an_answer_that_is_a_list_of_cited_sentences(text, glue):
    task = Generation({"id": "metadata.narrative_id || id", "text": text, "inputs": "narrative"})
    rows = "".join(f'{topic},Why?,"{reference}"\n' for topic, reference in TOPICS.items())
    gold, run = files(gold=f"id,narrative,reference\n{rows}"), [json_lines(cited(SENTENCES))]
    scorer = RougeScorer(["rougeLsum"])
    scores = [scorer.score(TOPICS[t], glue.join(SENTENCES[t]))["rougeLsum"] for t in TOPICS]
    expected = sum(score.fmeasure for score in scores) / 2
    assert scored(task, run, gold).measures["rougeLsum.f"] == pytest.approx(expected)
    with_sheet_alone(task, gold, run)


def test_a_gold_in_the_runs_shape_does_not_take_cited_documents_for_references():
    options, gold = {"id": "metadata.narrative_id", "text": "answer[].text"}, cited(SENTENCES)
    gold = [json_lines(gold)]
    assert refusal(Generation(options).read_gold, gold) == [("unclear-reference", None, "")]
    task = Generation(options | {"references": "answer[].text", "inputs": "answer"})
    assert scored(task, gold, gold).measures["rouge2.f"] == 1
    assert b"moon" not in with_sheet_alone(task, gold, gold)[0].data


@pytest.mark.parametrize("sentence", ["It is so.", {"sentence": "It is so."}])
def test_a_path_skips_no_sentence_of_an_answer(sentence):
    task, gold = Generation({"text": "answer[].text"}), files(gold="id,reference\n1,It is so.\n")
    run = [json_lines([{"id": 1, "answer": [{"text": "Yes."}, sentence]}])]
    assert refusal(scored, task, run, gold) == [("path-skips", 1, "answer[].text")]


@pytest.mark.parametrize("labels", [("yes", "no"), (1, 0), ("A", "B")])
@pytest.mark.parametrize("answer", ["turns[-1].act", "turns[?by == 'bot'].act | [0]"])
def test_an_input_is_left_out_however_its_path_reaches_the_answer(answer, labels):
    safe = ["turns[:-1]", "turns[].by", "turns[?by == 'user'].act", "join(' ', turns[].by)"]
    revealing = ["turns[].act", "turns[1].act", "turns[1:]", "{a: id, b: turns}", "to_string(@)"]
    rows = [
        {"id": n, "turns": [{"by": "user", "act": label}, {"by": "bot", "act": label}]}
        for n, label in enumerate(labels)
    ]
    task = Classification({"label": answer, "inputs": ", ".join(safe + revealing)})
    assert list(task.read_gold([json_lines(rows)]).inputs["0"]) == safe


def test_an_input_does_not_bring_an_answer_that_the_items_inherit():
    documents = [
        {"title": "T", "label": label, "lines": [{"id": label}]} for label in ("no", "yes")
    ]
    options = {"records": "[].lines[]", "inputs": "parent, parent.title, [title, label]"}
    gold = Classification(options).read_gold([json_file(documents)])
    assert gold.inputs["no"] == {"parent.title": "T"}


def test_an_input_may_stand_beside_the_answer_and_an_exact_name_wins():
    turns = [{"role": "user", "say": "Hello?"}, {"role": "bot", "say": "Secret."}]
    row = {"id": 1, "turns": turns, "a.b": "exact", "a": {"b": "nested"}}
    options = {"references": "turns[1].say", "inputs": "turns[0].say, a.b, turns, turns[1], @"}
    gold = Generation(options).read_gold([json_file([row])])
    assert gold.sheet.inputs == {"1": {"turns[0].say": "Hello?", "a.b": "exact"}}


@pytest.mark.parametrize(
    "names",
    [
        ["join(', ', a[].b)", "c"],
        ["a[?b == 'x,y'].c | [0]", '"a,b".c', "{x: a, y: b}.x"],
        ["kid's", "men's", "a (b", "c"],
    ],
)
def test_commas_inside_a_path_do_not_split_a_list(names):
    assert split_fields(", ".join(names)) == names


@pytest.mark.parametrize(
    ("option", "path", "code"),
    [
        ("records", "[].member[]", "path-finds-nothing"),
        ("records", "[].members[", "bad-path"),
        ("records", "[].members[].stance", "not-an-object"),
        ("id", "meta.id", "path-finds-nothing"),
        ("label", "stance.code", "path-finds-nothing"),
        ("label", "upper(stance)", "bad-path"),
        ("label", "abs(stance)", "path-fails"),
        ("inputs", "Bill.text", "path-finds-nothing"),
        ("inputs", "[&Bill]", "bad-path"),
        ("inputs", "(" * 400 + "a.b" + ")" * 400 + " " * 300 + ".c", "bad-path"),
        ("inputs", "Bill" + " | [@, @]" * 60, "path-too-costly"),
        ("inputs", "Bill" + " | to_string(to_array(@))" * 38, "path-too-costly"),
        ("records", "[]" + " | [@, @][]" * 60, "path-too-costly"),
    ],
    ids=lambda value: value[:20],
)
def test_a_path_that_cannot_be_used_is_refused_with_its_place(option, path, code):
    with pytest.raises(Refused) as caught:
        Classification(STANCES | {option: path}).read_gold([json_file(bills(["yes", "no"] * 6))])
    (problem,) = caught.value.problems
    assert (problem.code, problem.place.file) == (code, "file.json")
    assert problem.place.field[:300] == path[:300]
