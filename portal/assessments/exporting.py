"""A round's judgments as the lines of a spreadsheet, which an import takes back."""

from portal.assessments.models import Assignment, Round
from portal.assessments.pooling import runs_by_unit
from tasks.judging_files import ADJUDICATION, COUNTED, LEFT_OUT, JudgmentLine


def judgment_lines(round: Round) -> list[JudgmentLine]:
    """A shared unit has a line under each of its runs. Work still to do has no grades."""
    judgments = round.judgments().values_list(
        "unit", "assessor__name", "grades", "comment", "assessor__left_out"
    )
    given = [
        (unit, name, grades, comment, LEFT_OUT if left_out else COUNTED)
        for unit, name, grades, comment, left_out in judgments
    ]
    rulings = round.adjudications.values_list("unit", "name", "grades", "comment")
    given += [(*ruling, ADJUDICATION) for ruling in rulings]
    to_do = Assignment.objects.filter(assessor__round=round).unfinished()
    given += [
        (unit, name, {}, "", "") for unit, name in to_do.values_list("unit", "assessor__name")
    ]

    names = {run.pk: run.name for run in round.runs.select_related("team")}
    units = {pk: (item, text) for pk, item, text in round.units.values_list("pk", "item", "text")}
    runs = runs_by_unit(round)
    lines = (
        JudgmentLine(names[run], units[unit][0], name, grades, comment, status, units[unit][1])
        for unit, name, grades, comment, status in given
        for run in runs[unit]
    )
    return sorted(lines, key=lambda line: (line.run, line.item, line.assessor))
