"""Made-up questions. Expected values are worked out by hand from the rule of SQuAD's script."""

import json

import pytest

from scoring.answers import score_answer, squad_tokens
from tasks.common.proposals import Proposing
from tasks.registry import task_type, type_names
from tasks.testing import check_contract
from tasks.types.short_answers.task import ShortAnswers
from tests.tasks.common.helpers import (
    csv_file,
    json_file,
    json_lines,
    refusal,
    scored,
    with_sheet_alone,
)

FERRY = "The ferry leaves the north pier at noon. It is blue."


def question(name, text, *answers, **more):
    spans = [{"text": answer, "answer_start": 0} for answer in answers]
    return {"id": name, "question": text, "answers": spans, **more}


def squad(name="dev.json", **articles):
    data = [{"title": t, "paragraphs": [{"context": FERRY, "qas": q}]} for t, q in articles.items()]
    return json_file({"version": "v2.0", "data": data}, name)


NO_PRICE = {"is_impossible": True, "plausible_answers": [{"text": "nine crowns"}]}
GOLD = [
    squad(
        Ferry=[
            question("a", "When does it leave?", "noon", "at noon", is_impossible=False),
            question("b", "Where is it blue?", "the north pier"),
            question("c", "What does it cost?", **NO_PRICE),
        ],
        Pier=[question("d", "Who built it?", **NO_PRICE)],
    )
]
ANSWERS = {"a": "At noon.", "b": "the pier", "c": "", "d": "a king"}
RUN = [json_file(ANSWERS)]
EXPECTED = {
    **{"f1": (1 + 2 / 3 + 1) / 4, "exact_match": 2 / 4},
    **{"has_answer.f1": (1 + 2 / 3) / 2, "has_answer.exact_match": 1 / 2},
    **{"no_answer.f1": 1 / 2, "no_answer.exact_match": 1 / 2},
}


@pytest.mark.parametrize(
    ("answer", "references", "f1", "exact"),
    [
        ("The  U.S.\n", ["us"], 1, 1),
        ("well-known", ["well known"], 0, 0),  # punctuation is removed, and leaves no space
        ("“noon”", ["noon"], 0, 0),  # and only that of ASCII
        ("the–end", ["–end"], 1, 1),  # an article ends at any word boundary
        ("theatre", ["atre"], 0, 0),
        ("no no no", ["no no yes yes"], 4 / 7, 0),
        ("b c", ["c b", "b"], 1, 0),
        ("", [".", "noon"], 0, 0),
        ("an", ["."], 1, 1),
        ("noon", [], 0, 0),
    ],
)
def test_one_answer(answer, references, f1, exact):
    found = score_answer(answer, references, squad_tokens)
    assert found == pytest.approx({"f1": f1, "exact_match": exact})


@pytest.mark.parametrize(
    "run",
    [
        json_file(ANSWERS),
        json_file(ANSWERS | {"c": None}),
        csv_file("id,answer\n" + "".join(f"{i},{a}\n" for i, a in ANSWERS.items())),
        json_lines({"id": i, "prediction_text": a} for i, a in ANSWERS.items()),
    ],
)
def test_squad_2_needs_no_options_and_has_the_official_breakdown(run):
    assert scored(ShortAnswers(), [run], GOLD).measures == pytest.approx(EXPECTED)


ROWS = {"a": ["noon", "at noon"], "b": ["the north pier"], "c": [], "d": []}


def in_cells(write):
    cells = ((name, write(texts).replace('"', '""')) for name, texts in ROWS.items())
    return csv_file("id,answers\n" + "".join(f'{name},"{cell}"\n' for name, cell in cells))


@pytest.mark.parametrize(
    "gold",
    [
        json_lines({"id": i, "answer": texts} for i, texts in ROWS.items()),
        json_lines({"id": i, "answers": {"text": t, "answer_start": []}} for i, t in ROWS.items()),
        json_file({"data": [{"id": i, "question": "?", "answers": t} for i, t in ROWS.items()]}),
        in_cells(str),
        in_cells(lambda texts: json.dumps([{"text": text} for text in texts])),
        in_cells(lambda t: f"{{'text': array({t}, dtype=object), 'answer_start': array([1])}}"),
    ],
)
def test_rows_give_the_same_numbers(gold):
    assert scored(ShortAnswers(), RUN, [gold]).measures == pytest.approx(EXPECTED)


