import json

from tasks.judging.base import Form, Question
from tasks.judging.scores import (
    Graded,
    human_scores,
    tally_runs,
    with_average_row,
    with_human_measures,
)
from tasks.tables.model import Cell, Column, Row, Table
from tasks.tables.results import ABSENT
from tasks.types.poliinfo.judging import FORM
from tasks.types.poliinfo.rouge_scheme import rouge_scheme

SCHEME = rouge_scheme(["single", "multi"])


def tally_judgments(form, judgments):
    return tally_runs(form, {"": list(judgments)})[""]


def graded(item, part, codes):
    return Graded(item, {"part": part}, dict(zip(FORM.names, codes, strict=True)))


def test_a_score_is_the_mean_over_judgments_with_x_counted_both_ways():
    judgments = [graded("1", "single", codes) for codes in ("AAA", "XAB", "BAB")]
    judgments.append(graded("2", "multi", "CBC"))
    scores = human_scores(SCHEME, FORM, tally_judgments(FORM, judgments))
    assert scores["qq.content_x0"] == 3 / 4
    assert scores["qq.content_x2"] == 5 / 4
    assert scores["qq.total"] == 4 / 4  # the mean of the items' means would be 2/3
    assert scores["single.qq.total"] == 4 / 3
    assert scores["multi.qq.formed"] == 1
    assert scores["qq.judgments"] == 4


def test_what_was_not_judged_has_no_score():
    scores = human_scores(SCHEME, FORM, tally_judgments(FORM, [graded("1", "single", "AAA")]))
    assert "multi.qq.total" not in scores
    assert human_scores(SCHEME, FORM, tally_judgments(FORM, [])) == {}


def test_the_table_has_the_papers_twelve_columns_and_the_count():
    layout = with_human_measures(SCHEME, FORM).layouts[-1]
    names = ["qq.content_x0", "qq.content_x2", "qq.formed", "qq.total"]
    expected = [prefix + name for prefix in ("", "single.", "multi.") for name in names]
    assert [column.measure for column in layout.columns] == [*expected, "qq.judgments"]
    assert layout.ranked_by == "qq.total"


def test_a_form_survives_the_database():
    form = Form((*FORM.questions, Question.scale("fluency", "Fluency", 1, 5)))
    assert Form.from_stored(json.loads(json.dumps(form.stored()))) == form
    assert [question.is_scale for question in form.questions] == [False, False, False, True]


def test_the_average_passes_over_a_run_with_no_value():
    columns = [Column("run", "Run"), Column("single", "Single"), Column("count", "Judgments")]
    values = [Cell(0.25), ABSENT, Cell(None), Cell(0.75)]
    table = Table("", columns, [Row([Cell("T-01"), value, Cell(4)]) for value in values])
    assert [cell.text for cell in with_average_row(table).rows[-1].cells] == [
        "Average",
        "0.500",
        "–",
    ]
