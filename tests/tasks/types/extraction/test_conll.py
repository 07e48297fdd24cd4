import pytest

from tasks.problems import Refused
from tasks.reading.files import File
from tasks.testing import check_contract
from tasks.types.extraction.task import Extraction
from tests.tasks.common.helpers import refusal, scored, with_sheet_alone
from tests.tasks.types.extraction.made_up import GOLD, checked, conll, edited

RUN = (GOLD[0].replace("B-LOC", "B-ORG"), *GOLD[1:3], GOLD[3].replace("B-ORG", "O"))
F = 2 * 4 / (6 + 5)  # four of the gold's six entities, among the run's five
START = "-DOCSTART-/O"

LAYOUTS = {
    "spaces": lambda s: conll(s, line="{token}  {tag} "),
    "more columns": lambda s: conll(s, line="{token} NN I-NP {tag}"),
    "a tab and then a space": lambda s: conll(s, line="{token}\tO {tag}"),
    "numbered": lambda s: conll(s, line="{n}\t{token}\t{tag}"),
    "blank lines": lambda s: conll(s, between="\n\t\n\n \n"),
    "documents": lambda s: conll([START, *s[:2], START, *s[2:]]),
    "comments": lambda s: conll(s, line="{token} _ _ {tag}", between="\n\n# id 7a\tdomain=en\n"),
    "comments as wide as a token": lambda s: conll(s, line="{token} {tag}", between="\n\n# next\n"),
    "a header": lambda s: conll([f"Token/NER_tags {s[0]}", *s[1:]]),
    "empty cells": lambda s: edited(conll(s, line="{n}\t{token}\tNN\t{tag}\t"), "t\tNN", "t\t"),
    "BILOU": lambda s: conll([x.replace("I-", "L-").replace("B-LOC", "U-LOC") for x in s]),
}


def problems(run, gold=GOLD, **options):
    with pytest.raises(Refused) as caught:
        checked(Extraction(options), [run], [conll(gold)])
    return [(p.code, p.place.line, p.place.item) for p in caught.value.problems]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_gold_and_run_may_be_laid_out_differently(layout):
    task, write = Extraction(), LAYOUTS[layout]
    assert scored(task, [write(RUN)], [conll()]).measures["f"] == F
    assert scored(task, [conll(RUN)], [write(GOLD)]).measures["f"] == F
    assert not checked(task, [write(RUN)], [conll()]).warnings


@pytest.mark.parametrize(
    "sentences",
    [
        RUN,
        [START, *RUN[:2], START, *RUN[2:]],
        [f"{START} {RUN[0]}", RUN[1], f"{START} {RUN[2]}", RUN[3]],
    ],
)
def test_a_run_may_have_tags_alone(sentences):
    gold = LAYOUTS["documents"](GOLD)
    assert scored(Extraction(), [conll(sentences, line="{tag}")], [gold]).measures["f"] == F


@pytest.mark.parametrize("columns", ["_, token, tag, _", "n, word, tag, other"])
def test_columns_say_where_the_tag_is(columns):
    gold = [conll(line="{n}\t{token}\t{tag}\t-")]
    assert refusal(Extraction().read_gold, gold) == [("no-tags", None, "")]
    task = Extraction({"columns": columns})
    for run in (conll(RUN), conll(RUN, line="{n} {token} {tag} -")):
        assert scored(task, [run], gold).measures["f"] == F
        with_sheet_alone(task, gold, [run])


def test_germevals_inner_entities_are_not_taken_for_the_tags():
    def nested(sentences, line="{n}\t{token}\t{tag}\tO"):
        file = conll([f"{sentences[0]} Bay/x", *sentences[1:]], line=line)
        return edited(file, "\tx\tO", "\tO\tB-ORG")

    gold, task = [nested(GOLD)], Extraction({"columns": "_, token, tag, _"})
    assert refusal(Extraction().read_gold, gold) == [("two-tag-columns", None, "")]
    too_few = Extraction({"columns": "token, tag, _"})
    assert refusal(too_few.read_gold, gold) == [("wrong-width", None, "")]
    assert scored(task, [nested(RUN)], gold).measures["f"] == F
    run = [nested(RUN, "{token}\t{tag}\tO")]
    assert refusal(checked, task, run, gold) == [("two-tag-columns", None, "")]


