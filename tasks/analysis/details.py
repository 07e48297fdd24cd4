"""What lies behind one measure's correlation: the runs, and single outputs."""

from collections.abc import Iterable

from tasks.analysis.correlation import Link, no_link
from tasks.analysis.study import Output, Series, Study
from tasks.i18n import gettext as _
from tasks.tables.model import Cell, Column, Note, Row, Table


def run_table(study: Study, measure: Series, link: Link = no_link) -> Table:
    """The points of the scatter plot, people's favourite first."""
    points = study.by_run(measure)
    points.sort(key=lambda point: point.human, reverse=study.human.higher_is_better)
    columns = [
        Column("run", _("Run"), numeric=False),
        Column("measure", _("Measure")),
        Column("human", study.human.label),
        Column("items", _("Items")),
    ]
    rows = [Row([Cell(run, link=link(run)), *map(Cell, numbers)]) for run, *numbers in points]
    return Table(_("Runs"), columns, rows)


def disagreement_table(study: Study, measure: Series, outputs: Iterable[Output]) -> Table:
    """Some rows of `Study.by_output`."""
    columns = [Column("run", _("Run"), numeric=False), Column("item", _("Item"), numeric=False)]
    for side, series in (("measure", measure), ("human", study.human)):
        columns += [
            Column(side, _("Score"), (series.label,)),
            Column(f"{side}_percentile", _("Percentile"), (series.label,)),
        ]
    columns.append(Column("gap", _("Gap")))
    decimals = {column.key: 3 if column.key in ("measure", "human") else 0 for column in columns}
    rows = [Row([Cell(getattr(o, key), n) for key, n in decimals.items()]) for o in outputs]
    note = _(
        "A percentile is an output's place among all judged outputs. The gap is positive where the "
        "measure rates an output higher than people do."
    )
    return Table(_("Where the measure and people disagree most"), columns, rows, [Note(note)])
