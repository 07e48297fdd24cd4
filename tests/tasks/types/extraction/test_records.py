import json

import pytest

from tasks.common.proposals import CERTAIN, Proposing
from tasks.reading.files import read_paths
from tasks.registry import task_type, type_names
from tasks.testing import check_contract
from tasks.types.extraction.task import Extraction
from tests.needs import ROOT
from tests.tasks.common.helpers import (
    csv_file,
    json_file,
    json_lines,
    refusal,
    scored,
    with_sheet_alone,
)
from tests.tasks.types.extraction.made_up import checked, conll

OPINIONS, OPINIONS_RUN = (
    read_paths([ROOT / "examples/types/extraction" / name])
    for name in ("opinions.jsonl", "opinions-run.jsonl")
)


def span(start, end, label):
    return {"start": start, "end": end, "label": label}


def rows(first, second=()):
    return [json_lines([{"id": "a", "entities": first}, {"id": "b", "entities": second}])]


ROWS = [
    {
        "id": "a",
        "text": "Ilse left Kamisawa.",
        "entities": [span(0, 4, "PER"), span(10, 18, "LOC")],
    },
    {"id": "b", "text": "It rained.", "entities": []},
]
GOLD = [json_lines(ROWS)]


def counts(task, run, gold=GOLD):
    measures = scored(task, run, gold).measures
    return measures["found"], measures["missed"], measures["wrong"]


def best_type(files):
    kinds = [task_type(name) for name in type_names()]
    offers = {k.name: k.propose(files) for k in kinds if issubclass(k, Proposing)}
    ranked = sorted((offer.confidence, name) for name, offer in offers.items() if offer)
    return ranked[-1][1] if len(ranked) == 1 or ranked[-1][0] > ranked[-2][0] else None


@pytest.mark.parametrize(
    "run",
    [
        rows([{"Label": "PER", "end": "4", "start": 0.0, "score": 0.9}]),
        rows([[0, 4, "PER"]], None),
        [json_file({"a": [span(0, 4, "PER")], "b": []})],
        [json_lines([{"id": "a", "entities": [span(0, 4, "PER")]}, {"id": "b"}])],
        [csv_file("id,entities\na,\"[(0, 4, 'PER')]\"\nb,\n")],
        [csv_file('id\tentities\na\t[{"start": 0, "end": 4, "label": "PER"}]\nb\t[]\n')],
    ],
)
def test_spans_need_no_option(run):
    assert counts(Extraction(), run) == (1, 1, 0)
    with_sheet_alone(Extraction(), GOLD, run)


def test_each_gold_element_is_matched_once():
    twice = rows([span(0, 4, "PER")] * 2)
    assert counts(Extraction(), twice) == (1, 1, 1)
    assert counts(Extraction(), rows([span(0, 4, "PER")]), twice) == (1, 1, 0)
    assert counts(Extraction(), twice, twice) == (2, 0, 0)


def test_a_path_may_end_at_a_null_but_not_at_a_missing_key():
    task = Extraction({"match": "tail.start, tail.end, type"})
    gold = rows([{"tail": None, "type": "T"}])
    assert counts(task, rows([{"tail": {"start": None, "end": None}, "type": "T"}]), gold)[0] == 1
    run = rows([{"tail": {"begin": 0, "end": 1}, "type": "T"}])
    assert refusal(checked, task, run, gold) == [("missing-key", 1, "entities[0]")]


def test_a_missing_label_is_refused_with_its_key():
    found = refusal(checked, Extraction(), rows([span(0, 4, None)]), GOLD)
    assert found == [("missing-value", 1, "entities[0].label")]


def test_predictions_beside_the_golds_list_are_refused():
    run = [json_lines(row | {"predicted": [span(5, 9, "PER")]} for row in ROWS)]
    assert refusal(checked, Extraction(), run, GOLD) == [("two-answers", None, "")]


def test_numbers_and_texts_compare_alike():
    task = Extraction({"match": "value, arguments"})
    gold = rows([{"value": v, "arguments": [{"a": 1, "b": "x"}]} for v in (5, 0.5, "007", None)])
    run = rows([{"value": v, "arguments": [{"B": "x", "a": "1"}]} for v in ("5.0", "0.50", 7, "")])
    assert counts(task, run, gold) == (3, 1, 1)


@pytest.mark.parametrize(
    ("element", "code"),
    [
        (span(10, 20, "LOC"), "span-outside-text"),
        (span(-1, 4, "PER"), "bad-span"),
        (span(4, 0, "PER"), "bad-span"),
        (span(0, 4.5, "PER"), "bad-span"),
        (span(0, None, "PER"), "bad-span"),
        (span(0, 4, ["PER"]), "not-a-name"),
        ({"start": 0, "end": 4, "type": "PER"}, "missing-key"),
        ([0, 4], "bad-element"),
        (["PER", 0, 4], "bad-span"),
    ],
)
def test_a_bad_element_is_refused_with_its_place(element, code):
    task, elements = Extraction({"match": "start, end, label"}), [span(0, 4, "PER"), element]
    assert refusal(checked, task, rows(elements), GOLD) == [(code, 1, "entities[1]")]
    gold = [json_lines([ROWS[0] | {"entities": elements}])]
    assert refusal(task.read_gold, gold) == [(code, 1, "entities[1]")]


@pytest.mark.parametrize(
    ("second", "code"),
    [({"entities": "[{"}, "bad-list"), ({"entities": 3}, "bad-list"), ({"x": []}, "missing-value")],
)
def test_a_field_that_is_no_list(second, code):
    run = [json_lines([{"id": "a", "entities": []}, {"id": "b", **second}])]
    assert refusal(checked, Extraction(), run, GOLD) == [(code, 2, "entities")]