def test_a_run_that_finds_nothing_may_have_the_golds_tags_before_its_own():
    assert scored(Extraction(), [conll(line="{token} {tag} O")], [conll()]).measures["f"] == 0


def test_an_empty_token_may_stand_between_other_columns():
    gold, run = (edited(conll(s, line="{n}\t{token}\t{tag}"), "Mina", "") for s in (GOLD, RUN))
    assert scored(Extraction(), [run], [gold]).measures["f"] == F


def test_the_golds_tags_do_not_stand_in_for_empty_ones():
    gold = [sentence.replace("#", "x") for sentence in GOLD]
    run = edited(conll(gold, line="{token}\t{tag}\t"), "Mina\tB-PER\t", "Mina\tB-PER\tB-PER")
    assert problems(run, gold) == [("no-tags", None, "")]


@pytest.mark.parametrize("token", ["[", "{", "ID", "\u3000", "\u00a0", " ", "Hà Nội", "# 1"])
def test_odd_tokens(token):
    gold, run = (edited(conll(sentences), "Mina", token) for sentences in (GOLD, RUN))
    assert scored(Extraction(), [run], [gold]).measures["f"] == F
    assert not checked(Extraction(), [run], [gold]).warnings


def test_the_sheet_has_only_tokens():
    gold = [LAYOUTS["comments"](GOLD)]
    sheet, _format = with_sheet_alone(Extraction(), gold, [conll(RUN)])
    assert sheet.data == conll(line="{token}").data + b"\n\n"


@pytest.mark.parametrize("line", ["{token}", "{token} _ _"])
def test_an_organizers_own_sheet(line):
    task, files = Extraction(), [conll(line=line, between="\n\n# id 7a\n")]
    answers = task.check([conll(RUN)], task.read_sheet(files)).answers
    assert answers == checked(task, [conll(RUN)], [conll()]).answers
    assert not task.holds_answers(files)
    assert refusal(task.check, files, task.read_sheet(files)) == [("blank-sheet", None, "")]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("rained\tO\n", "", [("wrong-token-count", 6, "2")]),
        ("B-LOC\n\n", "B-LOC\n", [("wrong-token-count", 5, "1")]),
        ("rained\tO\n", "rained\tO\n\n", [("wrong-token-count", 6, "2")]),
        ("Ilse\tB-PER", "Ilse\tB-PERSON", [("unknown-tag", 15, "3")]),
        ("Ilse\tB-PER", "Ilse\tPER", [("unknown-tag", 15, "3")]),
        ("#storm\tB-EVT", "#storm\tEVT", [("unknown-tag", 9, "2")]),
        ("Ilse\tB-PER", "I", [("missing-tag", 15, "3")]),
        ("Tessel\tB-ORG", "Tessel\tO\n\nMore\tO", [("wrong-sentence-count", 21, "")]),
    ],
)
def test_a_fault_is_refused_once_with_its_place(old, new, expected):
    assert problems(edited(conll(), old, new)) == expected


def test_faults_that_leave_the_file_in_step_are_all_reported():
    run = edited(edited(conll(), "left\tO\n", ""), "thanked\tO\n", "")
    assert problems(run) == [("wrong-token-count", 1, "1"), ("wrong-token-count", 11, "3")]


def test_a_line_with_only_the_golds_tag_is_refused():
    run = edited(conll(line="{token} {tag} O"), "Ilse B-PER O", "Ilse B-PER")
    assert problems(run) == [("missing-tag", 15, "3")]


def test_a_score_after_the_tag_is_refused():
    assert problems(conll(line="{token} {tag} 0.9")) == [("no-tags", None, "")]


@pytest.mark.parametrize("order", [(2, 1, 0, 3), (1, 2, 3), (2, 1, 2, 3), (3, 2, 1, 0)])
def test_sentences_in_another_order_are_refused(order):
    assert problems(conll([GOLD[n] for n in order])) == [("moved-sentence", 1, "1")]


def test_moved_sentences_are_found_with_other_spellings_too():
    swapped = conll([GOLD[n] for n in (2, 1, 0, 3)])
    run = edited(edited(swapped, "left", "leaves"), "thanked", "thanks")
    assert problems(run) == [("moved-sentence", 1, "1")]


