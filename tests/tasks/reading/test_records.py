import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tasks.problems import Findings, Place, Refused
from tasks.reading import limits
from tasks.reading.files import File
from tasks.reading.records import read_records
from tasks.reading.values import scored_text, whole_number


def read(text):
    findings = Findings()
    records = read_records(File("run.json", text.encode()), findings)
    findings.raise_if_refused()
    return records


def refusal(text):
    with pytest.raises(Refused) as refused:
        read(text)
    return [(p.code, p.place.line, p.place.field) for p in refused.value.problems]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ('[{"a": 1}, {"a": 2}]', [1, 1]),
        ('\ufeff[\r\n{"a": 1},\r\n\r\n{"a": 2},\r\n]\r\n', [2, 4]),
        ('{"a": 1}\n\n{"a": 2}', [1, 3]),
        ('{\n "a": 1\n}\n{\n "a": 2\n}\n', [1, 4]),
    ],
)
def test_arrays_and_json_lines_give_records_with_their_lines(text, lines):
    records = read(text)
    assert [record.fields for record in records] == [{"a": 1}, {"a": 2}]
    assert [record.place.line for record in records] == lines


@given(
    st.lists(st.fixed_dictionaries({"id": st.integers(), "text": st.text()}), min_size=1),
    st.sampled_from([None, 2]),
)
def test_what_json_writes_is_read_back(objects, indent):
    as_array = json.dumps(objects, indent=indent, ensure_ascii=False)
    as_lines = "\n".join(json.dumps(one, ensure_ascii=False) for one in objects)
    assert [r.fields for r in read(as_array)] == [r.fields for r in read(as_lines)] == objects


@pytest.mark.parametrize("key", ["fact_checkability", " FACT CHECKABILITY ", "Ｆact-checkability"])
def test_a_key_is_found_however_it_is_typed(key):
    assert read(json.dumps({key: 1}))[0].get("Fact-checkability") == 1


def test_a_minus_sign_is_part_of_a_key():
    (record,) = read('{"1": "plus", "-1": "minus"}')
    assert (record.get("1"), record.get("-1")) == ("plus", "minus")


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ('{"A": {"2": 0, "2": 0, "1": 0, "-1": 0}}', "2"),
        ('{"A": {"2": 0, "2": 0, "b": 0, "B": 0}}', "2"),
        ('{"1": 0, "-1": 0, "-1": 0}', "-1"),
        ('{"Class": 1, "class": 2}', "class"),
    ],
)
def test_only_the_repeated_key_is_named(text, key):
    assert refusal(text) == [("repeated-key", 1, key)]


@pytest.mark.parametrize(
    ("text", "code", "line"),
    [
        ("", "empty-file", None),
        (" [ ]\n", "empty-file", None),
        ("ID,Class\n1,0", "not-json", None),
        ('[{"a": 1},\n{"a": ', "bad-json", 2),
        ('[{"a": 1}\n{"a": 2}]', "bad-json", 2),
        ('[{"a": 1}]\n[{"a": 2}]', "bad-json", 2),
        ("[\n{'a': None}]", "bad-json", 2),
        ('[{"a": 1},\n7]', "not-an-object", 2),
        pytest.param('{"a": ' + "9" * 5000 + "}", "endless-value", 1, id="endless number"),
        pytest.param("[" * 100_000, "endless-value", 1, id="endless nesting"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_at_its_line(text, code, line):
    assert refusal(text) == [(code, line, "")]


def test_what_stands_before_the_json_is_quoted():
    with pytest.raises(Refused, match='starts with "```json"'):
        read("```json\n[{}]\n```")


def test_the_limit_on_nesting():
    def nested(depth):
        return '{"wide": [[], []], "a": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}"

    assert len(read(nested(limits.JSON_DEPTH))) == 1
    assert refusal(nested(limits.JSON_DEPTH + 1)) == [("endless-value", 1, "")]


def test_the_limit_on_records(monkeypatch):
    monkeypatch.setattr(limits, "RECORDS", 3)
    assert len(read("{}\n" * 3)) == 3
    assert refusal("{}\n" * 4) == [("too-many-items", None, "")]


@pytest.mark.parametrize("value", [12, 12.0, "12", " 12 ", "１２", "12.0", "+12", "012"])
def test_the_ways_to_write_a_whole_number(value):
    assert whole_number(value) == 12


@pytest.mark.parametrize("value", [True, 1.5, "1.5", "十二", "", None, [12], float("nan"), 1e300])
def test_what_is_no_whole_number(value):
    assert whole_number(value) is None


def test_scored_text_is_neither_trimmed_nor_normalised():
    assert scored_text("　２０年\n", Place()) == "　２０年\n"


@pytest.mark.parametrize(
    ("value", "code"),
    [
        (7, "not-a-string"),
        ("a\0", "broken-character"),
        pytest.param("a\ud83d", "broken-character", id="half a pair"),
        pytest.param("a" * (limits.TEXT_CHARACTERS + 1), "text-too-long", id="long"),
    ],
)
def test_text_that_cannot_be_scored(value, code):
    with pytest.raises(Refused) as refused:
        scored_text(value, Place())
    assert refused.value.problems[0].code == code
