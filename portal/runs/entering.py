"""A run that reached the organizers some other way, such as by mail."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.db import transaction

from portal.accounts.models import User
from portal.campaigns.models import Task
from portal.campaigns.models.task import has_passed
from portal.runs.intake import Accepted, enter_run, fingerprint
from portal.teams.models import Team
from portal.teams.viewer import Viewer
from tasks.reading.files import File


@transaction.atomic
def enter_for_team(
    task: Task,
    team: Team,
    organizer: User,
    files: Sequence[File],
    received: datetime,
    **fields: Any,
) -> Accepted:
    """It is late if received after the team's own deadline. The same files give the same run."""
    team.lock()
    standing = team.runs.not_failed().filter(task=task, withdrawn__isnull=True)
    if earlier := standing.filter(fingerprint=fingerprint(files)).first():
        return Accepted(earlier, is_new=False)
    deadline = team.deadline_for(task)
    sees_gold = Viewer.organizer(task.campaign).previewing(team).may_see_gold(task)
    marks: dict[str, Any] = {
        "late": deadline is not None and received > deadline,
        "saw_gold": sees_gold and has_passed(task.gold_releases, received),
    }
    run = enter_run(task, team, organizer, files, received=received, **marks, **fields)
    return Accepted(run, is_new=True)