@pytest.mark.parametrize("sentences", [GOLD, GOLD[1:]])
def test_another_text_is_refused(sentences):
    assert problems(conll(sentences, line="x{n}\t{tag}")) == [("foreign-file", 1, "1")]


def test_respelled_tokens_bring_one_warning():
    run = edited(edited(conll(RUN), "rained", "RAIN"), "We", "we")
    (warning,) = checked(Extraction(), [run], [conll()]).warnings
    assert (warning.code, warning.place.line, warning.parameters["count"]) == (
        "changed-tokens",
        7,
        2,
    )
    assert scored(Extraction(), [run], [conll()]).measures["f"] == F


def test_a_file_that_ends_early_is_refused_or_partial():
    assert problems(conll(GOLD[:3])) == [("wrong-sentence-count", 15, "")]
    scores = scored(Extraction({"partial": "allow"}), [conll(GOLD[:3])], [conll()])
    assert scores.coverage[""] == (3, 4)


def test_strict_takes_the_golds_scheme():
    task, run = Extraction({"strict": True}), [edited(conll(), "B-LOC", "I-LOC")]
    assert scored(Extraction(), run, [conll()]).measures["recall"] == 1
    assert scored(task, run, [conll()]).measures["recall"] == 5 / 6
    assert [w.code for w in checked(task, run, [conll()]).warnings] == ["ill-formed-chunks"]
    assert problems(edited(conll(), "B-LOC", "S-LOC"), strict=True) == [("unknown-tag", 4, "1")]
    iob1 = task.read_gold([edited(conll(), "B-", "I-")])
    assert "scheme:IOB1" in task.signature("", task.outline(iob1))
    assert sum(map(len, iob1.elements.values())) == 6


@pytest.mark.parametrize(
    ("gold", "options", "code"),
    [
        (conll(line="{token} NN"), {}, "no-tags"),
        (conll(line="{tag}"), {}, "no-tags"),
        (conll(line="{token} O"), {}, "blank-gold"),
        (edited(conll(), "B-LOC", "B"), {}, "unknown-tag"),
        (conll(), {"labels": "PER, LOC, ORG"}, "unknown-tag"),
        (conll(), {"tags": "domain"}, "not-for-conll"),
    ],
)
def test_a_bad_gold(gold, options, code):
    assert [found[0] for found in refusal(Extraction(options).read_gold, [gold])] == [code]


def test_each_file_must_name_one_part():
    task = Extraction()
    sheet = task.sheet_of(task.read_gold([conll(GOLD[:2], "de.txt"), conll(GOLD[2:], "en.txt")]))
    assert refusal(task.check, [conll(GOLD[:2])], sheet)[0][0] == "unclear-part"
    assert refusal(task.check, [conll(GOLD[:2], "en.txt")], sheet)[0][0] == "foreign-file"
    twice = [conll(GOLD[:2], name) for name in ("a_de.txt", "b_de.txt")]
    assert refusal(task.check, twice, sheet)[0][0] == "answered-twice"


def test_after_a_correction_a_run_answers_only_the_sentences_that_stayed():
    task = Extraction()
    answers = checked(task, [conll()], [conll()]).answers
    corrected = conll([GOLD[2], GOLD[1].replace("rained", "snowed"), GOLD[3]])
    assert task.tally(answers, task.read_gold([corrected])).answered.tolist() == [0, 1, 0]


@pytest.mark.parametrize("layout", ["documents", "BILOU"])
def test_the_contract_holds_in_strict_mode(layout):
    gold, run = (LAYOUTS[layout](sentences) for sentences in (GOLD, RUN))
    check_contract(Extraction({"strict": True}), [gold], [run], secrets=["B-PER"])


def test_the_baseline_tags_capitalized_words():
    task = Extraction()
    gold = task.read_gold(
        [conll(["We/O met/O Mina/B-PER Okabe/I-PER in/O Elwin/B-LOC Ilse/B-PER"])]
    )
    expected = conll(["We/O met/O Mina/B-PER Okabe/I-PER in/O Elwin/B-PER Ilse/I-PER"])
    assert task.make_baseline("capitals", gold) == [File("capitals.txt", expected.data + b"\n\n")]