def test_other_labels_are_wrong_unless_they_look_like_a_mistake():
    task, run = Extraction(), rows([span(0, 4, "PER"), span(5, 9, "ACT")])
    assert counts(task, run) == (1, 1, 1)
    assert [warning.code for warning in checked(task, run, GOLD).warnings] == ["other-label"]
    refused = [("unknown-label", 1, "entities")]
    assert refusal(checked, Extraction({"labels": "PER, LOC"}), run, GOLD) == refused
    assert refusal(checked, task, rows([span(0, 4, "per")]), GOLD) == refused
    assert refusal(checked, task, rows([span(0, n, "PERSON") for n in range(10)]), GOLD) == refused


def test_what_has_two_readings_names_the_option():
    both = [json_lines([ROWS[0] | {"relations": [{"head": "Ilse", "tail": "Kamisawa"}]}])]
    assert refusal(Extraction().read_gold, both) == [("unclear-field", None, "")]
    assert Extraction({"match": "head, tail"}).read_gold(both).decided["field"] == "relations"
    assert refusal(Extraction().read_gold, OPINIONS) == [("unclear-keys", None, "Quadruplet")]
    assert refusal(Extraction({"label": "kind"}).read_gold, GOLD)[0][0] == "label-not-matched"


def test_aspects_and_opinions():
    task = Extraction({"match": "Aspect, Opinion, Category"})
    measures = scored(task, OPINIONS_RUN, OPINIONS).measures
    assert (measures["f"], measures["macro.f"]) == pytest.approx((0.8, 2 / 3))
    assert (measures["FOOD#QUALITY.f"], measures["RESTAURANT#PRICES.recall"]) == (1, 0)
    with_sheet_alone(task, OPINIONS, OPINIONS_RUN)
    check_contract(task, OPINIONS, OPINIONS_RUN, secrets=["7.25", "NULL"])


def test_triplets_against_a_gold_of_quadruplets():
    task = Extraction({"field": "Triplet || Quadruplet", "match": "Aspect, Opinion"})
    triplets = [{"ID": "r1", "Triplet": [{"Aspect": "soup", "Opinion": "cold", "VA": "3#5"}]}]
    run = [json_lines([*triplets, {"ID": "r2", "Triplet": []}])]
    assert counts(task, run, OPINIONS) == (1, 2, 0)
    check_contract(task, OPINIONS, run)


def test_nested_relations_between_spans_of_tokens_with_parts_and_tags():
    def file(end, **more):
        link = {"head": {"start": 0, "end": 1}, "tail": {"start": 2, "end": end}, "type": "left"}
        sentences = [{"id": "s", "tokens": ["Ilse", "left", "Port", "Elwin"], "links": [link]}]
        return [json_file({"data": [{"lang": "en", "sentences": sentences, **more}]})]

    match = "head.start, head.end, tail.start, tail.end, type"
    options = {"records": "data[].sentences[]", "inputs": "tokens", "part": "lang", "tags": "genre"}
    task, gold = Extraction({"match": match, **options}), file(4, genre="news")
    measures = scored(task, file(4), gold).measures
    assert (measures["en.left.f"], measures["genre=news.f"]) == (1, 1)
    assert refusal(checked, task, file(5), gold) == [("span-outside-text", 1, "links[0]")]
    check_contract(task, gold, file(3))


def test_a_change_of_match_reads_earlier_runs_again():
    before, after = Extraction(), Extraction({"match": "start, end"})
    sheet, run = before.make_sheet(before.read_gold(GOLD)), rows([span(0, 4, "LOC")])
    answers = after.check(run, after.read_sheet(sheet)).answers
    assert after.tally(answers, after.read_gold(GOLD)).column("found").sum() == 1
    assert not before.tally(answers, before.read_gold(GOLD)).answered.any()


def test_an_organizers_own_sheet_needs_the_field():
    sheet = [csv_file("id,text\na,Ilse left.\nb,It rained.\n")]
    assert refusal(Extraction().read_sheet, sheet) == [("no-such-field", None, "")]
    task = Extraction({"field": "entities"})
    found = refusal(task.check, rows([span(10, 18, "LOC")]), task.read_sheet(sheet))
    assert found == [("span-outside-text", 1, "entities[0]")]


@pytest.mark.parametrize(
    ("gold", "match"),
    [
        ([conll()], None),
        ([conll(line="{token} NN {tag}")], None),
        (GOLD, "start, end, label"),
        (OPINIONS, "Aspect, Opinion, Category"),
    ],
)
def test_the_type_proposes_itself(gold, match):
    assert best_type(gold) == "extraction"
    options = Extraction.propose(gold).options
    assert options.get("match") == match
    assert scored(Extraction(options), gold, gold).measures["f"] == 1


def test_another_list_of_answers_is_not_proposed_for_the_sheet():
    gold = [json_lines(row | {"links": json.dumps([{"to": row["text"]}])} for row in ROWS)]
    assert Extraction.propose(gold).options["inputs"] == "text"


def test_single_letters_may_be_the_labels_of_whole_items():
    assert Extraction.propose([csv_file("id\tlabel\nq1\tE\nq2\tS\nq3\tI\n")]) is None


def test_wnuts_gold_needs_no_option(shared_data):
    gold = read_paths([shared_data.parent / "cases/campaigns/wnut17/emerging.test.annotated"])
    assert best_type(gold) == "extraction"
    proposal = Extraction.propose(gold)
    assert (proposal.options, proposal.confidence) == ({}, CERTAIN)