def test_each_part_gets_its_tokenizer_from_its_answers_and_the_signature_names_it():
    gold = [
        squad("xquad.en.json", A=[question("a", "?", "the 東京", "Tokyo", "Edo")]),
        squad("xquad.ja.json", A=[question("a", "?", "東京タワー"), question("b", "?", "1958")]),
    ]
    run = [json_file({"a": "東"}, "en.json"), json_file({"a": "東京。", "b": 1958}, "ja.json")]
    task = ShortAnswers()
    found = scored(task, run, gold).measures
    assert (found["en.f1"], found["ja.f1"]) == pytest.approx((0, (4 / 7 + 1) / 2))
    assert "no_answer.f1" not in found
    signature = task.signature("0", task.outline(task.read_gold(gold)))
    assert "|chosen_tokenizer:en=squad,ja=words|" in signature
    assert scored(ShortAnswers({"ja.tokenizer": "squad"}), run, gold).measures["ja.f1"] == 0.5


def test_nothing_about_the_answers_reaches_the_sheet_even_if_the_options_name_it():
    inputs = "question, is_impossible, plausible_answers, answers[0].text, to_string(is_impossible)"
    sheet, _format = with_sheet_alone(ShortAnswers({"inputs": inputs}), GOLD, RUN)
    assert sheet.data.decode().splitlines()[::3] == ["id,question,answer", "c,What does it cost?,"]
    found = refusal(ShortAnswers({"part": "is_impossible"}).read_gold, GOLD)
    assert found == [("field-is-taken", None, "is_impossible")]


def test_an_own_sheet_may_be_nested_but_must_not_mark_the_unanswerable():
    task, plain = ShortAnswers(), [squad(Ferry=[question(name, "?") for name in "abcd"])]
    assert task.check(RUN, task.read_sheet(plain)).answers == ANSWERS
    marked = [squad(Ferry=[question("a", "?"), question("c", "?", is_impossible=True)])]
    assert [task.holds_answers(files) for files in (plain, marked, GOLD)] == [False, True, True]


@pytest.mark.parametrize(
    ("rows", "groups", "unit"),
    [
        ({"title": "xxy", "context": "pqr"}, 2, "articles"),
        ({"title": "xxx", "context": ["p" * 300, "q\n", "q\n"]}, 2, "passages"),
        ({}, 3, "questions"),
    ],
)
def test_the_questions_of_an_article_are_resampled_together(rows, groups, unit):
    task = ShortAnswers()
    items = [{"id": n, "answers": ["x"], **{k: v[n] for k, v in rows.items()}} for n in range(3)]
    gold = task.read_gold([json_file(items)])
    resampled = task.scheme(task.outline(gold)).resampled
    assert len(set(task.tally({}, gold).groups)) == groups
    assert (resampled.label, resampled.by_group) == (unit, bool(rows))


@pytest.mark.parametrize(
    ("cell", "code"),
    [
        ("", "no-reference"),
        ("\"['x', 'y\"", "bad-list"),
        ('"{""value"": ""x""}"', "bad-list"),
        ("[1.5]", "not-a-string"),
        ("#NAME?", "error-as-text"),
    ],
)
def test_a_bad_gold_is_refused_with_its_place(cell, code):
    gold = [csv_file(f"id,question,answers\na,Who?,x\nb,Why?,{cell}\n")]
    assert refusal(ShortAnswers().read_gold, gold) == [(code, 3, "answers")]


def test_the_answers_decide_where_the_flag_contradicts_them():
    task, gold = ShortAnswers(), [squad(A=[question("a", "?", "noon", is_impossible=True)])]
    assert [w.code for w in task.gold_warnings(task.read_gold(gold))] == ["contradicted-flag"]
    assert scored(task, [json_file({"a": "noon"})], gold).measures["f1"] == 1


