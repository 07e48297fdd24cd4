"""Every format, saved in every way, gives what its clean file gives, unless its spec refuses."""

from random import Random

import pytest

from tasks.external.script_output import find_fields, read_report
from tasks.problems import Refused
from tasks.reading.files import File
from tasks.registry import type_names
from tests.files.formats import FORMATS, TYPED, clean, read, write
from tests.files.saving import GROUPS, VARIANTS, Style, style_of

COMBINATIONS = 12

# Weights are JSON numbers; KBP's fields are parted by tabs, and TREC's by white space; and none
# of their files has a header.
REFUSED = {
    ("stc3", "run"): {'"12"': "bad-weight", "１２": "bad-weight"},
    ("conll", "gold"): {"semicolons": "no-tags"},
    ("conll", "run"): {"semicolons": "no-tags"},
    ("kbp", "gold"): {"semicolons": "wrong-task", "title": "key-field-count"},
    ("kbp", "run"): {"semicolons": "wrong-task", "title": "field-count"},
    ("no header", "gold"): {"title": "wrong-width"},
    ("no header", "run"): {"title": "wrong-width"},
    ("ranking", "gold"): {"semicolons": "wrong-task", "title": "bad-line"},
    ("ranking", "run"): {"semicolons": "wrong-task", "title": "bad-line"},
}


def test_every_type_with_a_scorer_has_a_sample():
    assert {sample.type for sample in TYPED.values()} == set(type_names()) - {"external"}


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_variant_changes_some_file(variant):
    assert any(write(*each, style_of(variant)) != clean(*each) for each in FORMATS)


@pytest.mark.parametrize(("name", "role"), FORMATS)
def test_each_variant_alone(name, role):
    expected, refused = read(name, role, clean(name, role)), REFUSED.get((name, role), {})
    if role != "file":  # all right or all wrong would hide a misreading
        assert any(0 < value < 1 for value in expected.values() if value)
    found = {}
    for variant in VARIANTS:
        if (files := write(name, role, style_of(variant))) != clean(name, role):
            found[variant] = outcome(name, role, files, expected)
    assert {variant: code for variant, code in found.items() if code != "same"} == refused


@pytest.mark.parametrize(("name", "role"), FORMATS)
def test_variants_together(name, role):
    expected, random = read(name, role, clean(name, role)), Random(f"{name} {role}")
    allowed = [[v for v in group if v not in REFUSED.get((name, role), {})] for group in GROUPS]
    for _ in range(COMBINATIONS):
        variants = [random.choice(group) for group in allowed if group and random.random() < 0.6]
        files = write(name, role, style_of(*variants))
        assert outcome(name, role, files, expected) == "same", variants


@pytest.mark.parametrize("name", ["judgments", "scores", "study", "subset table"])
@pytest.mark.parametrize("text", ["", "\ufeff \r\n"])
def test_an_empty_table_is_called_empty(name, text):
    assert outcome(name, "file", [File("table.csv", text.encode())], None) == "empty-file"


def test_a_subsets_header_is_no_id():
    assert outcome("subset table", "file", [File("ids.csv", b"ID\n")], None) == "empty-file"


def test_flags_as_numpy_saves_them():
    (file,) = write("flags", "run", Style(whole="{:.18e}".format))
    assert b",1.000000000000000000e+00," in file.data
    assert read("flags", "run", [file]) == read("flags", "run", clean("flags", "run"))


def test_a_scripts_numbers_in_quotes():
    report = read_report(
        find_fields('{"run": "ours", "f": "0.7500", "n": 3, "items": {"a": {"f": "1"}}}')
    )
    assert (report.measures, report.items) == ({"f": 0.75, "n": 3}, {"a": {"f": 1}})


def outcome(name, role, files, expected):
    try:
        return "same" if read(name, role, files) == expected else "misread"
    except Refused as refusal:
        return refusal.problems[0].code
