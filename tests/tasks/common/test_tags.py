"""Tags and documents, on made-up files."""

import pytest
from scipy.stats import pearsonr
from sklearn.metrics import f1_score

from tasks.types.classification.task import Classification
from tasks.types.generation.task import Generation
from tasks.types.regression.task import Regression
from tests.tasks.common.helpers import csv_file, files, json_file, refusal, scored

DOMAINS = ["news", "macro", "news", "a", "", "news", "macro", "news"]
TRUTH, GIVEN = "aabbcabb", "abbbcaab"


def table(**columns):
    rows = zip(*columns.values(), strict=True)
    return [
        json_file([{"id": n, **dict(zip(columns, r, strict=True))} for n, r in enumerate(rows)])
    ]


def of(domain, values):
    return [value for value, own in zip(values, DOMAINS, strict=True) if own == domain]


def test_a_tags_values_are_subsets_with_the_labels_of_the_task():
    task, gold = Classification({"tags": "domain"}), table(domain=DOMAINS, label=TRUTH)
    measures = scored(task, table(label=GIVEN), gold).measures
    for domain in ("news", "macro", "a"):
        pair = of(domain, TRUTH), of(domain, GIVEN)
        expected = f1_score(*pair, labels=list("abc"), average="macro", zero_division=0)
        assert measures[f"domain={domain}.macro.f"] == pytest.approx(expected)
    untagged = scored(Classification(), table(label=GIVEN), gold).measures
    assert {name: v for name, v in measures.items() if "=" not in name} == untagged
    layout = task.scheme(task.outline(task.read_gold(gold))).layouts[-1]
    assert [column.label for column in layout.columns] == ["a", "macro", "news"]


def test_a_tag_in_regression():
    truth, given = [1, 2, 3, 4, 5, 7, 7, 9], [2, 1, 3, 5, 5, 4, 8, 6]
    gold = table(domain=DOMAINS, score=truth)
    measures = scored(Regression({"tags": "domain"}), table(score=given), gold).measures
    expected = pearsonr(of("news", truth), of("news", given)).statistic
    assert measures["domain=news.pearson"] == pytest.approx(expected)


def test_a_part_keeps_a_name_that_a_subset_would_have():
    gold = [csv_file("id,lang,t,label\n1,t=x,y,a\n2,de,x,b\n")]
    run = [csv_file("id,label\n1,a\n2,a\n")]
    scores = scored(Classification({"part": "lang", "tags": "t"}), run, gold)
    assert (scores.measures["t=x.accuracy"], scores.breakdowns["tag.t=x.accuracy"]) == (1, 0)


@pytest.mark.parametrize(("inputs", "is_shown"), [("source", False), ("source, domain", True)])
def test_tags_and_documents_reach_the_sheet_only_as_inputs(inputs, is_shown):
    task = Generation({"tags": "domain", "inputs": inputs})
    text = "id,domain,document,source,reference\n2,sport,talk,Ja.,Yes.\n1,,,Nein.,No.\n"
    gold = task.read_gold(files(gold_de=text, gold_nl=text))
    written = b"".join(file.data for file in task.make_sheet(gold))
    assert (b"sport" in written, b"talk" in written) == (is_shown, False)
    assert list(gold.sheet.tagged_items())[:2] == [
        ("de:2", {"part": "de", "domain": "sport"}),
        ("de:1", {"part": "de", "domain": ""}),
    ]
    assert gold.sheet.documents == {"de:2": "de:talk", "nl:2": "nl:talk"}


def test_a_text_to_summarize_is_no_documents_name():
    gold = table(document=["Short.", "Long. " * 50], reference=["One.", "Two."])
    assert Generation({"inputs": "document"}).read_gold(gold).sheet.documents == {}


@pytest.mark.parametrize(
    ("tag", "gold", "problem"),
    [
        ("t", table(label="ab"), ("no-such-field", None, "t")),
        ("t", table(t=["x", ["y"]], label="ab"), ("not-a-name", 1, "t")),
        ("t", table(t=range(3000), label="ab" * 1500), ("too-many-tag-values", None, "t")),
        (
            "part",
            files(de="id,part,label\n1,x,a\n", en="id,part,label\n1,y,b\n"),
            ("field-is-taken", None, "part"),
        ),
    ],
)
def test_a_tag_that_cannot_be_used_is_refused(tag, gold, problem):
    assert refusal(Classification({"tags": tag}).read_gold, gold) == [problem]
