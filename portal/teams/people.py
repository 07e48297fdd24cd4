"""Adding a person to a campaign from the command line."""

import secrets

from django.db import transaction

from portal.accounts.models import User
from portal.campaigns.models import Role
from portal.campaigns.rules import find_campaign
from portal.teams.membership import enrol_team, grant_role, join_team
from portal.teams.refusals import invalid_as_refused


@transaction.atomic
def add_person(
    name: str, email: str, slug: str, role: Role, team_code: str | None
) -> tuple[User, str]:
    """The account, and its password if it is new."""
    campaign = find_campaign(slug)
    user, password = User.objects.filter(username__iexact=name).first(), ""
    with invalid_as_refused():
        if user is None:
            user, password = User(username=name, email=email), secrets.token_urlsafe(12)
            user.set_password(password)
            user.full_clean()
            user.save()
        if team_code:
            join_team(user, enrol_team(campaign, team_code))
    grant_role(campaign, user, role)
    return user, password
