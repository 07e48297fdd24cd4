"""Rounds of judging for the record: grades under pseudonyms, and nothing else that people gave."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache, partial

from django.db.models import Q
from django.utils.crypto import salted_hmac

from portal.archive import record
from portal.assessments.counting import counted_judgments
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
    given: dict[int, dict[str, dict[str, str]]] = defaultdict(dict)
    named = cache(partial(pseudonym, round.task))
    for row in counted_judgments(round, adjudicated=False):
        given[row.unit][named(row.assessor)] = dict(row.grades)
    rulings = dict(round.adjudications.values_list("unit", "grades"))
    classes = dict(round.classes.values_list("unit", "number"))
    gave, units = runs_by_unit(round), []
    for unit in round.units.iterator():
        runs = sorted(run_names[pk] for pk in gave[unit.pk] if pk in run_names)
        if runs and (unit.pk in given or unit.pk in rulings):
            response = {"text": unit.text, "details": unit.details, "class": classes.get(unit.pk)}
            recorded = record.Unit(
                item=unit.item,
                key=unit.key,
                tags=unit.tags,
                runs=runs,
                judgments=dict(sorted(given[unit.pk].items())),
                adjudication=rulings.get(unit.pk),
                response=response if round.makes_gold else None,
            )
            units.append(recorded)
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
