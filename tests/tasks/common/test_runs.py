import json

import pytest
from pandas import DataFrame

from tasks.common.runs import match_run
from tasks.problems import Findings, Refused
from tasks.reading.files import File
from tests.tasks.common.helpers import catalog_of, files, workbook


def matched(run, catalog):
    findings = Findings()
    rows = match_run(run, catalog, findings)
    findings.raise_if_refused()
    return {item: row.get("label") for item, row in rows.items()}


def problems(run, catalog):
    with pytest.raises(Refused) as refusal:
        matched(run, catalog)
    return [(p.code, p.place.line, p.place.item) for p in refusal.value.problems]


ROWS = [{"id": "NA", "label": "b"}, {"id": "007", "label": "a"}, {"id": 7, "label": "c"}]
ONE_SET = files(gold="id\n007\nNA\n7\n")
LANGUAGES = files(gold_deu="id\n1\n2\n", gold_eng="id\n1\n2\n3\n")


@pytest.mark.parametrize(
    "data",
    [
        b"label,ID\nb,NA\na,007\nc,7\n",
        b"id\tlabel\r\n7\tc\r\nNA\tb\r\n007\ta",
        json.dumps(ROWS).encode("utf-16"),
        "\n".join(map(json.dumps, ROWS)).encode(),
        workbook(["id", "label"], *(list(row.values()) for row in ROWS)),
    ],
    ids=["csv", "tsv", "json", "jsonl", "xlsx"],
)
def test_every_format_gives_the_same_rows_with_ids_as_text(data):
    assert matched([File("run", data)], catalog_of(ONE_SET)) == {"007": "a", "NA": "b", "7": "c"}


def test_bad_ids_are_refused_with_their_rows():
    run = files(run="id,label\nNA,a\nNA,b\nx,a\n,a\n7,a\n")
    assert problems(run, catalog_of(ONE_SET)) == [
        ("repeated-id", 3, "NA"),
        ("unknown-id", 4, "x"),
        ("missing-value", 5, ""),
        ("missing-item", None, "007"),
    ]


def test_an_id_that_a_spreadsheet_turned_into_a_number_is_explained():
    assert problems(files(run="id\n7\n"), catalog_of(files(g="id\n007\n"))) == [
        ("lost-zeros", 2, "7")
    ]


@pytest.mark.parametrize(
    ("gold", "run", "code", "sides"),
    [
        ("1\n2", "1.0\n2.0", "changed-id", ('"1.0"', '"1"')),
        ("Q1\nQ2", "q1\nq2", "changed-id", ('"q1"', '"Q1"')),
        ("1\n2", "１\n２", "changed-id", ('"１"', '"1"')),
        ("1234567890123\n1234567890124", "1.23E+12\n1.23E+12", "foreign-file", ("E+12", "0123")),
        ("3-1\n3-2", "1-Mar\n2-Mar", "foreign-file", ('"1-Mar"', '"3-1"')),
    ],
)
def test_changed_ids_get_one_message_with_an_id_from_each_side(gold, run, code, sides):
    with pytest.raises(Refused) as refusal:
        matched(files(run=f"id\n{run}"), catalog_of(files(gold=f"id\n{gold}")))
    (problem,) = refusal.value.problems
    assert problem.code == code
    assert all(side in problem.message for side in sides)


@pytest.mark.parametrize("orient", ["columns", "index", "split", "table"])
def test_a_table_in_one_json_object_is_refused_with_the_shape_that_is_wanted(orient):
    run = [File("run.json", DataFrame(ROWS).to_json(orient=orient).encode())]
    assert problems(run, catalog_of(ONE_SET)) == [("not-a-list", None, "")]


@pytest.mark.parametrize("text", ["", "id,label\n", "[]"])
def test_an_empty_run_is_refused(text):
    assert problems(files(run=text), catalog_of(ONE_SET)) == [("empty-file", None, "")]


def test_json_after_a_stray_line_is_not_taken_for_csv():
    run = [File("run.json", b'```json\n[{"id": "7"}]\n```')]
    assert problems(run, catalog_of(ONE_SET)) == [("not-json", None, "")]


def test_a_run_may_skip_a_part_but_not_half_of_one():
    catalog = catalog_of(LANGUAGES)
    assert list(matched(files(pred_deu="id\n2\n1\n"), catalog)) == ["deu:2", "deu:1"]
    half = files(pred_eng="id\n2\n1\n")
    assert problems(half, catalog) == [("missing-item", None, "eng:3")]
    assert len(matched(half, catalog_of(LANGUAGES, allow_partial=True))) == 2


def test_a_row_finds_its_part_by_field_or_by_an_id_that_is_unique():
    assert list(matched(files(x="id,part\n1,deu\n2,deu\n"), catalog_of(LANGUAGES))) == [
        "deu:1",
        "deu:2",
    ]
    by_column = catalog_of(files(gold="id,lang\na,eng\nb,deu\n"), part="lang")
    assert list(matched(files(eng="id\nb\n"), by_column)) == ["deu:b"]
    assert problems(files(x="id,lang\na,fra\n"), by_column) == [("unknown-part", 2, "a")]
    assert problems(files(x="id\n1\n2\n"), catalog_of(LANGUAGES)) == [("unclear-part", None, "")]
