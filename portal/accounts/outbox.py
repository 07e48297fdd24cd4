"""Mail that waits in the database until the mail server has taken it."""

import logging
from collections.abc import Sequence
from datetime import timedelta
from smtplib import SMTPDataError, SMTPRecipientsRefused

from django.core.mail import EmailMessage, get_connection
from django.core.mail.backends.base import BaseEmailBackend
from django.db.models import Q
from django.db.models.functions import Now

from portal.accounts.models import Letter

logger = logging.getLogger(__name__)

TRY_AGAIN_AFTER = timedelta(minutes=2)
GIVE_UP_AFTER = timedelta(days=7)
HELD_UP_AFTER = timedelta(minutes=5)
AT_ONCE = 50  # on one connection; servers limit it


def add(messages: Sequence[EmailMessage]) -> None:
    Letter.objects.bulk_create(
        Letter(to=address, subject=str(message.subject), body=str(message.body))
        for message in messages
        for address in message.to
    )


def hand_over() -> None:
    """Sends what is due. With the server out of reach it raises, and every letter stays."""
    due = Letter.objects.filter(due__lte=Now())
    if letters := list(due.order_by("pk")[:AT_ONCE]):
        with get_connection() as server:
            for letter in letters:
                # Put off first: another sweep then leaves it alone, and a crash does not lose it.
                if due.filter(pk=letter.pk).update(due=Now() + TRY_AGAIN_AFTER):
                    _send(letter, server)


def is_held_up() -> bool:
    """One full mailbox is no trouble of the site's, so long as it is tried again."""
    long_ago = Now() - HELD_UP_AFTER
    waiting = Q(due__lt=long_ago) | Q(created__lt=long_ago, awaits_recipient=False)
    return Letter.objects.filter(waiting).exists()


def _send(letter: Letter, server: BaseEmailBackend) -> None:
    done_with = Letter.objects.filter(pk=letter.pk)
    try:
        server.send_messages([EmailMessage(letter.subject, letter.body, to=[letter.to])])
    except (SMTPRecipientsRefused, SMTPDataError, ValueError) as error:
        logger.warning("Mail %s was refused: %s", letter.pk, type(error).__name__)
        if _may_pass(error):
            done_with.update(awaits_recipient=isinstance(error, SMTPRecipientsRefused))
            done_with = done_with.filter(created__lt=Now() - GIVE_UP_AFTER)
    done_with.delete()


def _may_pass(refusal: Exception) -> bool:
    """SMTP's codes from 500 are final, as is an address that it cannot spell."""
    match refusal:
        case SMTPRecipientsRefused():
            return all(code < 500 for code, _text in refusal.recipients.values())
        case SMTPDataError():
            return refusal.smtp_code < 500
    return False
