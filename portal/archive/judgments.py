"""Rounds of judging for the record: grades under pseudonyms, and nothing else that people gave."""

import json
from collections.abc import Mapping
from functools import cache, partial

from django.db.models import Q
from django.utils.crypto import salted_hmac

from portal.archive import record
from portal.assessments.counting import (
    adjudications_by_run,
    by_unit,
    counted_judgments,
    grades_by_run,
)
from portal.assessments.models import Round, State
from portal.assessments.pooling import runs_by_unit
from portal.campaigns.models import Task


def recorded_rounds(task: Task, run_names: Mapping[int, str]) -> list[record.Round]:
    """The closed rounds behind the task's human scores or its gold, as far as of these runs."""
    if task.task_type().judging() is None:
        return []
    return [
        _round(round, number, run_names)
        for number, round in enumerate(task.rounds.all(), start=1)
        if round.state == State.CLOSED and (round.makes_gold or round.in_results)
    ]


def pseudonym(task: Task, name: str) -> str:
    """Keyed with the site's secret, so no list of names or ids leads back to a person.

    It stays the same from release to release, and differs from task to task.
    """
    digest = salted_hmac("archive.assessor", f"{task.pk} {name}", algorithm="sha256")
    return f"assessor-{digest.hexdigest()[:10]}"


def _round(round: Round, number: int, run_names: Mapping[int, str]) -> record.Round:
    named, gave = cache(partial(pseudonym, round.task)), runs_by_unit(round)
    given = dict(by_unit(counted_judgments(round, adjudicated=False)))
    rulings = adjudications_by_run(round, gave)
    classes = dict(round.classes.values_list("unit", "number"))
    units: list[record.Unit] = []
    for unit in round.units.iterator():
        response = {"text": unit.text, "details": unit.details, "class": classes.get(unit.pk)}
        graded, ruled = grades_by_run(given.get(unit.pk, ())), rulings.get(unit.pk, {})
        # Runs that gave one response but got different grades are recorded as different units.
        alike: dict[str, record.Unit] = {}
        for run in sorted(run_names.keys() & {*graded, *ruled}, key=run_names.__getitem__):
            judgments = dict(sorted((named(who), dict(g)) for who, g in graded[run].items()))
            adjudication = ruled[run].grades if run in ruled else None
            grades = json.dumps([judgments, adjudication], sort_keys=True)
            if grades not in alike:
                alike[grades] = record.Unit(
                    item=unit.item,
                    key=unit.key,
                    tags=unit.tags,
                    runs=[],
                    judgments=judgments,
                    adjudication=adjudication,
                    response=response if round.makes_gold else None,
                )
            alike[grades].runs.append(run_names[run])
        units += alike.values()
    return record.Round(
        number=number,
        title=round.title,
        outcome=round.judging.outcome,
        form=round.form,
        guidelines=round.guidelines,
        seed=round.seed,
        sample=round.items,
        by_participants=has_competing_assessors(round),
        units=sorted(units, key=lambda unit: (unit.item, unit.key)),
    )


def has_competing_assessors(round: Round) -> bool:
    """Whether a judgment counts from someone whose own team's run the round judges."""
    teams = round.runs.values("team")
    competing = Q(assessor__team__in=teams) | Q(assessor__user__seats__team__in=teams)
    return round.judgments().filter(competing, assessor__left_out=False).exists()
