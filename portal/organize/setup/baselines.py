"""The trivial runs that a task's type can make from the gold."""

from itertools import count
from typing import Any

from django.db import transaction
from django.utils.translation import gettext_noop

from portal.accounts.models import User
from portal.campaigns.models import Campaign, Task
from portal.campaigns.parsed import parsed_gold
from portal.campaigns.rules import lock
from portal.runs.intake import enter_run
from portal.runs.models import Run, Source
from portal.runs.repeats import fingerprint
from portal.teams.membership import enrol_team
from portal.teams.models import Team
from tasks.problems import Fault, Refused

NO_GOLD = Fault("no-gold", gettext_noop("A baseline is made from the gold. Upload the gold first."))

TEAM_CODE = "BASELINE"


def enter_baseline(task: Task, name: str, organizer: User) -> Run:
    """The same baseline again gives the same run, until the gold changes its answers."""
    if task.basis is None:
        raise Refused(NO_GOLD())
    maker = task.task_type()
    files = maker.make_baseline(name, parsed_gold(maker, task.basis.gold.files))
    with transaction.atomic():
        lock(task.campaign)
        standing = task.runs.filter(source=Source.BASELINE, withdrawn__isnull=True)
        if earlier := standing.filter(fingerprint=fingerprint(files)).first():
            return earlier
        fields: dict[str, Any] = {"label": name, "description": maker.baselines()[name]}
        return enter_run(task, _team(task.campaign), organizer, files, Source.BASELINE, **fields)


def _team(campaign: Campaign) -> Team:
    """One that nobody is in: a team sees its own runs, and these tell of the gold."""
    for number in count(1):
        code = f"{TEAM_CODE}{number if number > 1 else ''}"
        team = campaign.teams.filter(code__iexact=code).first()
        if team is None:
            break
        if team.organizer and not team.members.exists():
            return team
    return enrol_team(campaign, code, organizer=True)
