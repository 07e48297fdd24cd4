"""One round's own scores, whether or not it counts in the results."""

from portal.assessments.counting import scores_by_run
from portal.assessments.models import Round
from portal.runs.eligibility import Purpose, counts
from tasks.judging_scores import with_average_row, with_human_measures
from tasks.scheme import WHOLE, Coverage
from tasks.tables.model import Row, Table
from tasks.tables.results import Entry, result_table


def score_table(round: Round) -> Table:
    """It has no ranks and marks no best: which runs compete is for the task's results to say."""
    scheme = with_human_measures(round.task.scheme(), round.form)
    layout, scores = scheme.layouts[-1], scores_by_run([round], scheme)
    runs = list(round.runs.filter(withdrawn__isnull=True).select_related("team"))
    entries = [
        Entry(
            run.name,
            scores[run.pk],
            {WHOLE: Coverage(run.answered, run.total)},
            official=False,
        )
        for run in runs
        if run.pk in scores
    ]

    def averaged(measure: str) -> set[str]:
        is_part = scheme.part_of(measure) != WHOLE  # then a run with a value has entered it
        return {r.name for r in runs if counts(r, Purpose.STATISTICS, is_part or not r.is_partial)}

    table = result_table(scheme, layout, entries, layout.ranked_by)
    rows = [Row(row.cells[1:]) for row in table.rows]
    return with_average_row(Table(table.title, table.columns[1:], rows, table.notes), averaged)
