"""The demo's rounds of judging. Their grades are made up, from the automatic scores and noise."""

from collections.abc import Sequence
from datetime import timedelta
from functools import partial
from random import Random

from django.utils import timezone
from django.utils.translation import gettext

from portal.accounts.models import User
from portal.assessments.assignments import add_assessors
from portal.assessments.judgments import record_judgment
from portal.assessments.models import Assessor, State, Unit
from portal.assessments.queue import queue_of
from portal.assessments.rounds import create_round, open_round
from portal.assessments.units import judgeable_runs
from portal.campaigns.models import Campaign, Task
from scoring.measures import evaluate_items
from tasks.judging.base import Form, Grades, Question


def add_rounds(campaigns: Sequence[Campaign], organizer: User, assessor: User) -> None:
    """Open a round on each task that needs judging. Those for measures are partly graded."""
    for task in (task for campaign in campaigns for task in Task.objects.of(campaign)):
        judging = task.task_type().judging()
        if judging is None:
            continue
        create = partial(create_round, task, guidelines=gettext(judging.guidelines))
        runs = judgeable_runs(task)
        if judging.outcome == "measures" and not task.rounds.exists():
            due = (timezone.now() + timedelta(days=7)).replace(minute=0, second=0)
            people = [assessor, organizer]
            round = create(runs, people, organizer, title="Quality questions", deadline=due)
            open_round(round, organizer)
            _grade_some(round.assessors.get(user=assessor), share=0.5)
            _grade_some(round.assessors.get(user=organizer), share=0.8)
        elif judging.outcome == "gold" and task.basis is None:
            open_round(create(runs, [assessor], organizer, title="The pool", copies=1), organizer)


def open_drafts(campaigns: Sequence[Campaign], organizer: User, assessor: User) -> None:
    """Open the drafted rounds, and one more for a form that only imported judgments have."""
    for task in Task.objects.filter(phase__campaign__in=campaigns):
        drafts = list(task.rounds.filter(state=State.DRAFT))
        for done in task.rounds.filter(state=State.CLOSED):
            if done.form not in (draft.form for draft in drafts):
                fields = {"title": "Second opinion", "copies": 1, "in_results": False}
                runs = judgeable_runs(task)
                drafts.append(create_round(task, runs, [], organizer, done.form, **fields))
        for round in drafts:
            add_assessors(round, [assessor], organizer)
            open_round(round, organizer)


def _grade_some(assessor: Assessor, share: float) -> None:
    queue, random = queue_of(assessor), Random(assessor.name)
    for entry in queue[: int(share * len(queue))]:
        unit = Unit.objects.get(token=entry.unit)
        grades = _grades(assessor.round.form, _quality(unit), random)
        record_judgment(assessor, unit, grades, seconds=random.uniform(8, 40))


def _quality(unit: Unit) -> float:
    """Return the unit's automatic score between 0 and 1, or 0.5 if it has none."""
    scoring, scheme = unit.runs.all()[0].current_scoring(), unit.task.scheme()
    measure = scheme.measure(scheme.primary)
    if not (scoring and scoring.tallies_digest and measure):
        return 0.5
    return float(evaluate_items(measure, scoring.tallies().only([unit.item]))[0])


def _grades(form: Form, quality: float, random: Random) -> Grades:
    grades = {}
    for question in (q for q in form.questions if isinstance(q, Question)):
        values = question.ordinal_values
        codes = sorted(values, key=values.__getitem__)
        position = int(random.gauss(quality, 0.2) * len(codes))
        grades[question.name] = codes[max(0, min(position, len(codes) - 1))]
    return grades
