"""Drop a gold file; then see how it is read, correct that, and open the task."""

from typing import Any, cast

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.text import slugify
from django.utils.translation import gettext as _

from portal.campaigns.models import Task
from portal.campaigns.parsed import parsed_gold
from portal.forms import DropzoneForm
from portal.organize.editing import changing, sent
from portal.organize.quickstart.drafts import find_draft, keep_draft, proposals
from portal.organize.quickstart.forms import OpeningForm, OptionsForm, OwnSheetForm
from portal.organize.quickstart.opening import open_task
from portal.refusals import refusal_as_problems
from portal.teams.access import for_organizers
from portal.teams.viewer import Viewer
from tasks.general.proposals import Proposing
from tasks.problems import Refused
from tasks.registry import task_type


@for_organizers
def drop(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    """Answers the page's script with an address or the problems, and a plain form with a page."""
    from_script = request.headers.get("X-Requested-With") == "XMLHttpRequest"
    form = DropzoneForm(*sent(request))
    with refusal_as_problems() as problems:
        if form.is_valid():
            key = keep_draft(viewer.campaign, form.sent_files())
            url = reverse("quickstart-review", args=[viewer.campaign.slug, key])
            return JsonResponse({"url": url}) if from_script else redirect(url)
    template = "organize/setup/_refusal.html" if from_script else "organize/quickstart/drop.html"
    context = {"form": form, "problems": problems}
    return TemplateResponse(request, template, context, status=400 if form.is_bound else 200)


@for_organizers
def review(request: HttpRequest, viewer: Viewer, key: str) -> HttpResponse:
    """A POST shows the preview again, with the options sent. With `confirm` it opens the task."""
    campaign = viewer.campaign
    if (gold := find_draft(campaign, key)) is None:
        raise Http404
    offers = proposals(gold.digest)
    name = request.GET["type"] if request.GET.get("type") in offers else next(iter(offers))
    kind, data = task_type(name), request.POST or None
    options = OptionsForm(kind.declared_options, data, initial=dict(offers[name].options))
    confirmed = "confirm" in request.POST
    # Until the organizer confirms, what they typed about the task is kept and not judged.
    typed = {"title": _(kind.title), "slug": slugify(name), **request.POST.dict()}
    form = OpeningForm(
        data if confirmed else None, instance=Task(type=name), campaign=campaign, initial=typed
    )
    sheet_form = OwnSheetForm(*sent(request))

    context: dict[str, Any] = {}
    try:
        if not options.is_bound or options.is_valid():
            reader = kind(options.cleaned_data if options.is_bound else offers[name].options)
            parsed = parsed_gold(reader, gold)
            context["preview"] = cast(Proposing, reader).preview(parsed)
            context["gold_warnings"] = reader.gold_warnings(parsed)
            with changing(request, campaign):
                if form.is_valid() and sheet_form.is_valid():
                    form.instance.options = reader.options
                    open_task(campaign, form.instance, gold, sheet_form.sent_files(), viewer.person)
                    messages.success(
                        request, _("The task is open, with its answer sheet and a sample run.")
                    )
                    return redirect(form.instance)
    except Refused as refusal:
        is_about_sheet = "preview" in context and request.FILES
        context["sheet_problems" if is_about_sheet else "problems"] = refusal.problems
    context |= {
        "gold": gold,
        "types": [(n, _(task_type(n).title), offer.confidence > 0) for n, offer in offers.items()],
        "chosen": name,
        "is_proposed": offers[name].confidence > 0,
        "options": options,
        "form": form,
        "sheet_form": sheet_form,
        "sheet_warning": kind.made_sheet_warning,
    }
    status = 400 if confirmed else 200
    return TemplateResponse(request, "organize/quickstart/review.html", context, status=status)
