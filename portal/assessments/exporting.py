"""A round's judgments as the rows of a spreadsheet, which can be imported again."""

from typing import Any

from portal.assessments.models import SHARED_FIRST, Assignment, Round
from portal.assessments.pool_matching import NO_RUN
from portal.assessments.units import runs_by_unit
from portal.assessments.versions import RowVersion
from portal.digests import short_digest
from tasks.judging.files import ADJUDICATION, COUNTED, LEFT_OUT, JudgmentLine


def response_id(key: str) -> str:
    """Return a unit's id within its item. The letter stops a spreadsheet reading it as a number."""
    return f"r{short_digest(key)}"


def judgment_lines(round: Round) -> list[JudgmentLine]:
    """Return a row for each judgment and each of its runs. Unfinished work has empty grades."""
    left_out = set(round.assessors.filter(left_out=True).values_list("pk", flat=True))
    to_do = Assignment.objects.filter(assessor__round=round).unfinished()
    given: list[tuple[Any, ...]] = [
        (unit, None, assessor, {}, "", name)
        for unit, assessor, name in to_do.values_list("unit", "assessor", "assessor__name")
    ]
    judgments = round.judgments().order_by(SHARED_FIRST)
    given += judgments.values_list("unit", "run", "assessor", "grades", "comment", "assessor__name")
    adjudications = round.adjudications.order_by(SHARED_FIRST)
    given += [
        (unit, run, None, *rest)
        for unit, run, *rest in adjudications.values_list(
            "unit", "run", "grades", "comment", "name"
        )
    ]

    runs = runs_by_unit(round)
    names = {run.pk: run.name for run in round.runs.select_related("team")}
    if round.depth:  # a document is listed once, whichever runs gave it
        runs, names = dict.fromkeys(runs, (NO_RUN,)), {NO_RUN: ""}
    units = {pk: rest for pk, *rest in round.units.values_list("pk", "item", "text", "key")}
    lines = {}
    for unit, only_run, assessor, grades, comment, name in given:
        item, text, key = units[unit]
        is_left_out = assessor in left_out
        status = LEFT_OUT if is_left_out else COUNTED if assessor else ADJUDICATION
        # A row for one run comes after the row for all runs, and so replaces it.
        for run in (run for run in runs[unit] if only_run in (None, run)):
            version = RowVersion.of(round, (unit, run, assessor), grades, comment, is_left_out)
            values = grades, comment, status if grades or is_left_out else ""
            lines[unit, run, assessor] = JudgmentLine(
                names[run], item, name, *values, text, response_id(key), str(version)
            )
    return sorted(lines.values(), key=lambda line: (line.run, line.item, line.assessor))
