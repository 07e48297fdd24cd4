"""Mail to people, each in their own language."""

import logging
from collections.abc import Iterable, Mapping
from typing import Any

from django.conf import settings
from django.core.mail import EmailMessage, get_connection
from django.template.loader import render_to_string
from django.utils import translation

from portal.accounts.models import User

logger = logging.getLogger(__name__)


def send_to(users: Iterable[User], template: str, context: Mapping[str, Any]) -> int:
    """Sends a text template, whose first line is the subject. Returns how many were sent.

    A mail server that is down is logged, and undoes nothing.
    """
    messages = []
    for user in users:
        if user.email and user.is_active:
            with translation.override(user.language):
                extra = {"recipient": user, "site_url": settings.SITE_URL}
                text = render_to_string(template, {**context, **extra})
            subject, _, body = text.strip().partition("\n")
            messages.append(EmailMessage(" ".join(subject.split()), body.lstrip(), to=[user.email]))
    try:
        return int(get_connection().send_messages(messages) or 0)
    except OSError:
        logger.exception("Mail could not be sent")
        return 0
