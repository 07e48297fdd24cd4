"""Options for one part, on made-up files."""

import tomllib

import pytest
from sacrebleu import corpus_bleu

from tasks.types.classification.task import Classification
from tasks.types.generation.task import Generation
from tasks.types.ranking.task import Ranking
from tests.tasks.common.helpers import csv_file, files, json_file, refusal, scored

REFERENCE, OUTPUT = "the ferry came late again today", "the ferry came late today again"
GOLD = files(**{f"gold_{p}": f"id,reference\n1,{REFERENCE}\n" for p in ("en-de", "en-nl")})
RUN = files(**{f"run_{p}": f"id,text\n1,{OUTPUT}\n" for p in ("en-de", "en-nl")})


@pytest.mark.parametrize("key", ["en-nl.bleu_tokenizer", '"en-nl.BLEU tokenizer"'])
def test_a_part_is_scored_with_its_own_option(key):
    task = Generation(tomllib.loads(f'{key} = "char"'))
    measures = scored(task, RUN, GOLD).measures
    for part, tokenize in (("en-de", "13a"), ("en-nl", "char")):
        expected = corpus_bleu([OUTPUT], [[REFERENCE]], tokenize=tokenize).score
        assert measures[f"{part}.bleu"] == pytest.approx(expected)
    assert "|en-nl.bleu_tokenizer:char|" in task.signature("")
    assert (
        Generation(task.options | {"en-nl": {"bleu_tokenizer": ""}}).options == Generation().options
    )


def test_a_parts_limit_and_libraries_count():
    task = Generation({"en-nl.limit": 3, "en-nl.limit_unit": "words", "limit": 40})
    measures = scored(task, RUN, GOLD).measures
    assert (measures["en-de.valid_rate"], measures["en-nl.valid_rate"]) == (1, 0)
    assert "nltk" in Generation({"en-de.tokenizer": "english-stemmed"}).tools()


@pytest.mark.parametrize(
    ("kind", "key", "value", "code"),
    [
        (Generation, "en-de.id", "x", "same-in-all-parts"),
        (Classification, "de.form", "list", "same-in-all-parts"),
        (Generation, "en-de.tokeniser", "words", "unknown-option"),
        (Generation, "en-de.tokenizer", "x", "bad-option"),
    ],
)
def test_a_bad_option_for_a_part_is_refused(kind, key, value, code):
    assert refusal(kind, {key: value}) == [(code, None, key)]


@pytest.mark.parametrize("gold", [GOLD, GOLD[:1]])
def test_an_unknown_part_is_refused(gold):
    task = Generation({"en-fr.nfkc": True})
    assert refusal(task.read_gold, gold) == [("unknown-part", None, "en-fr.nfkc")]


def test_a_parts_depth_limits_a_ranking_that_is_one_json_object():
    gold = [csv_file("1 0 a 1\n", "qrels_web.txt"), csv_file("2 0 a 1\n", "qrels_news.txt")]
    run = [json_file({topic: {"a": 0.5, "b": 2} for topic in "12"})]
    assert scored(Ranking({"web.depth": 2}), run, gold).measures["RR"] == 0.5
    assert refusal(scored, Ranking({"web.depth": 1}), run, gold) == [("too-deep", None, "")]
    assert refusal(scored, Ranking(), [json_file({"1": {"a": "x"}})], gold) == [
        ("bad-score", None, "a")
    ]
