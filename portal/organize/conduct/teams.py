"""The organizers' pages about teams."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from django.views.decorators.http import require_POST

from portal.organize.conduct import decisions
from portal.organize.conduct.roster import roster, wordings
from portal.organize.conduct.team_forms import (
    ExtensionForm,
    MemberForm,
    NewTeamForm,
    RegistrationForm,
    TeamForm,
)
from portal.organize.editing import changing
from portal.teams.access import for_organizers
from portal.teams.membership import enrol_team
from portal.teams.models import Registration, Team
from portal.teams.viewer import Viewer
from tasks.problems import Refused


@for_organizers
def listing(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    campaign = viewer.campaign
    form = NewTeamForm(request.POST or None, instance=Team(campaign=campaign))
    with changing(request, campaign):
        if form.is_valid():
            team = enrol_team(campaign, **form.cleaned_data)
            campaign.log(viewer.person, gettext_noop("Added the team {team}"), team=team.code)
            return _back_to(request, team, _("The team is added, and registered for every task."))
    context = {"form": form, "lines": roster(campaign, campaign.teams.all())}
    return TemplateResponse(request, "organize/conduct/teams.html", context)


@for_organizers
def acceptances(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    context = {"wordings": wordings(viewer.campaign)}
    return TemplateResponse(request, "organize/conduct/acceptances.html", context)


@for_organizers
def page(request: HttpRequest, viewer: Viewer, team_id: int) -> HttpResponse:
    team = _find_team(viewer, team_id)
    form = TeamForm(request.POST or None, instance=team)
    if form.is_valid():
        form.save_own_fields()
        viewer.campaign.log(viewer.person, gettext_noop("Changed the team {team}"), team=team.code)
        return _back_to(request, team, _("The team is saved."))
    return _page(request, team, form=form)


@for_organizers
@require_POST
def add_member(request: HttpRequest, viewer: Viewer, team_id: int) -> HttpResponse:
    team, form = _find_team(viewer, team_id), MemberForm(request.POST)
    if form.is_valid():
        try:
            decisions.add_member(team, form.cleaned_data["account"], viewer.person)
            return _back_to(request, team, _("The member is added."))
        except Refused as refusal:
            form.add_error("account", str(refusal))
    return _page(request, team, member_form=form)


@for_organizers
@require_POST
def register(request: HttpRequest, viewer: Viewer, team_id: int) -> HttpResponse:
    """Also after registration has closed."""
    team, form = _find_team(viewer, team_id), RegistrationForm(viewer.campaign, request.POST)
    if not form.is_valid():
        return _page(request, team, registration_form=form)
    registration = team.registrations.get_or_create(**form.cleaned_data)[0]
    decisions.approve_registration(registration, viewer.person)
    return _back_to(request, team, _("The team is registered."))


@for_organizers
@require_POST
def extend(request: HttpRequest, viewer: Viewer, team_id: int) -> HttpResponse:
    team, form = _find_team(viewer, team_id), ExtensionForm(viewer.campaign, request.POST)
    if form.is_valid():
        try:
            decisions.give_extension(team, organizer=viewer.person, **form.cleaned_data)
            return _back_to(request, team, _("The team has its extension."))
        except Refused as refusal:
            form.add_error(None, str(refusal))
    return _page(request, team, extension_form=form)


@for_organizers
@require_POST
def end_extension(
    request: HttpRequest, viewer: Viewer, team_id: int, extension_id: int
) -> HttpResponse:
    team = _find_team(viewer, team_id)
    extension = get_object_or_404(team.extensions, pk=extension_id)
    decisions.take_back_extension(extension, viewer.person)
    return _back_to(request, team, _("The extension is taken back."))


@for_organizers
@require_POST
def approve(request: HttpRequest, viewer: Viewer, registration_id: int) -> HttpResponse:
    decisions.approve_registration(_find_registration(viewer, registration_id), viewer.person)
    messages.success(request, _("The registration is approved."))
    return redirect("organize-teams", viewer.campaign.slug)


@for_organizers
@require_POST
def decline(request: HttpRequest, viewer: Viewer, registration_id: int) -> HttpResponse:
    decisions.decline_registration(_find_registration(viewer, registration_id), viewer.person)
    messages.success(request, _("The registration is declined."))
    return redirect("organize-teams", viewer.campaign.slug)


def _find_team(viewer: Viewer, team_id: int) -> Team:
    return get_object_or_404(viewer.campaign.teams, pk=team_id)


def _find_registration(viewer: Viewer, registration_id: int) -> Registration:
    return get_object_or_404(Registration, team__campaign=viewer.campaign, pk=registration_id)


def _back_to(request: HttpRequest, team: Team, message: str) -> HttpResponse:
    messages.success(request, message)
    return redirect("organize-team", team.campaign.slug, team.pk)


def _page(request: HttpRequest, team: Team, **posted: forms.BaseForm) -> HttpResponse:
    campaign = team.campaign
    context = {
        "team": team,
        "line": roster(campaign, campaign.teams.filter(pk=team.pk))[0],
        "extensions": team.extensions.select_related("task__phase"),
        "form": TeamForm(instance=team),
        "member_form": MemberForm(),
        "registration_form": RegistrationForm(campaign),
        "extension_form": ExtensionForm(campaign),
        **posted,
    }
    return TemplateResponse(request, "organize/conduct/team.html", context)
