"""The wrong file, or one with two readings, gets one message that says so."""

import pytest

from tasks.problems import Refused
from tasks.reading.archives import unpack
from tasks.reading.files import File
from tests.files.formats import FORMATS, SINGLE, TYPED, clean, read, write
from tests.files.saving import style_of

# Plain text has no ids or fields: any lines may be references, and sources may be a run.
WITH_IDS = [name for name in TYPED if name != "by line"]


def message(name, role, files):
    try:
        read(name, role, files)
    except Refused as refusal:
        problems = refusal.problems
        return problems[0].message if len(problems) == 1 else str([p.code for p in problems])
    return "accepted"


def code(name, role, files):
    with pytest.raises(Refused) as refusal:
        read(name, role, files)
    (problem,) = refusal.value.problems
    return problem.code


def sheet(name):
    task = TYPED[name].task
    return task.make_sheet(task.read_gold(unpack(clean(name, "gold"))))


@pytest.mark.parametrize("name", [*TYPED, "judgments", "scores", "study"])
def test_another_types_run(name):
    own, role = (TYPED[name].type, "run") if name in TYPED else ("", "file")
    found = {
        (other, variant): message(name, role, write(other, "run", style_of(variant)))
        for other in WITH_IDS
        for variant in ("CRLF", "JSON Lines", "XLSX")
        if TYPED[other].type != own
    }
    unclear = {pair: text for pair, text in found.items() if "another task" not in text}
    if name == "by line":  # six lines of anything are six texts
        unclear = {pair: text for pair, text in unclear.items() if text != "accepted"}
    if name == "summaries":  # these spans come with a summary, as the dry run's do
        unclear = {pair: text for pair, text in unclear.items() if pair[0] != "segmentation"}
    if name in ("labels", "flags", "regression", "entities"):  # their sheets hold ids and texts
        unclear = {pair: text for pair, text in unclear.items() if pair[0] != "generation"}
    assert unclear == {}


@pytest.mark.parametrize("name", WITH_IDS)
def test_another_types_gold(name):
    others = ("stc3", "reading", "qa4mre", "regression", "labels", "ranking")
    found = {
        other: message(name, "gold", clean(other, "gold"))
        for other in others
        if TYPED[other].type != TYPED[name].type
        # A gold with only a text takes that as the reference.
        and (name != "generation" or other in ("stc3", "reading"))
        and (name, other) != ("no header", "ranking")  # its columns are those of qrels
    }
    assert {other: text for other, text in found.items() if "another task" not in text} == {}


@pytest.mark.parametrize(("name", "role"), [*((name, "run") for name in TYPED), ("scores", "file")])
def test_another_phases_run(name, role):
    assert "another task or phase" in message(name, role, write(name, role, None, range(21, 30)))


@pytest.mark.parametrize("name", TYPED)
def test_the_blank_sheet_as_a_run(name):
    assert code(name, "run", sheet(name)) in ("blank-sheet", "all-empty")


@pytest.mark.parametrize("name", TYPED)
def test_the_blank_sheet_as_gold(name):
    assert "blank sheet" in message(name, "gold", sheet(name))


@pytest.mark.parametrize(("name", "column"), [("labels", "label"), ("regression", "score")])
def test_a_sheet_with_an_empty_column_for_the_answers(name, column):
    text = f"id,{column}\n" + "".join(f"i{n},\n" for n in range(1, 7))
    assert code(name, "run", [File("run.csv", text.encode())]) == "blank-sheet"


@pytest.mark.parametrize(("name", "role"), FORMATS)
def test_a_file_in_two_encodings(name, role):
    *others, last = clean(name, role)
    mixed = File(last.name, last.data + "図書館の予算です\n".encode("cp932"))
    assert code(name, role, [*others, mixed]) == "unclear-encoding"


@pytest.mark.parametrize(
    ("name", "header", "key"),
    [
        ("regression", "id;score", "i{}"),
        ("scores", "run;score", "OURS-0{}"),
        ("study", "system;document;rouge;human", "a;{};1"),
    ],
)
@pytest.mark.parametrize(
    "numbers", [["1,250"] * 6, ["0,5", *["1.250"] * 5]], ids=["1,250", "1.250"]
)
def test_numbers_with_two_readings(name, header, key, numbers):
    lines = [header, *(f"{key.format(n)};{number}" for n, number in enumerate(numbers, 1))]
    file = File("numbers.csv", "\n".join(lines).encode())
    role = "file" if name in SINGLE else "run"
    expected = "ambiguous-comma" if numbers[0] == "1,250" else "ambiguous-point"
    assert code(name, role, [file]) == expected
