"""What lies behind one measure's correlation: the runs, and single outputs."""

from typing import TYPE_CHECKING

from tasks.analysis.correlation import Link, no_link
from tasks.analysis.study import Series, Study
from tasks.i18n import gettext as _
from tasks.tables.model import Cell, Column, Note, Row, Table

if TYPE_CHECKING:
    import pandas as pd


def run_table(study: Study, measure: Series, link: Link = no_link) -> Table:
    """The points of the scatter plot, people's favourite first."""
    frame = study.by_run(measure).sort_values(
        "human", ascending=not study.human.higher_is_better, kind="stable"
    )
    columns = [
        Column("run", _("Run"), numeric=False),
        Column("measure", _("Measure")),
        Column("human", study.human.label),
        Column("items", _("Items")),
    ]
    rows = [
        Row([Cell(str(run), link=link(str(run))), *(Cell(scores[c.key]) for c in columns[1:])])
        for run, scores in frame.to_dict("index").items()
    ]
    return Table(_("Runs"), columns, rows)


def disagreement_table(study: Study, measure: Series, outputs: "pd.DataFrame") -> Table:
    """Some rows of `Study.by_output`."""
    columns = [Column("run", _("Run"), numeric=False), Column("item", _("Item"), numeric=False)]
    for side, series in (("measure", measure), ("human", study.human)):
        columns += [
            Column(side, _("Score"), (series.label,)),
            Column(f"{side}_percentile", _("Percentile"), (series.label,)),
        ]
    columns.append(Column("gap", _("Gap")))
    rows = []
    for output in outputs.to_dict("records"):
        names = [Cell(output["run"]), Cell(output["item"])]
        numbers = [
            Cell(output[column.key], decimals=3 if column.key in ("measure", "human") else 0)
            for column in columns[len(names) :]
        ]
        rows.append(Row([*names, *numbers]))
    note = _(
        "A percentile is an output's place among all judged outputs. The gap is positive where the "
        "measure rates an output higher than people do."
    )
    return Table(_("Where the measure and people disagree most"), columns, rows, [Note(note)])
