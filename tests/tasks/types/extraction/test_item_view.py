from tasks.types.extraction.task import Extraction
from tests.tasks.common.helpers import json_lines
from tests.tasks.types.extraction.made_up import GOLD, checked, conll


def view(task, run, gold, item):
    return task.explain_item(item, checked(task, run, gold).answers, task.read_gold(gold))


def marked(block):
    return "".join(f"[{p.text}]" if p.highlighted else p.text for p in block.pieces)


def record(*elements):
    return [json_lines([{"id": "a", "text": "Bank of Elwin", "found": elements}])]


def test_each_span_says_in_words_what_became_of_it():
    run = [conll([GOLD[0].replace("left/O Kamisawa/B-", "left/B-LOC Kamisawa/I-"), *GOLD[1:]])]
    gold, given = view(Extraction(), run, [conll()], "1")
    assert marked(gold) == "[Mina Okabe][ PER · Found] left [Kamisawa][ LOC · Missed]"
    assert marked(given) == "[Mina Okabe][ PER · Found] [left Kamisawa][ LOC · Wrong]"
    (both,) = view(Extraction(), run, [conll()], "4")
    assert marked(both) == "We like [Tessel][ ORG · Found]"


def test_spans_may_overlap():
    gold, _run = view(
        Extraction(), record([0, 13, "ORG"]), record([0, 13, "ORG"], [8, 13, "LOC"]), "a"
    )
    assert marked(gold) == "[Bank of ][Elwin][ ORG · Found][ LOC · Missed]"
    assert gold.pieces[1].role == "found missed overlap"


def test_tuples_are_listed():
    task, gold = Extraction({"match": "head, tail"}), record(["Bank", "Elwin"], ["Bank", "of"])
    text, table = view(task, record(["Bank", "Elwin"], ["of", "Elwin"]), gold, "a")
    assert marked(text) == "Bank of Elwin"
    assert [[cell.text for cell in row.cells] for row in table.rows] == [
        ["Found", "Bank", "Elwin"],
        ["Missed", "Bank", "of"],
        ["Wrong", "of", "Elwin"],
    ]
