"""Which reports a task's tabs offer."""

from django import template

from portal.assessments.counting import scored_rounds
from portal.campaigns.models import Task
from portal.reports.analysis.agreement import has_annotated_gold

register = template.Library()


@register.filter
def offers_agreement(task: Task) -> bool:
    return has_annotated_gold(task) or task.rounds.exists()


@register.filter
def offers_correlation(task: Task) -> bool:
    return task.basis is not None and bool(scored_rounds(task))
