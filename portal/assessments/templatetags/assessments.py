from collections.abc import Mapping
from typing import Any

from django import template

from portal.assessments.models import Round
from portal.assessments.views.screen import seats_of
from portal.campaigns.models import Task
from portal.teams.viewer import Viewer

register = template.Library()


@register.simple_tag
def round_url(route: str, round: Round, **more: Any) -> str:
    return round.url(route, **more)


@register.filter
def assesses(viewer: Viewer | None) -> bool:
    return isinstance(viewer, Viewer) and (viewer.is_assessor or seats_of(viewer).exists())


@register.filter
def is_judged(task: Task) -> bool:
    return task.task_type().judging() is not None


@register.filter
def grade_for(grades: Mapping[str, str] | str, question: str) -> str:
    return grades.get(question, "") if isinstance(grades, Mapping) else ""
