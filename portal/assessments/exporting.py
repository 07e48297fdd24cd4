"""A round's judgments as the lines of a spreadsheet, which an import takes back."""

from typing import Any

from portal.assessments.models import SHARED_FIRST, Assignment, Round
from portal.assessments.pooling import runs_by_unit
from tasks.judging_files import ADJUDICATION, COUNTED, LEFT_OUT, JudgmentLine


def judgment_lines(round: Round) -> list[JudgmentLine]:
    """A judgment has a line for each run that it counts for. Work still to do has no grades."""
    to_do = Assignment.objects.filter(assessor__round=round).unfinished()
    given: list[tuple[Any, ...]] = [
        (unit, None, name, {}, "", "") for unit, name in to_do.values_list("unit", "assessor__name")
    ]
    judgments = round.judgments().order_by(SHARED_FIRST)
    fields = ("unit", "run", "assessor__name", "grades", "comment", "assessor__left_out")
    given += [
        (*judgment, LEFT_OUT if left_out else COUNTED)
        for *judgment, left_out in judgments.values_list(*fields)
    ]
    rulings = round.adjudications.order_by(SHARED_FIRST)
    given += [
        (*ruling, ADJUDICATION)
        for ruling in rulings.values_list("unit", "run", "name", "grades", "comment")
    ]

    runs = runs_by_unit(round)
    names = {run.pk: run.name for run in round.runs.select_related("team")}
    units = {pk: (item, text) for pk, item, text in round.units.values_list("pk", "item", "text")}
    # A line for one run comes later than that for all, and so replaces it.
    lines = {
        (unit, run, None if status == ADJUDICATION else name): JudgmentLine(
            names[run], units[unit][0], name, grades, comment, status, units[unit][1]
        )
        for unit, named, name, grades, comment, status in given
        for run in runs[unit]
        if named in (None, run)
    }
    return sorted(lines.values(), key=lambda line: (line.run, line.item, line.assessor))
