"""A run that reached the organizers some other way, such as by mail."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.db import transaction

from portal.accounts.models import User
from portal.campaigns.models import Task
from portal.runs.intake import Accepted, earlier_run, enter_run
from portal.teams.models import Team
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
    if earlier := earlier_run(task, team, files, received):
        return Accepted(earlier, is_new=False)
    late = team.is_late_for(task, received)
    run = enter_run(task, team, organizer, files, received=received, late=late, **fields)
    return Accepted(run, is_new=True)
