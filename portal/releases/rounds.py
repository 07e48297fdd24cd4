"""Reads a task's rounds into a record, with pseudonyms for the assessors."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache, partial
from operator import attrgetter

from django.db.models import Q
from django.utils.crypto import salted_hmac

from portal.assessments.counted_judgments import (
    CountedJudgment,
    adjudications_by_run,
    by_unit,
    counted_judgments,
    grades_by_run,
)
from portal.assessments.model_judgments import failure_counts, model_rows, models_with_grades
from portal.assessments.models import Adjudication, Round, State
from portal.assessments.subjects import Subject, runs_in, subjects_by_unit
from portal.assessments.tags import ItemTags, item_tags
from portal.campaigns.models import Task
from portal.releases.archive import record
from tasks.judging.scores import readings

_MODEL_FIELDS = (
    *("name", "model", "answered_as", "is_imported"),
    *("prompt", "prompt_digest", "parameters"),
)


def recorded_rounds(task: Task, run_names: Mapping[int, str]) -> list[record.Round]:
    """Return the closed rounds behind the task's human scores or gold, for these runs only."""
    if task.task_type().judging() is None:
        return []
    return [
        _round(round, number, run_names, item_tags(task, task.basis))
        for number, round in enumerate(task.rounds.all(), start=1)
        if round.state == State.CLOSED and (round.makes_gold or round.in_results)
    ]


def _round(round: Round, number: int, run_names: Mapping[int, str], tags: ItemTags) -> record.Round:
    """Return a round with grades under pseudonyms, and with no comments or timings."""
    alias, subjects = cache(partial(pseudonym, round.task)), subjects_by_unit(round)
    given = counted_judgments(round, adjudicated=False, runs=subjects)
    rows = (row._replace(assessor=alias(row.assessor)) for row in given)
    units = partial(_units, round, run_names, tags)
    return record.Round(
        number=number,
        title=round.title,
        outcome=round.judging.outcome,
        form=round.form,
        guidelines=round.guidelines,
        seed=round.seed,
        depth=round.depth,
        sample=round.items,
        by_participants=_has_competing_assessors(round),
        units=units(rows, adjudications_by_run(round, subjects)),
        other_numbers=_other_numbers(round, run_names.keys(), alias),
        models=[
            record.Model(
                **{name: getattr(model, name) for name in _MODEL_FIELDS},
                failures=dict(sorted(failure_counts(model).items())),
                units=units(model_rows(model, subjects), {}),
            )
            for model in models_with_grades([round])
        ],
    )


def _units(
    round: Round,
    run_names: Mapping[int, str],
    tags: ItemTags,
    rows: Iterable[CountedJudgment],
    adjudications: Mapping[int, Mapping[Subject, Adjudication]],
) -> list[record.Unit]:
    given, classes = dict(by_unit(rows)), dict(round.classes.values_list("unit", "number"))
    units: list[record.Unit] = []
    for unit in round.units.select_related("first", "second").iterator():
        response = {"text": unit.text, "details": unit.details, "class": classes.get(unit.pk)}
        graded, final = grades_by_run(given.get(unit.pk, ())), adjudications.get(unit.pk, {})
        # Runs that gave one response but got different grades are recorded as different units.
        alike: dict[str, record.Unit] = {}
        named = {
            subject: [run_names[pk] for pk in runs_in(subject)]
            for subject in {*graded, *final}
            if all(pk in run_names for pk in runs_in(subject))
        }
        for run in sorted(named, key=named.__getitem__):
            judgments = dict(sorted((who, dict(g)) for who, g in graded[run].items()))
            adjudication = final[run].grades if run in final else None
            grades = json.dumps([judgments, adjudication, named[run][1:]], sort_keys=True)
            if grades not in alike:
                alike[grades] = record.Unit(
                    item=unit.item,
                    key=(unit.first or unit).key,
                    other_key=unit.second.key if unit.second else "",
                    other_run="".join(named[run][1:]),
                    tags=dict(tags.get(unit.item, unit.tags)),
                    runs=[],
                    judgments=judgments,
                    adjudication=adjudication,
                    response=response if round.makes_gold else None,
                )
            alike[grades].runs.append(named[run][0])
        units += alike.values()
    return sorted(units, key=attrgetter("item", "key", "runs", "other_run"))


def _other_numbers(
    round: Round, recorded: Collection[int], alias: Callable[[str], str]
) -> dict[str, list[dict[str, str]]]:
    """Return the answers that z-scores need of the other runs, without their runs and items."""
    names = [r.question for r in readings(round.form) if r.role == "standardised"]
    if not (names and round.runs.exclude(pk__in=recorded).exists()):
        return {}
    found = defaultdict(list)
    for row in counted_judgments(round):
        numbers = {name: row.grades[name] for name in names if name in row.grades}
        for _run in set(row.runs).difference(recorded):
            found[row.assessor and alias(row.assessor)].append(numbers)
    return {who: sorted(found[who], key=repr) for who in sorted(found)}


def pseudonym(task: Task, name: str) -> str:
    """Return an assessor's pseudonym, which only the site's secret key can link to a person.

    It stays the same from release to release, and differs from task to task.
    """
    digest = salted_hmac("archive.assessor", f"{task.pk} {name}", algorithm="sha256")
    return f"assessor-{digest.hexdigest()[:10]}"


def _has_competing_assessors(round: Round) -> bool:
    """Return whether a judgment counts from someone whose team has a run in the round."""
    teams = round.runs.values("team")
    competing = Q(assessor__team__in=teams) | Q(assessor__user__seats__team__in=teams)
    return round.judgments().filter(competing, assessor__left_out=False).exists()
