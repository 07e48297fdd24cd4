"""A task's gold, answer sheet, documents and baselines."""

from django import forms
from django.contrib import messages
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, gettext_noop
from django.views.decorators.http import require_POST

from portal.campaigns.materials import (
    drop_given_sheet,
    gold_warnings,
    mismatches,
    set_documents,
    set_sheet,
)
from portal.campaigns.models import Task
from portal.downloads import download_files
from portal.forms import EncodingField, FilesField
from portal.organize.editing import form_page, reporting, reporting_discards, sent
from portal.organize.setup.baselines import enter_baseline
from portal.runs.models import Source
from portal.runs.rescoring import set_gold
from portal.teams.access import for_organizers
from portal.teams.viewer import Viewer, gold_is_visible
from tasks.reading.text import with_encoding


class GoldForm(forms.Form):
    prefix = "gold"
    upload = FilesField(
        label=gettext_lazy("Gold files"),
        help_text=gettext_lazy("The whole gold: one file, several, or a zip."),
    )
    encoding = EncodingField()
    note = forms.CharField(label=gettext_lazy("What changed"), required=False, max_length=2000)


class PublishedGoldForm(GoldForm):
    """Asks first, for a task whose gold others can download."""

    publish = forms.BooleanField(
        label=gettext_lazy("Publish these files too"),
        error_messages={
            "required": gettext_lazy("Nothing was uploaded. Confirm that these files may be seen.")
        },
    )


class SheetForm(forms.Form):
    prefix = "sheet"
    upload = FilesField(label=gettext_lazy("Answer sheet files"))
    encoding = EncodingField()


class DocumentsForm(forms.Form):
    prefix = "documents"
    upload = FilesField(label=gettext_lazy("Document files"))
    encoding = EncodingField()


FORMS: dict[str, type[forms.Form]] = {
    "gold": GoldForm,
    "sheet": SheetForm,
    "documents": DocumentsForm,
}
_SETTERS = {
    "sheet": (set_sheet, gettext_noop("Uploaded the answer sheet of {task}")),
    "documents": (set_documents, gettext_noop("Uploaded the documents of {task}")),
}


@for_organizers
def files(request: HttpRequest, viewer: Viewer, task: Task) -> HttpResponse:
    """Three forms on one page. The button that was pressed names the one that was sent."""
    kind = request.POST.get("kind", "gold")
    if kind not in FORMS:
        raise Http404
    is_published = gold_is_visible(task)
    classes = FORMS | {"gold": PublishedGoldForm} if is_published else FORMS
    form = classes[kind](*sent(request))

    def store() -> str:
        data = form.cleaned_data
        upload = with_encoding(data["upload"], data["encoding"])
        if kind in _SETTERS:
            setter, action = _SETTERS[kind]
            setter(task, upload)
            viewer.campaign.log(viewer.user, action, task=str(task))
            messages.success(request, _("Saved."))
            return request.path
        with reporting_discards(request, viewer.campaign):
            set_gold(task, upload, viewer.user, task.latest_options, data["note"])
        if task.proposed_basis:
            return task.url("rescoring")
        assert task.basis
        done = _("The gold passed the check. Version {number} is in force.")
        messages.success(request, done.format(number=task.basis.gold.number))
        return request.path

    return form_page(
        request,
        form,
        store,
        "task_files",
        forms={name: form if name == kind else blank() for name, blank in classes.items()},
        is_published=is_published,
        sheet_warning=task.task_type().made_sheet_warning,
        mismatches=mismatches(task),
        gold_warnings=gold_warnings(task),
        versions=task.gold_versions.select_related("files").reverse(),
        baselines=task.task_type().baselines().items(),
        entered=task.runs.filter(source=Source.BASELINE).with_status().select_related("team"),
    )


@for_organizers
def gold_version(request: HttpRequest, viewer: Viewer, task: Task, number: int) -> FileResponse:
    version = get_object_or_404(task.gold_versions, number=number)
    return download_files(version.files, f"{task.file_stem}-gold-v{number}")


@for_organizers
@require_POST
def drop_sheet(request: HttpRequest, viewer: Viewer, task: Task) -> HttpResponse:
    with reporting(request, _("The answer sheet is now made from the gold.")):
        drop_given_sheet(task)
        action = gettext_noop("Removed the uploaded answer sheet of {task}")
        viewer.campaign.log(viewer.user, action, task=str(task))
    return redirect(task.url("task-files"))


@for_organizers
@require_POST
def baseline(request: HttpRequest, viewer: Viewer, task: Task, name: str) -> HttpResponse:
    if name not in task.task_type().baselines():
        raise Http404
    with reporting(request, _("The baseline is entered.")):
        enter_baseline(task, name, viewer.person)
    return redirect(task.url("task-files"))
