import pytest

from scoring.measures import Measure, total
from tasks.scheme import WHOLE, Coverage, Layout, Scheme, Shown, Subset, Subtask
from tasks.tables.results import Entry, for_subset, result_table

LAYOUT = Layout(
    "all",
    "All",
    [Shown("gain", "Gain", counts=("hits", "tries")), Shown("loss", "Loss"), Shown("hits", "Hits")],
)
SCHEME = Scheme(
    [
        Measure("gain", "Gain", total("gain")),
        Measure("loss", "Loss", total("loss"), higher_is_better=False),
        Measure("hits", "Hits", total("hits"), is_count=True),
        Measure("nugget.jsd", "JSD", total("jsd"), higher_is_better=False),
    ],
    "gain",
    [LAYOUT],
    subsets=[Subset("multi", "Multi", "part", "multi", is_part=True)],
    subtasks=[Subtask("nugget", "Nuggets", "nugget.jsd")],
)


def entry(run, answered=4, official=True, notes=(), **measures):
    return Entry(run, measures, {WHOLE: Coverage(answered, 4)}, official=official, notes=notes)


def standings(entries, ranked_by="gain", **more):
    rows = result_table(SCHEME, LAYOUT, entries, ranked_by, **more).rows
    return [f"{r.cells[0].text} {r.cells[1].text}{''.join(r.cells[1].marks)}" for r in rows]


def test_ties_share_a_rank_and_undefined_comes_last():
    entries = [entry("A", gain=None), entry("B", gain=0.0), entry("D", gain=0.1 + 0.2)]
    assert standings([*entries, entry("C", gain=0.3)]) == ["1 C", "1 D", "3 B", "– A"]


def test_lower_is_better_and_undefined_is_still_last():
    entries = [entry("A", loss=None), entry("B", loss=0.9), entry("C", loss=0.1)]
    assert standings(entries, "loss") == ["1 C", "2 B", "– A"]


def test_sorting_by_another_column_keeps_the_ranks():
    entries = [entry("A", gain=0.9, loss=0.9), entry("B", gain=0.1, loss=0.1)]
    assert standings(entries, sorted_by="loss") == ["2 B", "1 A"]


def test_partial_and_unofficial_runs_take_no_rank_and_no_best():
    entries = [
        entry("A", answered=3, gain=1.0),
        entry("B", official=False, notes=["Late."], gain=0.9),
        entry("C", gain=0.1),
    ]
    assert standings(entries) == ["1 C", "– B‡", "– A†"]
    table = result_table(SCHEME, LAYOUT, entries, "gain")
    assert [row.cells[2].best for row in table.rows] == [True, False, False]
    assert [note.mark for note in table.notes] == ["†", "‡"]


def test_each_column_marks_its_own_best_but_a_count_has_none():
    entries = [entry("A", gain=0.75, loss=0.5, hits=3, tries=4), entry("B", gain=0.2, loss=0.1)]
    first, second = (row.cells[2:] for row in result_table(SCHEME, LAYOUT, entries, "gain").rows)
    assert [(c.text, c.best) for c in first] == [("0.750", True), ("0.500", False), ("3", False)]
    assert [(c.text, c.best) for c in second] == [("0.200", False), ("0.100", True), ("–", False)]
    assert (first[0].counts, second[0].counts) == ((3, 4), None)


@pytest.mark.parametrize(("part", "measure"), [("multi", "multi.gain"), ("nugget", "nugget.jsd")])
def test_a_run_that_answers_nothing_in_the_ranked_part_is_left_out(part, measure):
    def answering(run, count):
        coverage = {WHOLE: Coverage(2 + count, 4), part: Coverage(count, 2)}
        return Entry(run, {measure: 0.5} if count else {}, coverage)

    none, some, full = answering("A", 0), answering("B", 1), answering("C", 2)
    assert standings([none, some, full], measure) == ["1 C", "– B†"]
    assert not result_table(SCHEME, LAYOUT, [none, full], measure).notes
    assert standings([none]) == ["– A†"]


def test_a_subsets_table_shows_its_own_measures_and_counts():
    gain = for_subset(LAYOUT, "multi").columns[0]
    assert (gain.measure, gain.counts) == ("multi.gain", ("multi.hits", "multi.tries"))
