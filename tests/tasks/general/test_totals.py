import pytest

from tasks.classification.task import Classification
from tasks.regression.task import Regression
from tests.tasks.general.helpers import csv_file


def warned(task, *files):
    warnings = task.gold_warnings(task.read_gold(files))
    return sorted((w.code, w.place.file, w.place.line) for w in warnings)


@pytest.mark.parametrize("name", ["Total", "GRAND TOTAL:", "Avg.", "平均"])
@pytest.mark.parametrize("task", [Regression(), Classification({"label": "score"})])
def test_a_total_row_brings_a_warning_and_stays_an_item(task, name):
    gold = csv_file(f"id,score\na,1\nb,2\n{name},3\n")
    assert warned(task, gold) == [("total-row", "file.csv", 4)]
    assert list(task.read_gold([gold]).answers) == ["a", "b", name]


@pytest.mark.parametrize("parts", ["files", "none"])
def test_each_file_has_its_own_foot(parts):
    first = csv_file("id,score\na,1\nSum,1\nMean,1\n", "x.csv")
    second = csv_file("id,score\nb,1\n", "y.csv")
    expected = [("total-row", "x.csv", 3), ("total-row", "x.csv", 4)]
    assert warned(Regression({"parts": parts}), first, second) == expected


def test_a_word_among_other_ids_is_no_total():
    assert warned(Regression(), csv_file("id,score\nkind,5\nmean,1\nnice,4\n")) == []
