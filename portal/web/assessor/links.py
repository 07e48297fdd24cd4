"""The pages of an assessor who has a personal link. They never look at who is signed in.

The link leaves its secret in a cookie, and leads on to an address without it. The cookie is sent
only under that address, so several links and an account can share a browser.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.response import TemplateResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from portal.accounts.models import hash_secret
from portal.assessments.links import accept_agreement, find_link, must_accept_agreement
from portal.assessments.models import Assessor, PersonalLink, State, handle_of
from portal.teams.access import View
from portal.teams.data_agreement import agreement_version
from portal.web.assessor.classes import classes_page
from portal.web.assessor.screen import save_changes, screen_page, unit_html
from portal.web.refusals import catch_refusal
from tasks.problems import Refused

COOKIE = "personal_link"


@login_not_required
@never_cache
@require_safe
def enter(request: HttpRequest, secret: str) -> HttpResponse:
    """Store nothing on the site, since mail scanners open links too."""
    response = redirect("link-screen", handle_of(hash_secret(secret)))
    if find_link(secret):
        response.set_cookie(
            COOKIE,
            secret,
            max_age=settings.SESSION_COOKIE_AGE,
            path=response.url,
            secure=settings.SESSION_COOKIE_SECURE,
            httponly=True,
            samesite="Lax",
        )
    return response


def with_link(view: Callable[..., HttpResponse]) -> View:
    """Call `view(request, link, …)` if the browser has the route's link, and it still works."""

    @login_not_required
    @never_cache
    @wraps(view)
    def checked(request: HttpRequest, handle: str, **route: Any) -> HttpResponse:
        link = find_link(request.COOKIES.get(COOKIE, ""))
        if link is None or handle_of(link.digest or "") != handle:
            return render(request, "assessor/link_ended.html", status=404)
        try:
            response = view(request, link, **route)
        except Refused:  # stored files that are now refused; the problems may quote gold
            response = TemplateResponse(request, "assessor/link_notice.html", status=409)
        if isinstance(response, TemplateResponse):
            round = link.assessor.round
            context = {"personal_link": link, "round": round, "campaign": round.task.campaign}
            response.context_data = {**context, **(response.context_data or {})}
        return response

    return checked


def at_work(view: Callable[..., HttpResponse]) -> View:
    """Call `view(request, assessor, …)` for a link's holder who may judge now."""

    @with_link
    @wraps(view)
    def checked(request: HttpRequest, link: PersonalLink, **route: Any) -> HttpResponse:
        if not _may_work(link.assessor):
            return TemplateResponse(request, "assessor/link_notice.html", status=404)
        if must_accept_agreement(link):
            return _agreement(request, link, status=403)
        return view(request, link.assessor, **route)

    return checked


@with_link
def screen(request: HttpRequest, link: PersonalLink) -> HttpResponse:
    if not _may_work(link.assessor):
        return TemplateResponse(request, "assessor/link_notice.html")
    if request.method == "POST":
        with catch_refusal() as problems:
            accept_agreement(link, request.POST.get("version", ""))
        if not (problems and must_accept_agreement(link)):
            return redirect(request.path)
        return _agreement(request, link, problems=problems)
    if must_accept_agreement(link):
        return _agreement(request, link)
    # The outbox outlives a replaced link, so that the new one sends what still waits.
    return screen_page(request, link.assessor, owner=f"link{link.assessor_id}")


@at_work
def unit(request: HttpRequest, assessor: Assessor, token: UUID) -> HttpResponse:
    return unit_html(request, assessor, token)


save = login_not_required(require_POST(at_work(save_changes)))


@at_work
def classes(request: HttpRequest, assessor: Assessor) -> HttpResponse:
    return classes_page(request, assessor.round, assessor, None)


def _may_work(assessor: Assessor) -> bool:
    return assessor.is_at_work and assessor.round.state == State.OPEN


def _agreement(
    request: HttpRequest, link: PersonalLink, status: int = 200, **more: object
) -> HttpResponse:
    version = agreement_version(link.assessor.round.task.campaign)
    context = {"version": version, **more}
    return TemplateResponse(request, "assessor/link_agreement.html", context, status=status)
