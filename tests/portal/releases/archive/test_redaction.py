"""The default archive lacks the sheets' text, also where a run repeats it. It is made up."""

import csv
import gzip
import io
import json

import openpyxl
import pytest

from portal.campaigns.models import FileSet, Task
from portal.releases.archive.redaction_fields import read_fields
from tasks.reading.archives import is_zip, pack
from tasks.reading.files import File
from tests.portal.releases.archive.zips import archived, forged, members_of, record_of, verified

TEXTS = [
    "The zebrafish parliament, sadly, adjourned before the lanterns were lit.",
    "麒麟の議会は、提灯がともる前に散会したと伝えられている。",
    "Quokka!",
]
WORDS = ("zebrafish", "麒麟", "quokka")
IDS, LABELS = ("a1", "a2", "a3"), ("good", "good", "bad")


def table(*columns):
    return list(zip(*columns, strict=True))


def as_csv(rows, encoding="utf-8", **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def as_jsonl(rows):
    return "\n".join(json.dumps(dict(zip(rows[0], row, strict=True))) for row in rows[1:]).encode()


def as_xlsx(rows, hidden=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for row in hidden:
        sheet = book.create_sheet()
        sheet.append(row)
        sheet.sheet_state = "hidden"
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def filled(texts=TEXTS, name="text"):
    return table(["id", *IDS], [name, *texts], ["label", *LABELS])


BARE = table(["id", *IDS], ["label", *LABELS])
GOLD = File(
    "gold.csv", as_csv(table(["id", *IDS], ["text", *TEXTS], ["label", "good", "bad", "bad"]))
)
RUNS = [
    File("run.csv", as_csv(filled())),
    File("utf-16.tsv", as_csv(filled(), "utf-16", delimiter="\t")),
    File("cp932.csv", as_csv(filled(), "cp932", delimiter=";"), "cp932"),
    File("escaped.jsonl", as_jsonl(filled())),
    File("run.jsonl.gz", gzip.compress(as_jsonl(filled(name="sentence")))),
    File("titled.xlsx", as_xlsx([["Our run"], [], *filled()])),
    File("hidden.xlsx", as_xlsx(BARE, hidden=filled())),
    File("run.zip", pack([File("out/run.xlsx", as_xlsx(filled()))])),
    File("tokens.csv", as_csv(filled([text.lower().replace(",", " ,") for text in TEXTS]))),
    File(
        "prompts.csv", as_csv(filled([f"Label this: {text} Answer:" for text in TEXTS], "prompt"))
    ),
]


def all_text(members):
    """Every member in each encoding that a run here has, and with JSON's escapes undone."""
    texts = []
    for name, data in members.items():
        if is_zip(File(name, data)):
            texts.append(all_text(members_of(data)))
        data = gzip.decompress(data) if name.endswith(".gz") else data
        codecs = ("utf-8", "utf-16", "cp932")
        texts += [data.decode(codec, errors="ignore") for codec in codecs]
        texts.append(data.replace(b"\\u9e92\\u9e9f", "麒麟".encode()).decode(errors="ignore"))
    return "\n".join(texts).lower()


def words_in(members):
    text = all_text(members)
    return [word for word in WORDS if word in text]


def saved_gold(tmp_path, *files):
    (tmp_path / "gold.zip").write_bytes(pack(files))
    return tmp_path / "gold.zip"


@pytest.fixture
def task(world):
    return world.add_task("reviews", "classification", [GOLD], options={"inputs": "text"})


def test_a_filled_in_sheet_loses_its_text_in_every_format_and_verifies(world, task, tmp_path):
    for run in RUNS:
        world.send(run, task=task)
    members = archived(world.campaign)
    assert words_in(members) == []
    assert members == archived(world.campaign)
    copy = members["tasks/formal/reviews/redacted-runs/OURS-01/run.csv"]
    assert copy == b"id,text,label\r\na1,,good\r\na2,,good\r\na3,,bad\r\n"
    passed, said = verified(members, tmp_path, saved_gold(tmp_path, GOLD))
    assert passed
    assert said.endswith("every file and every number agrees.")


@pytest.mark.parametrize("choice", ["with_gold", "with_documents"])
def test_the_run_is_as_sent_when_the_sheets_go_in(world, task, choice):
    world.send(RUNS[0], task=task)
    members = archived(world.campaign, **{choice: True})
    assert members["tasks/formal/reviews/runs/OURS-01/run.csv"] == RUNS[0].data


def test_a_run_without_input_text_is_as_sent(world, task):
    world.send(File("run.csv", as_csv(BARE)), task=task)
    assert archived(world.campaign)["tasks/formal/reviews/runs/OURS-01/run.csv"] == as_csv(BARE)


def test_a_changed_or_missing_copy_does_not_verify(world, task, tmp_path):
    world.send(RUNS[0], task=task)
    members, gold = archived(world.campaign), saved_gold(tmp_path, GOLD)
    path = "tasks/formal/reviews/redacted-runs/OURS-01/run.csv"
    changed = members[path].replace(b"a2,,good", b"a2,,bad")
    record = record_of(members)
    record["tasks"][1]["runs"][0]["redacted"][0]["sha256"] = File("", changed).digest
    passed, said = verified(forged({**members, path: changed}, record), tmp_path, gold)
    assert not passed
    assert "computing it again gives 1.0" in said
    del members[path]
    assert not verified(members, tmp_path, gold)[0]


def test_an_answer_that_quotes_the_input_stays(world, tmp_path):
    rows = table(["id", *IDS], ["source", *TEXTS], ["reference", "A parliament", "議会", "Hi"])
    gold = File("gold.jsonl", as_jsonl(rows))
    task = world.add_task("summaries", "generation", [gold])
    outputs = [TEXTS[0], "An assembly", "Hello"]
    run = table(["id", *IDS], ["source", *TEXTS], ["text", *outputs])
    world.send(File("run.jsonl", as_jsonl(run)), task=task)
    members = archived(world.campaign)
    assert words_in(members) == ["zebrafish"]
    assert verified(members, tmp_path, saved_gold(tmp_path, gold))[0]


def test_a_run_is_left_out_whole_where_no_check_can_tell_its_answers(world):
    task = world.add_task("own-script", "external", None)
    sheet = FileSet.objects.store(
        [File("sheet.csv", as_csv(table(["id", *IDS], ["text", *TEXTS])))]
    )
    Task.objects.filter(pk=task.pk).update(sheet=sheet)
    task.refresh_from_db()
    world.send(RUNS[0], task=task)
    world.send(File("run.csv", as_csv(BARE)), task=task)
    members = archived(world.campaign)
    assert words_in(members) == []
    assert [name for name in members if "/" in name] == [
        "tasks/formal/own-script/runs/OURS-02/run.csv"
    ]


def test_a_run_is_left_out_whole_where_the_text_is_the_id(world, tmp_path):
    gold = File("gold.csv", as_csv([("id", "label"), (TEXTS[0], "good"), (TEXTS[1], "bad")]))
    task = world.add_task("reviews", "classification", [gold])
    world.send(File("run.csv", gold.data.replace(b"bad", b"good")), task=task)
    members = archived(world.campaign)
    assert words_in(members) == []
    said = verified(members, tmp_path, saved_gold(tmp_path, gold))[1]
    assert "OURS-01: its scores, since run.csv" in said


def test_a_run_in_conll_keeps_only_its_own_tags_and_verifies(world, tmp_path):
    gold = File("gold.conll", "zebrafish\tB-PER\n麒麟\tO\n\nQuokka\tB-LOC\n".encode())
    task = world.add_task("entities", "extraction", [gold])
    run = "# The zebrafish\nzebrafish B-PER B-PER\n麒麟 O O\n\nQuokka B-LOC O\n"
    world.send(File("run.txt", run.encode()), task=task)
    members = archived(world.campaign)
    assert words_in(members) == []
    assert verified(members, tmp_path, saved_gold(tmp_path, gold))[1].endswith("number agrees.")
    for each in (members, archived(world.campaign, with_documents=True)):
        copy = each["tasks/formal/entities/redacted-runs/OURS-01/run.txt"]
        assert copy == b"B-PER\nO\n\nO\n\n"
        assert "b-loc" not in all_text(each)


def test_a_run_of_spans_loses_its_text_and_verifies(world, tmp_path):
    def spans(label):
        found = [[{"start": 0, "end": 3, "label": each}] for each in ("good", "bad", label)]
        return as_jsonl(table(["id", *IDS], ["text", *TEXTS], ["spans", *found]))

    gold = File("gold.jsonl", spans("bad"))
    task = world.add_task("entities", "extraction", [gold])
    world.send(File("run.jsonl", spans("good")), task=task)
    members = archived(world.campaign)
    assert words_in(members) == []
    assert verified(members, tmp_path, saved_gold(tmp_path, gold))[1].endswith("number agrees.")


def test_xml_loses_the_named_attributes_and_elements_and_its_comments():
    xml = '<?xml version="1.0" encoding="latin-1"?><q id="é" s="a"><!--b--><d>c<br/>d</d></q>'
    fields = read_fields(File("run.xml", xml.encode("latin-1")))
    assert {text for _, text in fields.values()} == {"", "é", "a", "b", "c", "d"}
    assert fields.without({"s", "d"}).decode() == '<q id="é" s=""><d><br /></d></q>'
