"""The demo's rounds of judging."""

from collections.abc import Sequence

from portal.accounts.models import User
from portal.campaigns.models import Campaign


def add_rounds(campaigns: Sequence[Campaign], organizer: User, assessor: User) -> None:
    pass
