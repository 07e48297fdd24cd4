from datetime import timedelta

from django.utils import timezone

from portal.assessments.counted_judgments import counted_judgments, tallies_by_run
from portal.assessments.judgments import adjudicate, record_judgment, withdraw_adjudication
from portal.assessments.known_units import set_practice
from portal.assessments.models import Judgment
from portal.assessments.rounds import close_round
from tasks.types.poliinfo.judging import FORM
from tests.portal.judged import grades, refusal


def history():
    judgments = Judgment.objects.order_by("pk")
    return [("".join(j.grades.get(n, "") for n in FORM.names), j.is_current) for j in judgments]


def test_each_grade_is_saved_and_only_a_change_makes_history(judged):
    round = judged.open("assessor")
    judged.grade(round, "assessor", "橋を直す", "A", seconds=4)
    assert (history(), counted_judgments(round)) == ([("A", True)], [])
    for codes, seconds in (("AB", 5), ("ABC", 6), ("ABC", 7), ("XBC", 1)):
        judged.grade(round, "assessor", "橋を直す", codes, seconds=seconds)
    assert history() == [("ABC", False), ("XBC", True)]
    (row,) = counted_judgments(round)
    assert (row.grades, row.seconds) == (grades("XBC"), 6)
    assert list(tallies_by_run([round])) == [judged.ours.pk]


def test_a_request_that_comes_late_undoes_nothing(judged):
    round = judged.open("assessor")
    judged.grade(round, "assessor", "橋を直す", "ABC")
    judged.grade(round, "assessor", "橋を直す", "C", given=timezone.now() - timedelta(seconds=9))
    assert history() == [("ABC", True)]


def test_a_grade_is_refused_off_the_form_on_ones_own_work_and_after_the_close(judged):
    judged.close_task()
    round = judged.open("teammate")
    assert refusal(judged.grade, round, "teammate", "港を作る", "AX") == "not-on-form"
    assert refusal(judged.grade, round, "teammate", "橋を直す", "AAA") == "not-your-unit"
    close_round(round, None)
    assert refusal(judged.grade, round, "teammate", "港を作る", "AAA") == "round-not-open"
    assert history() == []


def test_practice_never_counts_even_where_it_copies_a_run(judged):
    round = judged.open("assessor")
    practice = set_practice(round, "2", [judged.ours], grades("AAA"))
    record_judgment(round.assessors.get(), practice.unit, grades("CCC"))
    assert practice.unit.text == "橋を直す"
    assert (history(), counted_judgments(round)) == ([("CCC", True)], [])


def test_an_adjudication_replaces_the_grades_and_keeps_the_units_weight(judged):
    round = judged.open("assessor", "second")
    judged.grade(round, "assessor", "同じ答え", "AAA")
    judged.grade(round, "second", "同じ答え", "CCC")
    unit = round.units.get(text="同じ答え")
    adjudicate(round, unit, grades("BBB"), "", judged.organizer)
    assert [row.grades for row in counted_judgments(round)] == [grades("BBB")] * 2
    before = counted_judgments(round, adjudicated=False)
    assert [row.grades for row in before] == [grades("AAA"), grades("CCC")]
    withdraw_adjudication(round, unit, judged.organizer)
    assert counted_judgments(round) == before
