"""What the quickstart makes of a gold: a sure reading, a question, or nothing."""

import pytest

from tasks.common.proposals import ORDER_IS_KEPT, ORDER_REVEALS
from tasks.common.structures import structures_of
from tasks.common.survey import Roles, survey, survey_as
from tasks.offers import Offers
from tasks.reading.files import File, read_paths
from tasks.registry import task_type
from tasks.score_check import check_scores
from tests.tasks.common import golds
from tests.tasks.common.golds import MOODS, NUMBERS, SUMMARIES, TEXTS, as_json, as_lines, table
from tests.tasks.common.helpers import workbook

IDS = [f"x{n}" for n in NUMBERS]
FLAGS = [int(mood == "good") for mood in MOODS]
SCORES = [n / 3 for n in NUMBERS]
ROWS = [{"id": i, "text": t, "label": m} for i, t, m in zip(IDS, TEXTS, MOODS, strict=True)]


def is_perfect(name, options, files):
    task = task_type(name)(options)
    return check_scores(task, task.read_gold(files), files).is_perfect


SURE = {
    "conll-2003": (golds.CONLL_2003, "extraction", {}),
    "dimabsa": (golds.DIMABSA, "extraction", {"field": "Quadruplet", "inputs": "Text"}),
    "squad": (golds.SQUAD_LIKE, "short-answers", {}),
    "no-id": (table("sentence label", TEXTS, FLAGS), "classification", {"aligned": True}),
    "pairs": (
        table("index sentence1 sentence2 score", NUMBERS, TEXTS, SUMMARIES, SCORES),
        "regression",
        {"id": "index", "inputs": "sentence1, sentence2"},
    ),
    "two-ids": (
        table("query_id passage_id label", sorted([1, 2, 3, 4] * 2), [1, 2] * 4, FLAGS),
        "classification",
        {"id": "query_id, passage_id"},
    ),
    "map": (as_json(dict(zip(IDS, MOODS, strict=True))), "classification", {"id": "key"}),
    "wrapped": (as_json({"version": 1, "data": ROWS}), "classification", {"records": "data[]"}),
    "titled": (
        golds.text("gold.csv", "Made-up gold", "", "tweet_id,label", "1,good", "2,bad"),
        "classification",
        {"id": "tweet_id"},
    ),
    "explained": (
        table("id text label explanation", IDS, TEXTS, MOODS, SUMMARIES),
        "classification",
        {"inputs": "text"},
    ),
    "abstracts": (
        table("id abstract field", IDS, TEXTS, MOODS),
        "classification",
        {"inputs": "abstract", "label": "field"},
    ),
    "workbook": (
        [File("gold.xlsx", workbook(["text", "label"], *zip(TEXTS, MOODS, strict=True)))],
        "classification",
        {"inputs": "text", "aligned": True},
    ),
    "roles": (
        golds.text("sources/en-de.txt", *TEXTS) + golds.text("references/en-de.txt", *SUMMARIES),
        "generation",
        {},
    ),
}


@pytest.mark.parametrize("case", SURE)
def test_a_gold_with_one_reading_needs_no_question(case):
    files, name, options = SURE[case]
    offers = Offers.for_files(files)
    assert (offers.is_sure, offers.best) == (True, name)
    assert options.items() <= offers.proposals[name].options.items()
    assert is_perfect(name, offers.proposals[name].options, files)


UNSURE = {
    "stances-in-bills": golds.BILLS,
    "cited-sentences": golds.TREC_RAG,
    "no-header": golds.COLA,
    "target-is-no-answer": table("ID Target Tweet Stance", IDS, ["Tax", "Sea"] * 4, TEXTS, MOODS),
    "score-may-be-confidence": table("id text mood score", IDS, TEXTS, MOODS, SCORES),
    "language-may-be-the-answer": table("id text lang", IDS, TEXTS, ["en", "de"] * 4),
    "part-tells-the-label": table("id text dataset label", IDS, TEXTS, MOODS, FLAGS),
    "another-text": table("id text corrected label", IDS, TEXTS, SUMMARIES, MOODS),
    "text-may-be-the-reference": table("id source text domain", IDS, TEXTS, SUMMARIES, MOODS),
    "target-may-be-an-input": table("id target text label", IDS, ["Tax", "Sea"] * 4, TEXTS, MOODS),
    "grades": table("id text rating", IDS, TEXTS, [1, 2, 3, 4] * 2),
    "one-row-per-rater": table("id rater_id label", [1, 1, 2, 2] * 2, NUMBERS, MOODS),
    "two-lists": as_json({"train": ROWS, "test": ROWS}),
    "a-tag-per-token": as_lines({"id": i, "tokens": [i] * 3, "labels": [*"OOX"]} for i in IDS),
}


@pytest.mark.parametrize("case", UNSURE)
def test_a_guess_at_the_fields_is_neither_sure_nor_offered_as_a_reading(case):
    offers = Offers.for_files(UNSURE[case])
    assert (offers.is_sure, offers.readings) == (False, {})


