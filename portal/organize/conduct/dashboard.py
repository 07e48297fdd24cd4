"""The page for deadline night."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from portal.teams.access import for_organizers
from portal.teams.viewer import Viewer

EVENTS_A_PAGE = 15


@for_organizers
def page(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    events = Paginator(viewer.campaign.events.select_related("user"), EVENTS_A_PAGE)
    context = {"page": events.get_page(request.GET.get("page"))}
    return TemplateResponse(request, "organize/conduct/dashboard.html", context)
