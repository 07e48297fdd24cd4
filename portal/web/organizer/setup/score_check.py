"""“Check the scores”: the gold and a known run, scored before a task opens or at any later time."""

from typing import Any
from uuid import UUID

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from portal.campaigns.models import Campaign, FileSet, Task
from portal.forms import FilesField
from portal.jobs import background
from portal.jobs.models import Job
from portal.runs.score_check import check, start_check
from portal.teams.access import for_organizers
from portal.teams.permissions import Viewer
from portal.web.organizer.editing import sent
from portal.web.organizer.setup.quickstart_draft import find_draft, key_of
from portal.web.organizer.setup.task_files import UploadForm
from portal.web.refusals import catch_refusal, require_valid
from tasks.base import AnyTaskType
from tasks.reading.archives import unpack


class KnownRunForm(UploadForm):
    prefix = "run"
    upload = FilesField(
        label=_("A known run (optional)"),
        help_text=_(
            "Compare its scores with those of your own scorer. It is not entered as a run."
        ),
        required=False,
    )
    # So that the run is scored again when an option changes.
    kept = forms.CharField(required=False, widget=forms.HiddenInput)

    def stored_run(self, campaign: Campaign) -> FileSet | None:
        """Return the files that were sent now or with an earlier request, if any."""
        if not self.is_bound:
            return None
        require_valid(self)
        if files := self.sent_files():
            return FileSet.objects.store(unpack(files))
        return find_draft(campaign, key) if (key := self.cleaned_data["kept"]) else None


def check_context(
    campaign: Campaign,
    reader: AnyTaskType,
    gold: FileSet,
    form: KnownRunForm,
    **more: FileSet | None,
) -> dict[str, Any]:
    """Return what `_score_check_form.html` shows. `more` is a task's sheet and documents."""
    run, context = None, dict[str, Any]()
    with catch_refusal() as of_upload:
        run = form.stored_run(campaign)
    with catch_refusal() as of_check:
        found = start_check(campaign, reader, {"gold": gold, "run": run, **more})
        context = _job_context(found) if isinstance(found, Job) else {"check": found}
    kept = {"known_run": run, "run_key": key_of(campaign, run)} if run else {}
    return {**context, **kept, "check_problems": of_upload + of_check}


@for_organizers
def of_task(request: HttpRequest, viewer: Viewer, task: Task) -> HttpResponse:
    if task.basis is None or not (reader := task.basis.task_type()).reads_files:
        raise Http404
    form, gold = KnownRunForm(*sent(request)), task.basis.gold
    shown = check_context(
        viewer.campaign, reader, gold.files, form, sheet=task.sheet, documents=task.documents
    )
    context = {"run_form": form, "version": gold, **shown}
    return TemplateResponse(request, "organizer/setup/score_check.html", context)


@for_organizers
def progress(request: HttpRequest, viewer: Viewer, ticket: UUID) -> HttpResponse:
    """Give the result in place. Loading the page again would lose what was typed there."""
    job = get_object_or_404(background.jobs_of(viewer.campaign, check), ticket=ticket)
    if job.is_pending:
        return HttpResponse(status=204)
    return TemplateResponse(request, "organizer/setup/_score_check.html", _job_context(job))


def _job_context(job: Job) -> dict[str, Any]:
    return {"check": job.result, "check_job": job}
