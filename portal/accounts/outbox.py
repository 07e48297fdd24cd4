"""Mail that waits in the database until the mail server has taken it."""

import logging
from collections.abc import Sequence
from contextlib import closing
from datetime import timedelta
from smtplib import SMTPRecipientsRefused, SMTPResponseException

from django.conf import settings
from django.core.mail import EmailMessage, get_connection
from django.core.mail.backends.base import BaseEmailBackend
from django.core.mail.message import sanitize_address
from django.db.models import Q, QuerySet
from django.db.models.functions import Now

from portal.accounts.models import Letter
from portal.accounts.refusals import Refusal, read_refusal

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
    letters = list(due.order_by("due", "pk")[:AT_ONCE])
    if not letters:
        return
    with closing(get_connection()) as server:
        try:
            server.open()
        except SMTPResponseException as error:  # such as a wrong password
            _keep(due, read_refusal(error))
            return
        for letter in letters:
            # Put off first: another sweep then leaves it alone, and a crash does not lose it.
            if due.filter(pk=letter.pk).update(due=Now() + TRY_AGAIN_AFTER):
                _send(letter, server)


def is_held_up() -> bool:
    """Whether the server refuses the site's mail, or mail is overdue.

    One full mailbox does not count, so long as it is tried again.
    """
    long_ago = Now() - HELD_UP_AFTER
    is_stuck = Q(created__lt=long_ago) | (~Q(refusal="") & ~Q(refusal__startswith="4"))
    return Letter.objects.filter(Q(due__lt=long_ago) | Q(is_stuck, awaits_recipient=False)).exists()


def _send(letter: Letter, server: BaseEmailBackend) -> None:
    """Deletes the letter once it is sent, or if its own address is at fault."""
    stored = Letter.objects.filter(pk=letter.pk)
    refusal = _try_to_send(letter, server)
    if refusal is None:
        stored.delete()
    elif not refusal.is_about_recipient:
        _keep(stored, refusal)
    elif refusal.is_temporary and not stored.filter(created__lt=Now() - GIVE_UP_AFTER).exists():
        logger.warning("Mail %s waits for its recipient: %s", letter.pk, refusal.reply)
        stored.update(refusal=refusal.reply, awaits_recipient=True)
    else:
        logger.warning("Mail %s is dropped for its address: %s", letter.pk, refusal.reply)
        stored.delete()


def _try_to_send(letter: Letter, server: BaseEmailBackend) -> Refusal | None:
    try:
        sanitize_address(letter.to, settings.DEFAULT_CHARSET)
    except ValueError:
        return Refusal("The address is malformed.", is_about_recipient=True)
    try:
        server.send_messages([EmailMessage(letter.subject, letter.body, to=[letter.to])])
    except (SMTPRecipientsRefused, SMTPResponseException) as error:
        return read_refusal(error)
    except ValueError:
        return Refusal("A header is malformed. Check FORMALRUN_EMAIL_FROM.")
    return None


def _keep(letters: QuerySet[Letter], refusal: Refusal) -> None:
    logger.error("Mail is not going out, and is kept: %s", refusal.reply)
    letters.update(refusal=refusal.reply, awaits_recipient=False, due=Now() + TRY_AGAIN_AFTER)
