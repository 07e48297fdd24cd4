"""Downloads. Whoever may not have a file is told that there is none."""

from django.http import FileResponse, Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.utils.text import slugify

from portal.campaigns.models import Task
from portal.downloads import download_all, download_files
from portal.runs.models import Run
from portal.runs.sittings import first_sheet
from portal.teams.access import public, signed_in
from portal.teams.viewer import Viewer


@public
def sheet(request: HttpRequest, viewer: Viewer, task: Task) -> FileResponse:
    if not viewer.may_get_sheet(task):
        raise Http404
    return download_files(task.sheet, f"{task.phase.slug}-{task.slug}-sheets")


@public
def questions(request: HttpRequest, viewer: Viewer, task: Task) -> FileResponse:
    files = first_sheet(task) if viewer.may_get_questions(task) else []
    return download_all(files, f"{task.phase.slug}-{task.slug}-questions")


@public
def documents(request: HttpRequest, viewer: Viewer, task: Task) -> FileResponse:
    if not viewer.may_get_documents(task):
        raise Http404
    return download_files(task.documents, f"{task.phase.slug}-{task.slug}-documents")


@public
def gold(request: HttpRequest, viewer: Viewer, task: Task) -> FileResponse:
    if task.basis is None or not viewer.may_see_gold(task):
        raise Http404
    version = task.basis.gold
    return download_files(version.files, f"{task.phase.slug}-{task.slug}-gold-v{version.number}")


@public
def resource(request: HttpRequest, viewer: Viewer, resource_id: int) -> FileResponse:
    found = get_object_or_404(viewer.campaign.resources, pk=resource_id)
    if not viewer.may_get_resource(found):
        raise Http404
    return download_files(found.files, slugify(found.title, allow_unicode=True) or "data")


@signed_in
def run(request: HttpRequest, viewer: Viewer, run_id: int) -> FileResponse:
    found = get_object_or_404(Run.objects.open_to(viewer), pk=run_id)
    if found.is_made_from_gold and not viewer.may_see_gold(found.task):
        raise Http404
    return download_files(found.files, found.name)
