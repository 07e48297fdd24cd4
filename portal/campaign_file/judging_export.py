"""A task's form and rounds as keys of a campaign file."""

from collections.abc import Collection, Iterator
from typing import Any

from portal.assessments.models import Round
from portal.assessments.round_forms import default_form
from portal.campaign_file.judging import FIELDS
from portal.campaign_file.judging_forms import form_keys
from portal.campaign_file.known_units import known_unit_keys
from portal.campaigns.models import Task
from portal.runs.models import Run
from tasks.judging.base import Form


def judging_settings(task: Task, with_gold: bool = False) -> dict[str, Any]:
    """Return the key `judging`."""
    judging = task.task_type().judging()
    if judging is None or judging.has_fixed_form:
        return {}
    form, imported = _exported_form(task), _imported_round(task)
    keys = {} if form == judging.form else form_keys(form, judging)
    keys |= {"average_over": task.average_over} if task.average_over else {}
    keys |= {"depth": imported.depth} if imported and imported.depth else {}
    if with_gold and task.basis and (graders := task.basis.gold.by_models):
        keys["gold_models"] = [label._asdict() | {"grades": count} for label, count in graders]
    return {"judging": keys} if keys else {}


def round_settings(task: Task, runs: Collection[Run], with_gold: bool) -> Iterator[dict[str, Any]]:
    """Yield the rounds' sections, without assessors, judgments and state."""
    for round in task.rounds.filter(from_campaign_file=False):
        keys = {key: getattr(round, field) for key, field in FIELDS.items()}
        keys["guidelines"] = round.guidelines.replace("\r\n", "\n")
        if not round.form.is_pairwise:
            del keys["pairs_per_item"]
        keys["runs"] = sorted(run.name for run in round.runs.all() if run in runs)
        if not round.judging.has_fixed_form and round.form != _exported_form(task):
            keys |= form_keys(round.form, round.judging)
        if with_gold:
            keys["practice"] = list(known_unit_keys(round, is_hidden=False))
            keys["checks"] = list(known_unit_keys(round, is_hidden=True))
        yield keys


def _imported_round(task: Task) -> Round | None:
    """Return the round of the key `judgments`. It has no section, so `judging` describes it."""
    return task.rounds.filter(from_campaign_file=True).first()


def _exported_form(task: Task) -> Form:
    imported = _imported_round(task)
    return imported.form if imported else default_form(task)
