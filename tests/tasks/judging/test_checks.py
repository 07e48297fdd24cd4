import json

import pytest

from tasks.judging.checks import rule_of
from tasks.judging.errors import ErrorsQuestion
from tasks.judging.grades import Grade, Question
from tasks.judging.preferences import PreferenceQuestion
from tasks.judging.sliders import NumberQuestion
from tests.portal.refused import refused

LETTERS = Question("q", "Q", tuple(map(Grade, "ABC")))
SCALE = Question.scale("q", "Q", -2, 5)
SLIDER = NumberQuestion("q", "Q", lowest=-10, highest=100)
ERRORS = ErrorsQuestion("q", "Q")
AT_40 = '[{"start": 40, "end": 45}]'


def marks(*spans, text="output"):
    errors = ({"in": text, "start": a, "end": b, "severity": "minor"} for a, b in spans)
    return json.dumps(list(errors))


MISSING = marks((None, None))


@pytest.mark.parametrize(
    ("question", "typed", "passing", "failing"),
    [
        (LETTERS, "b、Ｃ", ["B", "C"], ["A"]),
        (LETTERS, '["A"]', ["A"], ["B"]),
        (SCALE, "-1..1", ["-1", "0", "1"], ["-2", "2"]),
        (SCALE, "[1, 3]", ["1", "3"], ["2"]),
        (SLIDER, "０〜３０", ["0", "30"], ["-1", "30.5"]),
        (SLIDER, "[-5, 0.5]", ["-5", "0.5"], ["1"]),
        (PreferenceQuestion("q", "Q"), "Second, tie", ["second", "tie"], ["first"]),
        (ERRORS, "[]", ["[]"], [MISSING, marks((1, 2))]),
        (ERRORS, "Any", [MISSING, marks((1, 2))], ["[]"]),
        (ERRORS, "[{}]", [MISSING], ["[]", marks((0, 2))]),
        (
            ERRORS,
            AT_40,
            [marks((44, 46)), marks((20, 65)), marks((42, 42)), marks((0, 3), (40, 45))],
            ["[]", MISSING, marks((45, 50)), marks((0, 200)), marks((40, 45), text="source")],
        ),
        (ERRORS, marks((1, 2), (50, 60)), [marks((0, 4), (55, 56))], [marks((1, 2))]),
    ],
)
def test_which_answers_pass(question, typed, passing, failing):
    rule = rule_of(question, str(rule_of(question, typed)))
    assert [answer for answer in passing + failing if rule.passes(answer)] == passing


@pytest.mark.parametrize(
    ("question", "typed", "code"),
    [
        (LETTERS, "A, D", "bad-grade"),
        (LETTERS, "[]", "no-rule"),
        (SCALE, "4..9", "bad-grade"),
        (SLIDER, "30", "bad-range"),
        (SLIDER, "30..10", "bad-range"),
        (SLIDER, "0..101", "bad-grade"),
        (ERRORS, "some", "bad-errors"),
        (ERRORS, '[{"severity": "fatal"}]', "bad-severity"),
    ],
)
def test_a_rule_that_cannot_be_met_is_refused(question, typed, code):
    with refused(code):
        rule_of(question, typed)
