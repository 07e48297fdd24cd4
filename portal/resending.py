"""Tells a form that a reload sends again from one that was filled in anew.

It is for the pages that answer a POST with a secret, and so cannot redirect. Their forms hold
`{% form_id %}`.
"""

import hashlib

from django.contrib import messages
from django.core.cache import cache
from django.http import HttpRequest
from django.utils.translation import gettext as _

FORM_ID = "_form_id"
REMEMBERED_SECONDS = 30 * 24 * 3600


def is_resent(request: HttpRequest) -> bool:
    """Return whether this very form has come before. If so, the next page says that."""
    if FORM_ID not in request.POST:
        return False
    digest = hashlib.sha256(request.POST.urlencode().encode()).hexdigest()
    if cache.add(f"form-{digest}", True, REMEMBERED_SECONDS):
        return False
    messages.info(request, _("This form was sent before, so nothing new was made."))
    return True
