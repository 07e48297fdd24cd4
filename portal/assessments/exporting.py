"""A round's judgments as the rows of a spreadsheet, which can be imported again."""

from operator import attrgetter
from typing import Any

from portal.assessments.models import SHARED_FIRST, Assignment, Round
from portal.assessments.pool_matching import NO_RUN
from portal.assessments.subjects import runs_in, subject_of, subjects_by_unit
from portal.assessments.ties import surplus_ties
from portal.assessments.versions import RowVersion
from portal.digests import short_digest
from tasks.judging.files import ADJUDICATION, COUNTED, LEFT_OUT, JudgmentLine


def response_id(key: str) -> str:
    """Return a unit's id within its item. The letter stops a spreadsheet reading it as a number."""
    return f"r{short_digest(key)}"


def judgment_lines(round: Round) -> list[JudgmentLine]:
    """Return a row for each judgment and each of its runs. Unfinished work has empty grades."""
    left_out = set(round.assessors.filter(left_out=True).values_list("pk", flat=True))
    to_do = Assignment.objects.filter(assessor__round=round, unit__rounds=round).unfinished()
    given: list[tuple[Any, ...]] = [
        (unit, None, None, assessor, {}, "", name)
        for unit, assessor, name in to_do.values_list("unit", "assessor", "assessor__name")
    ]
    judgments = round.judgments().order_by(SHARED_FIRST)
    about = "unit", "run", "other_run"
    given += judgments.values_list(*about, "assessor", "grades", "comment", "assessor__name")
    adjudications = round.adjudications.order_by(SHARED_FIRST)
    given += [
        (*row[:3], None, *row[3:])
        for row in adjudications.values_list(*about, "grades", "comment", "name")
    ]

    subjects, units = subjects_by_unit(round), unit_cells(round)
    names = {run.pk: run.name for run in round.runs.select_related("team")}
    if round.depth:  # a document is listed once, whichever runs gave it
        subjects, names = dict.fromkeys(subjects, (NO_RUN,)), {NO_RUN: ""}
    lines, surplus = {}, surplus_ties(round)
    for unit, run, other_run, assessor, grades, comment, name in given:
        if (assessor, unit) in surplus:
            continue
        is_left_out, named = assessor in left_out, run and subject_of(run, other_run)
        status = LEFT_OUT if is_left_out else COUNTED if assessor else ADJUDICATION
        # A row for one run comes after the row for all runs, and so replaces it.
        for subject in (each for each in subjects[unit] if named in (None, each)):
            version = RowVersion.of(round, (unit, subject, assessor), grades, comment, is_left_out)
            run_names = [names[pk] for pk in runs_in(subject)]
            lines[unit, subject, assessor] = JudgmentLine(
                run=run_names[0],
                other_run="".join(run_names[1:]),
                assessor=name,
                grades=grades,
                comment=comment,
                status=status if grades or is_left_out else "",
                version=str(version),
                **units[unit],
            )
    return sorted(lines.values(), key=attrgetter("run", "other_run", "item", "assessor"))


def unit_cells(round: Round) -> dict[int, dict[str, Any]]:
    if round.form.is_pairwise:
        pairs = round.units.values_list("pk", "item", "first__text", "second__text")
        return {pk: {"item": i, "response": a, "other_response": b} for pk, i, a, b in pairs}
    return {
        pk: {"item": item, "response": text, "response_id": response_id(key)}
        for pk, item, text, key in round.units.values_list("pk", "item", "text", "key")
    }
