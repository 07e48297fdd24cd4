"""How many runs a team may still send."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta

from portal.campaigns.models import Task
from portal.runs.models import Source
from portal.teams.models import Team


@dataclass(frozen=True)
class Quota:
    total_left: int | None  # `None` is no limit
    today_left: int | None
    day_turns: datetime


def quota_of(team: Team, task: Task, at: datetime) -> Quota:
    """A withdrawn run counts. One that organizers entered, or that we failed to score, does not.

    Late runs have the same quota once more.
    """
    runs = team.runs.not_failed().filter(source=Source.TEAM, is_first_sitting=False)
    runs = runs.filter(late=task.late_runs and team.is_late_for(task, at))
    if task.quota_shared:
        runs = runs.filter(task__phase=task.phase, task__quota_shared=task.quota_shared)
    else:
        runs = runs.filter(task=task)
    zone = task.campaign.zone
    today = at.astimezone(zone).date()
    midnight, next_midnight = (
        datetime.combine(day, time.min, zone) for day in (today, today + timedelta(days=1))
    )
    todays = runs.filter(received__gte=midnight, received__lt=next_midnight)
    return Quota(
        None if task.quota_total is None else max(0, task.quota_total - runs.count()),
        None if task.quota_daily is None else max(0, task.quota_daily - todays.count()),
        next_midnight,
    )
