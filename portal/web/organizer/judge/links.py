"""The page on which an organizer makes, replaces and revokes a round's personal links."""

from typing import Any

from django import forms
from django.conf import settings
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from portal.assessments.erasing import erase_link_holder
from portal.assessments.links import Issued, invite_assessors, replace_link, revoke_link
from portal.assessments.models import PersonalLink, Round
from portal.teams.permissions import Viewer
from portal.web.organizer.judge.decorators import round_page
from portal.web.refusals import action, catch_refusal
from tasks.tables.csv import as_text


class InvitationForm(forms.Form):
    people = forms.CharField(
        label=_("Names"),
        help_text=_("One on each line. Add an e-mail address to send the link and reminders."),
        widget=forms.Textarea({"rows": 4, "placeholder": "Ann Lee\nBo Chen <bo@example.org>"}),
        max_length=100_000,
    )

    def __init__(self, data: Any = None) -> None:
        super().__init__(data or None)
        if not settings.HAS_MAIL_SERVER:
            self.fields["people"].help_text = gettext(
                "One on each line. This site has no mail server, so pass the links on yourself."
            )


@never_cache
@round_page
def page(request: HttpRequest, viewer: Viewer, round: Round) -> HttpResponse:
    form = InvitationForm(request.POST)
    with catch_refusal() as problems:
        if form.is_valid():
            issued = invite_assessors(round, form.cleaned_data["people"], viewer.person)
            return _page(request, round, issued)
    return _page(request, round, [], form=form, problems=problems)


@never_cache
@round_page
@require_POST
def replace(request: HttpRequest, viewer: Viewer, round: Round, link_id: int) -> HttpResponse:
    link = get_object_or_404(_links(round), pk=link_id)
    return _page(request, round, [replace_link(link, viewer.person)])


@round_page
@action(back="round-links")
def end(request: HttpRequest, viewer: Viewer, round: Round, link_id: int) -> str:
    link = get_object_or_404(_links(round), pk=link_id)
    if "erase" in request.POST:
        erase_link_holder(link, viewer.person)
        return gettext("The name is erased.")
    revoke_link(link, viewer.person)
    return gettext("The link is revoked.")


def _links(round: Round) -> QuerySet[PersonalLink]:
    links = PersonalLink.objects.filter(assessor__round=round)
    return links.select_related("assessor").order_by("assessor__name")


def _page(request: HttpRequest, round: Round, issued: list[Issued], **more: object) -> HttpResponse:
    """Show new links at once. A redirect would have to store their secrets."""
    cells = ((each.link.assessor.name, each.link.email, each.url) for each in issued)
    rows = ["\t".join(map(as_text, row)) for row in cells]
    context = {"form": InvitationForm(), "issued": issued, "rows": rows, "links": _links(round)}
    return TemplateResponse(request, "organizer/judge/links.html", context | more)
