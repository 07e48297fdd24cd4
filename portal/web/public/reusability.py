"""The report on a pool's reusability. Others than organizers see it once results are published."""

from django.core.exceptions import PermissionDenied
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from portal.campaigns.models import Task
from portal.downloads import download_table
from portal.statistics.reusability import PoolStudy, has_pooled_qrels
from portal.teams.access import public
from portal.teams.permissions import Viewer


@public
def page(request: HttpRequest, viewer: Viewer, task: Task) -> HttpResponse:
    study = _study(request, viewer, task)
    if request.method == "POST":
        if not viewer.is_organizer:
            raise PermissionDenied
        study.start()
        return redirect(request.get_full_path())
    numbers = study.stored()
    context = {
        "study": study,
        "tables": study.tables(numbers) if numbers else {},
        "job": study.latest_job() if viewer.is_organizer else None,
    }
    return TemplateResponse(request, "public/reusability.html", context)


@public
def as_file(
    request: HttpRequest, viewer: Viewer, task: Task, name: str, extension: str
) -> FileResponse:
    study = _study(request, viewer, task)
    tables = study.tables(numbers) if (numbers := study.stored()) else {}
    if name not in tables:
        raise Http404
    stem = f"{task.campaign.slug}-{task.file_stem}-reusability-{name}"
    return download_table(tables[name], stem, extension)


def _study(request: HttpRequest, viewer: Viewer, task: Task) -> PoolStudy:
    if not (viewer.is_organizer or task.is_released) or not has_pooled_qrels(task):
        raise Http404
    return PoolStudy(task, request.GET.get("measure", ""))
