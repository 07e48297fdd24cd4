"""Mail to people, each in their own language. A template's first line is the subject."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from django.conf import settings
from django.core.mail import EmailMessage, get_connection
from django.template.loader import render_to_string
from django.utils import translation

from portal.accounts.models import User

logger = logging.getLogger(__name__)

# Not a Celery queue, where a slow mail server would hold up scoring. It drains before exit.
background = ThreadPoolExecutor(max_workers=1, thread_name_prefix="mail")


def send_to(users: Iterable[User], template: str, context: Mapping[str, Any]) -> int:
    """Returns how many were sent."""
    return deliver(_compose_for(users, template, context))


def send_later(users: Iterable[User], template: str, context: Mapping[str, Any]) -> None:
    """Returns without waiting for the mail server."""
    background.submit(deliver, _compose_for(users, template, context))


def compose(address: str, language: str, template: str, context: Mapping[str, Any]) -> EmailMessage:
    with translation.override(language):
        text = render_to_string(template, {**context, "site_url": settings.SITE_URL})
    subject, _, body = text.strip().partition("\n")
    return EmailMessage(" ".join(subject.split()), body.lstrip(), to=[address])


def deliver(messages: Sequence[EmailMessage]) -> int:
    """A mail server that is down is logged, and undoes nothing."""
    try:
        return int(get_connection().send_messages(messages) or 0)
    except (OSError, ValueError):  # the latter for an address that SMTP cannot spell
        logger.exception("Mail could not be sent")
        return 0


def _compose_for(
    users: Iterable[User], template: str, context: Mapping[str, Any]
) -> list[EmailMessage]:
    return [
        compose(user.email, user.language, template, {**context, "recipient": user})
        for user in users
        if user.email and user.is_active
    ]
