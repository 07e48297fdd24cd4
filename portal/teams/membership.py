"""Making and joining teams."""

from typing import Any

from django.db import transaction
from django.utils.translation import gettext_noop

from portal.accounts.models import User
from portal.campaigns.models import Campaign, Role
from portal.teams.models import Member, Team
from tasks.problems import Fault, Refused

IN_ANOTHER_TEAM = Fault(
    "in-another-team",
    gettext_noop("{user} is in the team {team}, and a person is in one team of a campaign."),
)


@transaction.atomic
def enrol_team(campaign: Campaign, code: str, **fields: Any) -> Team:
    """An organizer's way to make or update a team. A new one is registered for every task."""
    found = campaign.teams.filter(code__iexact=code).first()
    team = found or Team(campaign=campaign, code=code)
    for name, value in fields.items():
        setattr(team, name, value)
    team.full_clean()
    team.save()
    if found is None:
        team.registrations.create(approved=True)
    return team


@transaction.atomic
def join_team(user: User, team: Team) -> None:
    seat, joined = Member.objects.get_or_create(
        campaign=team.campaign, user=user, defaults={"team": team}
    )
    if seat.team != team:
        raise Refused(IN_ANOTHER_TEAM(user=user.username, team=seat.team.code))
    team.campaign.grant(user, Role.PARTICIPANT)
    if joined:
        team.campaign.log(user, gettext_noop("Joined the team {team}"), team=team.code)
