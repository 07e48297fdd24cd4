"""Made-up topics in the forms that campaigns use, and the highlighting of their words."""

import pytest

from tasks.problems import Refused
from tasks.reading.files import File
from tasks.types.ranking.highlighting import highlighted
from tasks.types.ranking.task import Ranking

WHOLE = ("Cats & dogs", "Do they get on?", "Any report counts.")
TIPSTER = """<top>
<head> Tipster Topic Description
<num> Number:  051
<dom> Domain:  Pets
<title> Topic:  Cats & dogs

<desc> Description:
Do they
get on?

<smry> Summary: Pets.
<narr> Narrative:
Any report counts.
<con> Concept(s): 1. cat
</top>
"""


def sheet_of(text):
    return Ranking().read_sheet([File("topics", text.encode())])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (TIPSTER, WHOLE),
        (
            "<top>\n<num> Number: 051\n<desc> Description:\nDo they get on?\n</top>",
            ("", WHOLE[1], ""),
        ),
        (
            "<top><title>Cats &amp; dogs</title><num>051</num><desc>Do they get on?</desc>"
            "<narr>Any report counts.</narr></top><top><title>No</title><num>2</num></top>",
            WHOLE,
        ),
        (
            '<topics>\n<topic number="051" type="single"><query>Cats &amp; dogs</query>\n'
            "<question>Do they get on?</question><narrative>Any report counts.</narrative></topic>",
            WHOLE,
        ),
        (
            "<TOPIC>\n<NUM>051</NUM>\n<TITLE>Cats & dogs</TITLE><DESC>Do they get on?</DESC>"
            "<NARR><BACK>Any report</BACK><REL>counts.</REL></NARR></TOPIC>",
            WHOLE,
        ),
        (
            "<queries><query><qid>051</qid><content>Cats & dogs</content></query>",
            (WHOLE[0], "", ""),
        ),
        ('<topic number="051"><disease>flu</disease><age>9</age></topic>', ("", "flu 9", "")),
        ("\t".join(["051", *WHOLE]), WHOLE),
        ("051\t\tDo they get on?", ("", WHOLE[1], "")),
        ("051 Cats & dogs", (WHOLE[0], "", "")),
        (
            "narrative\tqid\tTitle\tdesc\nAny report counts.\t051\tCats & dogs\tDo they get on?",
            WHOLE,
        ),
        ('Our topics\n\nid,query\n051,"Cats & dogs"', (WHOLE[0], "", "")),
        (
            '{"_id": "051", "text": "Cats & dogs", "metadata": {"narr": "Any report counts."}}',
            (WHOLE[0], "", WHOLE[2]),
        ),
        (
            '{"topic_id": "051", "topics": [{"topic_title": "Cats & dogs", "topic_description": '
            '"Do they get on?", "topic_narrative": "Any report counts."}]}\n{"topic_id": 2}',
            WHOLE,
        ),
    ],
)
def test_a_topics_texts_are_read(text, expected):
    sheet = sheet_of(text)
    assert (sheet.items[0], sheet.topics["051"]) == ("051", expected)


@pytest.mark.parametrize(
    ("text", "code", "line"),
    [
        ("id\ttitle", "empty-file", None),
        ('{"id": 1}\n{"title": "cats"}', "bad-topic-id", 2),
        ("id\ttitle\n1\tcats\nx y\tdogs", "bad-topic-id", 3),
        ("<top>\n<num> 1\n</top>\n\n<top>\n<num> 1\n</top>", "repeated-topic", 6),
    ],
)
def test_a_bad_topic_is_refused_by_line(text, code, line):
    with pytest.raises(Refused) as refused:
        sheet_of(text)
    assert [(p.code, p.place.line) for p in refused.value.problems] == [(code, line)]


@pytest.mark.parametrize("spelling", ["51", "051"])
def test_a_run_may_drop_the_zeros_of_trecs_first_topics(spelling):
    run = File("run", f"{spelling} Q0 a 1 1 x".encode())
    assert Ranking().check([run], sheet_of(TIPSTER)).answers == {"051": {"a": 1}}


def test_topics_that_end_in_a_number_are_not_qrels():
    assert not Ranking().holds_answers([File("topics", b"1\tworld cup 98\n2\troad number 66")])
    assert Ranking().holds_answers([File("topics", b"1 0 a 1\n2 Q0 b 1")])


@pytest.mark.parametrize(
    ("query", "marked"),
    [
        ("the Bridge repairs", "The [bridges] were [repaired], unlike Cambridge's abridged one."),
        ("WHO on cars", "The [WHO] takes care of a [car]."),
        ("C++ (a.k.a. .*)", "Any [C]++ text"),
        ("りんごの収穫量について", "今年の[りんご]の[収穫]は、[収穫量]について言えば多い。"),
        ("AIとロボット", "[ＡＩ]の[ロボット]と[AI]、MAIL。"),
        ("全球变暖", "[全球]气候[变暖]"),
        ("किताब", "यह [किताब] है"),
        ("", "Nothing"),
    ],
)
def test_the_querys_words_are_highlighted(query, marked):
    pieces = highlighted(marked.replace("[", "").replace("]", ""), query)
    assert "".join(f"[{p.text}]" if p.highlighted else p.text for p in pieces) == marked
