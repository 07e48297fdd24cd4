"""A task's overview tables are on the Paper page. Their earlier addresses lead there."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from portal.campaigns.models import Task
from portal.paper.building import Contents
from portal.paper.scope import Scope
from portal.teams.access import for_organizers
from portal.teams.viewer import Viewer


@for_organizers
def page(request: HttpRequest, viewer: Viewer, task: Task) -> HttpResponse:
    anchor = Scope.of_campaign(viewer.campaign).tasks[task]
    return redirect(reverse("paper", args=[viewer.campaign.slug], fragment=f"task-{anchor}"))


@for_organizers
def as_file(
    request: HttpRequest, viewer: Viewer, task: Task, number: int, extension: str
) -> HttpResponse:
    keys = Contents(Scope.of_campaign(viewer.campaign)).overview_keys(task)
    if not 1 <= number <= len(keys):
        raise Http404
    return redirect("paper-file", viewer.campaign.slug, keys[number - 1], extension)
