"""Erasing a person, and none of the results that they had a part in.

The account's row stays, with nothing of theirs in it, so that no foreign key to it can break. The
key's `on_delete` says what becomes of a row: with CASCADE it is the person's own and is deleted,
and with anything else it is the campaign's record and stays.
"""

from allauth.account.models import EmailAddress
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.hashers import make_password
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import CASCADE, ForeignObjectRel, Q
from django.utils.translation import gettext_noop

from portal.accounts.models import Letter, User
from portal.assessments.models import Adjudication, Assessor, Judgment, Round
from portal.assessments.staffing import drop
from portal.campaigns.models import Campaign, Event, Role
from portal.campaigns.rules import lock
from portal.teams.models import Invitation
from tasks.problems import Fault, Refused

HAND_OVER = Fault(
    "hand-over-first",
    gettext_noop(
        "This account is the only organizer of “{campaign}”. Make someone else an organizer first."
    ),
)
UNKNOWN_ACCOUNT = Fault(
    "unknown-account", gettext_noop("There is no account {name}. Give its user name.")
)


def find_account(name: str) -> User:
    accounts = User.objects.all()
    found = accounts.filter(username=name).first() or accounts.filter(username__iexact=name).first()
    if found is None:
        raise Refused(UNKNOWN_ACCOUNT(name=name))
    return found


def organized_alone(user: User) -> list[Campaign]:
    organized = Campaign.objects.filter(memberships__user=user, memberships__role=Role.ORGANIZER)
    return [
        campaign
        for campaign in organized
        if not campaign.people(Role.ORGANIZER).filter(is_active=True).exclude(pk=user.pk).exists()
    ]


def relations() -> list[ForeignObjectRel]:
    """Every foreign key to an account, in every app."""
    fields = User._meta.get_fields(include_hidden=True)
    return [f for f in fields if isinstance(f, ForeignObjectRel) and not f.many_to_many]


@transaction.atomic
def erase(user: User) -> None:
    campaigns = _campaigns_of(user)
    for campaign in campaigns:
        lock(campaign)  # or its last two organizers could go at the same moment
    if alone := organized_alone(user):
        raise Refused(*(HAND_OVER(campaign=campaign.title) for campaign in alone))

    addresses = {
        user.email,
        *EmailAddress.objects.filter(user=user).values_list("email", flat=True),
    }
    for address in addresses - {""}:
        Invitation.objects.filter(email__iexact=address).delete()
        Letter.objects.filter(to__iexact=address).delete()
    for relation in relations():
        if relation.on_delete is CASCADE:
            relation.field.model._base_manager.filter(**{relation.field.name: user}).delete()
    _end_sessions(user)

    # With spaces, it is a name that no one can sign up with.
    blank = User(user.pk, username=f"erased account {user.pk}", password=make_password(None))
    blank.is_active = False
    blank.save()
    for round in Round.objects.filter(task__phase__campaign__in=campaigns):
        _leave_round(round, user, blank.username)
    for campaign in campaigns:
        campaign.log(None, gettext_noop("Erased account {account}"), account=user.pk)


def _campaigns_of(user: User) -> list[Campaign]:
    """Also those that they have left."""
    ids = {
        *user.memberships.values_list("campaign", flat=True),
        *Event.objects.filter(user=user).values_list("campaign", flat=True),
        *Assessor.objects.filter(user=user).values_list("round__task__phase__campaign", flat=True),
    }
    return list(Campaign.objects.filter(pk__in=ids).order_by("pk"))


def _end_sessions(user: User) -> None:
    sessions = Session.objects.iterator()
    theirs = [s.pk for s in sessions if s.get_decoded().get(SESSION_KEY) == str(user.pk)]
    Session.objects.filter(pk__in=theirs).delete()


def _leave_round(round: Round, user: User, alias: str) -> None:
    """Their grades stay, as one assessor's. A spreadsheet's assessor of their name is them, too."""
    round.lock()
    theirs = Q(user=user) | Q(user=None, name__iexact=user.username)
    for assessor in round.assessors.filter(theirs):
        Judgment.objects.filter(assessor=assessor).update(comment="")
        assessor.name = alias
        while round.assessors.filter(name=assessor.name).exclude(pk=assessor.pk).exists():
            assessor.name += "+"
        assessor.save(update_fields=["name"])
        if assessor.is_at_work:
            drop(assessor, None)
    rulings = Adjudication.objects.filter(round=round, name__iexact=user.username)
    rulings.update(name=alias, comment="")
