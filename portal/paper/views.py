"""The Paper page, and the page of each table and figure."""

from django.contrib import messages
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from portal.campaigns import storage
from portal.downloads import download
from portal.paper import jobs
from portal.paper.building import Contents
from portal.paper.choosing import choose, choose_contents
from portal.paper.exhibits import shaped
from portal.paper.forms import ChoiceForm, ContentsForm
from portal.paper.listing import as_download, find_exhibit, groups
from portal.paper.scope import Scope
from portal.teams.access import for_organizers
from portal.teams.viewer import Viewer
from tasks.tables.model import Table


@for_organizers
def page(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    campaign, contents = viewer.campaign, _contents(viewer)
    # What has come on offer since the page was loaded is neither ticked nor unticked.
    offered = set(request.POST.get("offered", "").split())
    form = ContentsForm(request.POST if request.method == "POST" else None, contents)
    if form.is_valid():
        choose_contents(
            campaign,
            viewer.person,
            [exhibit for exhibit in contents.exhibits.values() if exhibit.key in offered],
            form.cleaned_data["included"],
            form.cleaned_data["anonymous"],
        )
        if "build" in request.POST:
            jobs.start_kit(campaign)
        else:
            messages.success(request, _("Your choices are saved."))
        return redirect("paper", campaign.slug)
    kit = jobs.latest_kit(campaign)
    context = {
        "form": form,
        "scope": contents.scope,
        "cautions": contents.cautions(),
        "groups": groups(contents),
        "offered": " ".join(contents.exhibits),
        "job": kit,
        "is_outdated": kit and jobs.is_outdated(kit),
    }
    return TemplateResponse(request, "paper/paper.html", context)


@for_organizers
def kit(request: HttpRequest, viewer: Viewer) -> FileResponse:
    job = jobs.latest_kit(viewer.campaign)
    if job is None or not job.is_done or job.result is None:
        raise Http404
    return download(f"{viewer.campaign.slug}-paper.zip", storage.get(job.result["digest"]))


@for_organizers
def preview(request: HttpRequest, viewer: Viewer, key: str) -> HttpResponse:
    campaign, contents = viewer.campaign, _contents(viewer)
    exhibit, choice = find_exhibit(contents, key), contents.choices[key]
    made = exhibit.made(choice)
    form = ChoiceForm(request.POST if request.method == "POST" else None, exhibit, choice, made)
    if "reset" in request.POST or form.is_valid():
        choose(campaign, viewer.person, key, **({} if "reset" in request.POST else form.chosen()))
        return redirect("paper-exhibit", campaign.slug, key)
    context: dict[str, object] = {"exhibit": exhibit, "form": form}
    if contents.scope.awaits_statistics:
        context |= {"awaits": True, "job": jobs.latest_statistics(campaign, key)}
    elif isinstance(printed := made and shaped(made, choice), Table):
        context |= {"key": key, "table": printed}
    else:
        context["figure"] = printed
    return TemplateResponse(request, "paper/exhibit.html", context)


@require_POST
@for_organizers
def compute(request: HttpRequest, viewer: Viewer, key: str) -> HttpResponse:
    jobs.start_statistics(viewer.campaign, find_exhibit(_contents(viewer), key).key)
    return redirect("paper-exhibit", viewer.campaign.slug, key)


@for_organizers
def as_file(
    request: HttpRequest, viewer: Viewer, key: str, extension: str
) -> FileResponse | HttpResponse:
    contents = _contents(viewer)
    printed = find_exhibit(contents, key).printed(contents.choices[key])
    if printed is None or contents.scope.awaits_statistics:
        return redirect("paper-exhibit", viewer.campaign.slug, key)
    return as_download(key, printed, extension)


def _contents(viewer: Viewer) -> Contents:
    return Contents(Scope.of_campaign(viewer.campaign))
