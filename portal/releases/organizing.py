"""The organizers' page: publishing a release, and building an archive."""

from django.contrib import messages
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from portal.archive.cautions import unsettled
from portal.campaigns import storage
from portal.campaigns.models import Task
from portal.downloads import download
from portal.releases.archives import build_archive
from portal.releases.forms import ArchiveForm, PublishForm
from portal.releases.publishing import publish, start_publishing
from portal.runs import background
from portal.teams.access import for_organizers
from portal.teams.viewer import Viewer
from tasks.problems import Refused


@for_organizers
def page(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    campaign = viewer.campaign
    obstacles = {task: unsettled(task) for task in Task.objects.of(campaign)}
    ready = [task for task, problems in obstacles.items() if not problems]
    form = PublishForm(campaign, ready, request.POST if request.method == "POST" else None)
    if form.is_valid():
        name, note, ids = (form.cleaned_data[field] for field in ("name", "note", "tasks"))
        try:
            tasks = [task for task in ready if task.pk in ids]
            job = start_publishing(campaign, name, note, tasks, viewer.person)
        except Refused as refusal:
            form.add_error(None, str(refusal))
        else:
            if job.arguments["name"] == name:
                return redirect("publish", campaign.slug)
            form.add_error(None, _("Another release is being published. Wait until it is done."))
    context = {
        "form": form,
        "ready": ready,
        "waiting": [(task, problems) for task, problems in obstacles.items() if problems],
        "publishing": background.latest(campaign, publish),
        "archive_form": ArchiveForm(campaign),
        "archiving": background.latest(campaign, build_archive),
    }
    return TemplateResponse(request, "releases/organize.html", context)


@for_organizers
@require_POST
def start_archive(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    campaign = viewer.campaign
    form = ArchiveForm(campaign, request.POST)
    if form.is_valid():
        background.start(campaign, build_archive, campaign_id=campaign.pk, **form.cleaned_data)
    else:
        messages.error(request, _("There is no such release. Choose again."))
    return redirect(reverse("publish", args=[campaign.slug], fragment="archive"))


@for_organizers
def archive(request: HttpRequest, viewer: Viewer, job_id: int) -> FileResponse:
    """By its job, so that nobody gets the gold that a colleague has asked for since."""
    campaign = viewer.campaign
    job = get_object_or_404(campaign.jobs, pk=job_id, function__endswith=build_archive.__name__)
    if not job.is_done:
        raise Http404
    stem = "archive-with-gold" if job.arguments["with_gold"] else "archive"
    return download(f"{campaign.slug}-{stem}.zip", storage.opened(job.result["digest"]))
