"""A person's API tokens."""

from typing import cast

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from portal.accounts.models import Token, User
from portal.participate.forms import TokenForm
from portal.resending import is_resent


@never_cache
def page(request: HttpRequest) -> HttpResponse:
    if is_resent(request):
        return redirect("tokens")
    user, key = cast(User, request.user), None
    form = TokenForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        key, form = Token.objects.issue(user, form.cleaned_data["name"]), TokenForm()
    tokens = user.tokens.filter(revoked=None).order_by("-pk")
    context = {"form": form, "key": key, "tokens": tokens}
    return TemplateResponse(request, "participate/tokens.html", context)


@require_POST
def revoke(request: HttpRequest, token_id: int) -> HttpResponse:
    token = get_object_or_404(Token, user=request.user, pk=token_id)
    token.revoke()
    messages.success(request, _("The token “%(name)s” no longer works.") % {"name": token.name})
    return redirect("tokens")
