"""A person erases their own account."""

from typing import Any, cast

from allauth.account.forms import ReauthenticateForm
from django.contrib import messages
from django.contrib.auth import logout
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _

from portal.accounts.forms import OwnWords
from portal.accounts.models import User
from portal.erasing import erase, organized_alone
from portal.refusals import refusal_as_errors


class ErasureForm(OwnWords, ReauthenticateForm):  # type: ignore[misc]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password"].label = _("Your password, to confirm")


def page(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    form = ErasureForm(request.POST if request.method == "POST" else None, user=user)
    if form.is_valid():
        with refusal_as_errors(form):
            erase(user)
            logout(request)
            messages.success(request, _("Your account has been erased."))
            return redirect("home")
    context = {"form": form, "to_hand_over": organized_alone(user)}
    return TemplateResponse(request, "participate/erasure.html", context)
