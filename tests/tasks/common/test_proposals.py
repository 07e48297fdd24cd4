from tasks.common.survey import survey
from tasks.reading.files import File
from tests.tasks.common.helpers import files


def test_a_survey_finds_the_id_and_the_part_and_offers_only_prose_as_input():
    found = survey(
        files(g="tweet_id\tlang\tbody\tvotes\tnote\n1\ten\tOh no\t3\ta b\n2\tde\tAch so\t1\tc d\n")
    )
    assert found.options_for(found.roles([])) == {
        "id": "tweet_id",
        "part": "lang",
        "inputs": "body",
    }
    assert survey([File("x", b"\0\1\2")]) is None
