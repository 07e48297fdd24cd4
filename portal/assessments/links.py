"""Personal links, with which an assessor works in one round without an account."""

import re
import secrets
from collections.abc import Iterator
from typing import NamedTuple

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.utils.translation import get_language, gettext_noop

from portal.accounts import mail
from portal.accounts.models import User, hash_secret
from portal.assessments.assignments import drop, update_assignments
from portal.assessments.models import Assessor, Duty, PersonalLink, Round
from portal.teams.data_agreement import require_current_text
from tasks.judging.files import LONGEST_NAME, name_key
from tasks.problems import Fault, Findings, Place, quoted
from tasks.reading.records import storable

BAD_LINE = Fault(
    "bad-invitee",
    gettext_noop(
        "{value} cannot be read. Write one name of up to {limit} characters, and perhaps one "
        "e-mail address after it."
    ),
)
NAME_TAKEN = Fault(
    "name-taken",
    gettext_noop(
        "{name} is an assessor of this round, or an account in this campaign. "
        "For another person, use another name."
    ),
)
REPEATED = Fault("name-repeated", gettext_noop("{name} is listed twice. Change or remove one."))
TOO_MANY = Fault("too-many-invitees", gettext_noop("Invite at most {limit} people at a time."))

MOST_AT_ONCE = 500
LONGEST_ADDRESS = 254
_ADDRESS = re.compile(r'[^\s<>,;()"]+@[^\s<>,;()"]+')


class Issued(NamedTuple):
    link: PersonalLink
    url: str  # with the secret, which is never stored
    mailed: bool  # queued for a mail server


class _Invitee(NamedTuple):
    name: str
    email: str
    place: Place


@transaction.atomic
def invite_assessors(round: Round, lines: str, organizer: User | None) -> list[Issued]:
    """Add an assessor with a link for each line, or none if a line is refused.

    One who is known only from a spreadsheet gets a link to go on with their work.
    """
    round.lock()
    findings, seen = Findings(), set[str]()
    invitees = list(_invitees(lines, findings))
    if len(invitees) > MOST_AT_ONCE:
        findings.refuse(TOO_MANY(limit=MOST_AT_ONCE))
    known = {name_key(assessor.name): assessor for assessor in round.assessors.all()}
    members = round.task.campaign.memberships.values_list("user__username", flat=True)
    taken = {key for key, each in known.items() if each.user_id or each.duty != Duty.IMPORTED}
    taken.update(map(name_key, members))  # in a spreadsheet, such a name means the account
    for name, _email, place in invitees:
        if (key := name_key(name)) in taken | seen:
            findings.refuse((REPEATED if key in seen else NAME_TAKEN)(place, name=name))
        seen.add(key)
    findings.raise_if_refused()

    issued, language = [], get_language() or settings.LANGUAGE_CODE
    for name, email, _place in invitees:
        assessor = known.get(name_key(name)) or Assessor(round=round, name=name)
        issued.append(_issue(PersonalLink(assessor=assessor, email=email, language=language)))
    action = gettext_noop("Made {count} personal links for round {round} of {task}")
    singular = gettext_noop("Made one personal link for round {round} of {task}")
    round.log(organizer, action, singular=singular, count=len(issued))
    update_assignments(round, reshuffle=True)
    return issued


@transaction.atomic
def replace_link(link: PersonalLink, organizer: User | None) -> Issued:
    """Give the assessor a new link, which ends the old one. One who had dropped out returns."""
    assessor, round = link.assessor, link.assessor.round
    round.lock()
    assessor.refresh_from_db(fields=["name", "duty", "left_out"])
    returns, issued = assessor.duty != Duty.ACTIVE, _issue(link)
    action = gettext_noop("Replaced the link of assessor {assessor} in round {round} of {task}")
    round.log(organizer, action, assessor=assessor.pk)
    if returns:
        update_assignments(round, reshuffle=True)
    return issued


@transaction.atomic
def revoke_link(link: PersonalLink, organizer: User | None) -> None:
    """End the link. The assessor's finished units still count, and the rest go to others."""
    assessor, round = link.assessor, link.assessor.round
    round.lock()
    if PersonalLink.objects.filter(pk=link.pk, digest__isnull=False).update(digest=None):
        action = gettext_noop("Revoked the link of assessor {assessor} in round {round} of {task}")
        round.log(organizer, action, assessor=assessor.pk)
        drop(assessor, organizer)


def find_link(secret: str) -> PersonalLink | None:
    links = PersonalLink.objects.select_related("assessor__round__task__phase__campaign")
    return links.filter(digest=hash_secret(secret)).first()


def must_accept_agreement(link: PersonalLink) -> bool:
    text = link.assessor.round.task.campaign.agreement
    return bool(text) and not link.acceptances.filter(text=text).exists()


@transaction.atomic
def accept_agreement(link: PersonalLink, version: str) -> None:
    round = link.assessor.round
    round.lock()
    require_current_text(round.task.campaign, version)
    if must_accept_agreement(link):
        link.acceptances.create(text=round.task.campaign.agreement)
        action = gettext_noop("Assessor {assessor} accepted the data agreement {version}")
        round.log(None, action, assessor=link.assessor_id, version=version)


def _invitees(lines: str, findings: Findings) -> Iterator[_Invitee]:
    """Read lines such as `Ann Lee`, `Ann Lee <ann@example.org>` or a spreadsheet's two cells."""
    for number, line in enumerate(lines.splitlines(), start=1):
        addresses = _ADDRESS.findall(line)
        rest = re.sub(r"<\s*>|\(\s*\)", "", _ADDRESS.sub("", line))
        email = "".join(addresses[:1])
        name = " ".join(rest.split()).strip(' ,;"、，') or email
        is_readable = len(addresses) < 2 and len(name) <= LONGEST_NAME and storable(line) == line
        if not (is_readable and "@" not in rest and (not email or _is_address(email))):
            findings.refuse(BAD_LINE(Place(line=number), value=quoted(line), limit=LONGEST_NAME))
        elif name:
            yield _Invitee(name, email, Place(line=number))


def _is_address(text: str) -> bool:
    try:
        validate_email(text)
    except ValidationError:
        return False
    return len(text) <= LONGEST_ADDRESS


def _issue(link: PersonalLink) -> Issued:
    secret = secrets.token_hex(20)
    link.assessor.duty, link.digest = Duty.ACTIVE, hash_secret(secret)
    link.assessor.save()
    link.save()
    url, mailed = f"{settings.SITE_URL}/link/{secret}/", False
    if link.email and settings.HAS_MAIL_SERVER:  # without one, mail is printed in the log
        round = link.assessor.round
        context = {"link": link, "url": url, "round": round, "campaign": round.task.campaign}
        message = mail.compose(link.email, link.language, "mail/personal_link.txt", context)
        mailed = bool(mail.deliver([message]))
    return Issued(link, url, mailed)