@pytest.mark.parametrize(
    ("run", "code"),
    [
        (json_file(ANSWERS | {"b": ["pier", "ferry"]}), "not-a-string"),
        (json_file(ANSWERS | {"b": {"text": "pier"}}), "missing-value"),
        (json_file(ANSWERS | {"z": ""}), "unknown-id"),
        (json_file({name: ANSWERS[name] for name in "abc"}), "missing-item"),
        (json_file(dict.fromkeys(ANSWERS, "['noon', 'pier']")), "printed-values"),
        (csv_file("id,answer\na,\nb,\nc,\nd,\n"), "all-empty"),
        (json_lines({"id": i, "question": "?", "answer": None} for i in ANSWERS), "all-empty"),
        (json_lines({"id": i, "answer": "", "prediction_text": i} for i in ANSWERS), "two-answers"),
    ],
)
def test_a_bad_run_is_refused(run, code):
    assert [found[0] for found in refusal(scored, ShortAnswers(), [run], GOLD)] == [code]


def test_a_passage_that_would_make_the_sheet_huge_is_refused():
    questions = [question(str(number), "When?", "noon") for number in range(110)]
    gold = [json_file([{"context": "noon " * 200_000, "qas": questions}])]
    assert refusal(ShortAnswers().read_gold, gold) == [("sheet-too-large", None, "context")]
    assert len(ShortAnswers({"inputs": "question"}).read_gold(gold).references) == 110


def test_baselines():
    task = ShortAnswers()
    gold = task.read_gold(GOLD)
    answers = task.check(task.make_baseline("sentence", gold), gold.sheet).answers
    assert answers["b"] == "It is blue."
    for run in (task.make_baseline("no-answer", gold), [json_file(dict.fromkeys(ANSWERS, ""))]):
        found = scored(task, run, GOLD).measures
        assert (found["f1"], found["no_answer.f1"]) == (0.5, 1)


def test_the_item_view_and_the_texts_for_scripts():
    task = ShortAnswers()
    gold = task.read_gold(GOLD)
    *_texts, tokens, _question, passage = task.explain_item("b", ANSWERS, gold)
    assert [piece[:2] for piece in tokens.pieces] == [("north", False), ("pier", True)]
    assert [piece.text for piece in passage.pieces if piece.highlighted] == ["the north pier"]
    first, *_others, last = task.item_texts({"a": "noon"}, gold.sheet, gold)
    assert (first.source, first.output) == (f"{FERRY}\n\nWhen does it leave?", "noon")
    assert (first.references, last.references, last.output) == (["noon", "at noon"], [""], None)


def proposed(gold):
    kinds = [kind for kind in map(task_type, type_names()) if issubclass(kind, Proposing)]
    found = {kind.name: proposal for kind in kinds if (proposal := kind.propose([gold]))}
    name = max(found, key=lambda name: found[name].confidence)
    return name, found[name].options


def asked(answers):
    return [{"question": f"What is number {n}?", "answer": a} for n, a in enumerate(answers)]


def test_it_wins_the_quickstart_on_questions_with_short_answers_only():
    assert proposed(GOLD[0]) == ("short-answers", {})
    mrqa = [{"header": {}}, {"context": FERRY, "qas": [{"qid": 1, **asked(["noon"])[0]}]}]
    assert proposed(json_lines(mrqa)) == ("short-answers", {"id": "qid"})
    name, options = proposed(json_lines(asked([["one"], ["two", "2"], ["three"]])))
    assert (name, options["inputs"], options["aligned"]) == ("short-answers", "question", True)
    for answers in ("ABABAB", [f"{n}: {FERRY}" for n in range(6)]):
        rows = [{"id": n, **row} for n, row in enumerate(asked(answers))]
        assert proposed(json_file(rows))[0] != "short-answers"


def test_it_keeps_the_contract():
    check_contract(ShortAnswers({"tags": "title"}), GOLD, RUN, secrets=["nine crowns"])
