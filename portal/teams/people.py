"""Adding a person to a campaign from the command line."""

import secrets

from django.db import transaction
from django.utils.translation import gettext_noop

from portal.accounts.models import User
from portal.campaigns.models import Campaign, Role
from portal.teams.membership import enrol_team, join_team
from portal.teams.refusals import invalid_as_refused
from tasks.problems import Fault, Refused, quoted

UNKNOWN_CAMPAIGN = Fault(
    "unknown-campaign",
    gettext_noop("There is no campaign {slug}. Import it first, or use one of: {known}"),
)


@transaction.atomic
def add_person(
    name: str, email: str, slug: str, role: Role, team_code: str | None
) -> tuple[User, str]:
    """The account, and its password if it is new."""
    campaign = Campaign.objects.filter(slug=slug).first()
    if campaign is None:
        known = ", ".join(Campaign.objects.values_list("slug", flat=True)) or "–"
        raise Refused(UNKNOWN_CAMPAIGN(slug=quoted(slug), known=known))
    user, password = User.objects.filter(username__iexact=name).first(), ""
    with invalid_as_refused():
        if user is None:
            user, password = User(username=name, email=email), secrets.token_urlsafe(12)
            user.set_password(password)
            user.full_clean()
            user.save()
        if team_code:
            join_team(user, enrol_team(campaign, team_code))
    campaign.grant(user, role)
    return user, password
