"""The data agreement. `Viewer` allows no download until its current text is accepted."""

import hashlib

from django.db import transaction
from django.utils.translation import gettext_noop

from portal.accounts.models import User
from portal.campaigns.models import Campaign
from portal.teams.models import Acceptance
from tasks.problems import Fault, Refused

NO_AGREEMENT = Fault("no-agreement", gettext_noop("This campaign has no data agreement."))
TEXT_CHANGED = Fault(
    "agreement-changed",
    gettext_noop("The data agreement has changed since you opened it. Read its present text."),
)


def agreement_version(campaign: Campaign) -> str:
    """Return a hash of the text. An acceptance names it, so no text is accepted unseen."""
    return hashlib.sha256(campaign.agreement.encode()).hexdigest()[:12]


def acceptance_by(campaign: Campaign, user: User) -> Acceptance | None:
    """Return the user's acceptance of the current text, if any."""
    return campaign.acceptances.filter(user=user, text=campaign.agreement).first()


def require_current_text(campaign: Campaign, version: str) -> None:
    if not campaign.agreement:
        raise Refused(NO_AGREEMENT())
    if version != agreement_version(campaign):
        raise Refused(TEXT_CHANGED())


@transaction.atomic
def accept_agreement(campaign: Campaign, user: User, version: str) -> Acceptance:
    require_current_text(campaign, version)
    if earlier := acceptance_by(campaign, user):
        return earlier
    campaign.log(user, gettext_noop("Accepted the data agreement {version}"), version=version)
    return campaign.acceptances.create(user=user, text=campaign.agreement)
