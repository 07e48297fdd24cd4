"""What the end of a person's role means for their judging."""

from portal.accounts.models import User
from portal.assessments.models import Assessor, Duty
from portal.assessments.staffing import drop, participants
from portal.campaigns.models import Campaign, Role


def on_role_ended(campaign: Campaign, user: User, by: User, **signal: object) -> None:
    """Take them off their rounds, or a place in any team would still open gold and runs to them."""
    if campaign.memberships.filter(user=user, role__in=[Role.ORGANIZER, Role.ASSESSOR]).exists():
        return
    theirs = Assessor.objects.filter(user=user, round__task__phase__campaign=campaign)
    for assessor in theirs.filter(duty__in=[Duty.ACTIVE, Duty.STAND_IN]).order_by("round"):
        round = assessor.round
        if not (round.by_participants and participants(round).filter(pk=user.pk).exists()):
            drop(assessor, by)
