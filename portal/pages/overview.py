"""A task's overview tables, for its organizers."""

from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from portal.campaigns.models import Task
from portal.downloads import download_table
from portal.reports.overview import overview_tables
from portal.teams.access import for_organizers
from portal.teams.viewer import Viewer


@for_organizers
def page(request: HttpRequest, viewer: Viewer, task: Task) -> HttpResponse:
    context = {"tables": overview_tables(viewer, task)}
    return TemplateResponse(request, "pages/overview.html", context)


@for_organizers
def as_file(
    request: HttpRequest, viewer: Viewer, task: Task, number: int, extension: str
) -> FileResponse:
    tables = overview_tables(viewer, task)
    if not 1 <= number <= len(tables):
        raise Http404
    return download_table(tables[number - 1], f"{task.slug}-table-{number}", extension)