@pytest.mark.parametrize(
    ("files", "readings"),
    [
        (golds.QRELS, {"ranking", "classification"}),
        (golds.GERMEVAL, {"extraction"}),
        (golds.text("test.de", *TEXTS[:4], *SUMMARIES[4:], "Yes", "No"), {"generation"}),
        (golds.CONLL_U, set()),
    ],
    ids=["qrels", "two-columns-of-entities", "lines", "conll-u"],
)
def test_whole_readings_are_offered_as_a_choice(files, readings):
    offers = Offers.for_files(files)
    assert (offers.is_sure, set(offers.readings)) == (False, readings)
    assert all(is_perfect(name, offers.proposals[name].options, files) for name in readings)


@pytest.mark.parametrize(
    ("files", "records", "roles", "name", "options"),
    [
        (
            golds.BILLS,
            "[].members[]",
            Roles(["ID", "member"], ["Bill"], ["stance"]),
            "classification",
            {"id": "ID, member", "label": "stance"},
        ),
        (
            golds.BILLS,
            "[].entries(parties)",
            Roles(["ID", "key"], [], ["value"]),
            "classification",
            {},
        ),
        (
            golds.TREC_RAG,
            "",
            Roles(["metadata.narrative_id"], ["metadata.narrative"], ["answer"]),
            "generation",
            {"text": "answer[].text"},
        ),
        (
            as_json([{"id": document, "sentences": ROWS} for document in "ab"]),
            "[].sentences[]",
            Roles(["parent.id", "id"], ["text"], ["label"]),
            "classification",
            {},
        ),
        (
            as_json({row["id"]: {"text": row["text"], "label": row["label"]} for row in ROWS}),
            "entries(@)",
            Roles(["key"], ["value.text"], ["value.label"]),
            "classification",
            {},
        ),
        (
            as_json(dict(zip(IDS, golds.THINGS, strict=True))),
            "entries(@)",
            Roles(["key"], [], ["value"]),
            "short-answers",
            {"references": "value"},
        ),
        (golds.COLA, "", Roles([], ["column4"], ["column2"]), "classification", {"aligned": True}),
        (
            golds.GERMEVAL,
            "",
            Roles([], ["column2"], ["column3"]),
            "extraction",
            {"columns": "_, token, tag, _"},
        ),
        (
            table("id text joy fear", IDS, TEXTS, [0, 1, 2, 3] * 2, [3, 0, 0, 1] * 2),
            "",
            Roles(["id"], ["text"], ["joy", "fear"]),
            "regression",
            {"value": "joy, fear"},
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_type_follows_from_the_roles(files, records, roles, name, options):
    structure = next(each for each in structures_of(files[0]) if each.records == records)
    found = survey_as(files, structure)
    assert {*roles.ids, *roles.inputs, *roles.answers} <= set(found.fields)
    offers = Offers.for_roles(found, roles)
    assert offers.best == name
    assert options.items() <= offers.proposals[name].options.items()
    assert is_perfect(name, offers.proposals[name].options, files)


def test_only_fields_that_are_named_like_inputs_are_given_away():
    header = "id claim justification verdict_text source label"
    found = survey(table(header, IDS, TEXTS, SUMMARIES, SUMMARIES, MOODS, FLAGS))
    assert found.roles(["label"]).inputs == ["claim"]


def test_a_gold_with_no_id_that_is_sorted_by_its_answers_brings_a_warning():
    def warning(labels):
        gold = table("text label", [f"{TEXTS[0]} {n}" for n in range(16)], labels)
        return Offers.for_files(gold).proposals["classification"].warning

    assert (warning(MOODS * 2), warning(sorted(MOODS * 2))) == (ORDER_IS_KEPT, ORDER_REVEALS)


def test_an_id_that_repeats_outside_the_sample_is_not_taken_alone(monkeypatch):
    monkeypatch.setattr("tasks.common.survey.ROWS_SAMPLED", 2)
    found = survey(table("id turn_id label", [*range(7), 0], [1] * 7 + [2], MOODS))
    assert (len(found.rows), found.count, found.ids) == (2, 8, ["id", "turn_id"])


@pytest.mark.parametrize(
    ("paths", "sure", "readings"),
    [
        (["wmt22/sources", "wmt22/references"], "generation", ["generation"]),
        (["lay-summaries/gold.jsonl"], "generation", ["generation"]),
        (["semeval25-emotions/track_a/dev"], "classification", ["classification"]),
        (["semeval25-emotions/track_b/dev"], "", []),
        (["llmjudge/llmjudge_test_qrel_idx.txt"], "", ["classification", "ranking"]),
        (["poliinfo3-qa/PoliInfo3_QuestionAnswering_v20211120-Gold.json"], "", []),
    ],
    ids=lambda value: value[0][:20] if value and "/" in value[0] else "",
)
def test_real_campaigns(shared_data, paths, sure, readings):
    offers = Offers.for_files(
        read_paths([shared_data.parent / "cases/campaigns" / p for p in paths])
    )
    assert (offers.best if offers.is_sure else "", sorted(offers.readings)) == (sure, readings)
