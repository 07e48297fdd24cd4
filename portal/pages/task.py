"""A task's page, with its upload form."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from portal.campaigns.models import Task
from portal.forms import FilesField
from portal.middleware import received_at
from portal.runs.admission import http_status, require_quota, require_team, require_window
from portal.runs.intake import accept_run
from portal.runs.quotas import quota_of
from portal.teams.access import public, signed_in
from portal.teams.viewer import Viewer
from tasks.problems import Problem, Refused


class UploadForm(forms.Form):
    file = FilesField(label=gettext_lazy("Files of the run"))
    description = forms.CharField(
        label=gettext_lazy("Description"),
        help_text=gettext_lazy("What sets this run apart. Your team and the organizers see it."),
        required=False,
        max_length=2000,
        widget=forms.Textarea({"rows": 2}),
    )


@public
def overview(request: HttpRequest, viewer: Viewer, task: Task) -> HttpResponse:
    return TemplateResponse(request, "pages/task.html", _context(viewer, task, UploadForm()))


@signed_in
@require_POST
def upload(request: HttpRequest, viewer: Viewer, task: Task) -> HttpResponse:
    """Answers the page's script with an address or the problems, and a plain form with a page."""
    from_script = request.headers.get("X-Requested-With") == "XMLHttpRequest"
    form = UploadForm(request.POST, request.FILES)
    problems: Sequence[Problem] = []
    status = 400
    try:
        team = require_team(viewer.team)
        if form.is_valid():
            files, description = form.cleaned_data["file"], form.cleaned_data["description"]
            run, is_new = accept_run(
                task, team, viewer.person, files, received_at(request), description=description
            )
            if not is_new:
                messages.info(request, _("Your team sent these very files before, as this run."))
            return JsonResponse({"url": run.get_absolute_url()}) if from_script else redirect(run)
    except Refused as refusal:
        problems, status = refusal.problems, http_status(refusal)
    template = "pages/_refusal.html" if from_script else "pages/task.html"
    context = {**_context(viewer, task, form), "problems": problems}
    return TemplateResponse(request, template, context, status=status)


def _context(viewer: Viewer, task: Task, form: UploadForm) -> dict[str, Any]:
    team, now = viewer.team, timezone.now()
    return {
        "form": form,
        "obstacle": _obstacle(viewer, task),
        "deadline": team.deadline_for(task) if team else task.closes,
        "quota": quota_of(team, task, now) if team else None,
        "runs": task.runs.open_to(viewer).with_status().select_related("team").reverse(),
        "offers_sheet": task.sheet_id and viewer.may_get_sheet(task),
        "offers_documents": task.documents_id and viewer.may_get_documents(task),
        "offers_gold": task.basis and viewer.may_see_gold(task),
    }


def _obstacle(viewer: Viewer, task: Task) -> Problem | None:
    try:
        team = require_team(viewer.team)
        require_window(team, task, timezone.now())
        require_quota(team, task, timezone.now())
    except Refused as refusal:
        return refusal.problems[0]
    return None
