"""Erasing a person's account, while keeping the results that they had a part in.

The account's row stays, emptied, so that no foreign key to it breaks. A row whose key has
`on_delete=CASCADE` is the person's own and is deleted. Any other row is the campaign's and stays.
"""

from collections.abc import Collection

from allauth.account.models import EmailAddress
from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.db.models import CASCADE, ForeignObjectRel
from django.utils.translation import gettext_noop

from portal.accounts.models import Letter, User
from portal.accounts.sessions import sign_out_everywhere
from portal.assessments.erasing import erase_from_round
from portal.assessments.models import Assessor, PersonalLink, Round
from portal.campaigns.models import Campaign, Event, Role
from portal.campaigns.setup_changes import lock
from portal.teams.models import Invitation
from tasks.problems import Fault, Refused

HAND_OVER = Fault(
    "hand-over-first",
    gettext_noop(
        "This account is the only organizer of “{campaign}”. Make someone else an organizer first."
    ),
)
LAST_STAFF = Fault(
    "last-staff",
    gettext_noop("This is the site's only staff account. Make someone else staff first."),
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
    """Return every foreign key to an account, in every app."""
    fields = User._meta.get_fields(include_hidden=True)
    return [f for f in fields if isinstance(f, ForeignObjectRel) and not f.many_to_many]


@transaction.atomic
def erase(user: User, spreadsheet_names: Collection[str] = ()) -> None:
    """Erase the account, and `spreadsheet_names` from the imported judgments of its campaigns.

    Only the operator may give such names, because anybody can sign up under an assessor's name.
    """
    staff = list(User.objects.filter(is_staff=True).order_by("pk").select_for_update(no_key=True))
    campaigns = _campaigns_of(user)
    for campaign in campaigns:
        lock(campaign)  # or its last two organizers could go at the same moment
    if alone := organized_alone(user):
        raise Refused(*(HAND_OVER(campaign=campaign.title) for campaign in alone))
    if staff == [user]:  # or the link that makes the first account would work again
        raise Refused(LAST_STAFF())

    addresses = {
        user.email,
        *EmailAddress.objects.filter(user=user).values_list("email", flat=True),
    }
    for address in addresses - {""}:
        Invitation.objects.filter(email__iexact=address).delete()
        PersonalLink.objects.filter(email__iexact=address).update(email="")
        Letter.objects.filter(to__iexact=address).delete()
    for relation in relations():
        if relation.on_delete is CASCADE:
            relation.field.model._base_manager.filter(**{relation.field.name: user}).delete()
    sign_out_everywhere(user)

    # With spaces, it is a name that no one can sign up with.
    blank = User(user.pk, username=f"erased account {user.pk}", password=make_password(None))
    blank.is_active = False
    blank.save()
    for round in Round.objects.filter(task__phase__campaign__in=campaigns):
        erase_from_round(round, blank.username, user, spreadsheet_names)
    for campaign in campaigns:
        campaign.log(None, gettext_noop("Erased account {account}"), account=user.pk)


def _campaigns_of(user: User) -> list[Campaign]:
    """Return the user's campaigns, including those that they have left."""
    ids = {
        *user.memberships.values_list("campaign", flat=True),
        *Event.objects.filter(user=user).values_list("campaign", flat=True),
        *Assessor.objects.filter(user=user).values_list("round__task__phase__campaign", flat=True),
    }
    return list(Campaign.objects.filter(pk__in=ids).order_by("pk"))
