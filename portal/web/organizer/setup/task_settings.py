"""The list of phases and tasks, and each task's settings."""

from django.contrib import messages
from django.db import transaction
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from portal.accounts.models import User
from portal.campaigns.models import Task
from portal.campaigns.setup_changes import cautions, delete_task, next_position, require_subset
from portal.campaigns.task_files import mismatches, sheet_items
from portal.runs.rescoring import prepare_options, prepare_subset
from portal.teams.access import for_organizers
from portal.teams.permissions import Viewer
from portal.web.organizer.editing import form_page, locked, reporting_discards, sent
from portal.web.organizer.setup.task_forms import NewTaskForm, TaskForm
from portal.web.refusals import action


@for_organizers
def listing(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    counted = Task.objects.of(viewer.campaign).annotate(run_count=Count("runs"))
    tasks = list(counted.order_by("position", "pk"))
    phases = [
        (phase, [(task, list(cautions(task, tasks))) for task in tasks if task.phase == phase])
        for phase in viewer.campaign.phases.all()
    ]
    return TemplateResponse(request, "organizer/setup/tasks.html", {"phases": phases})


@for_organizers
def add(request: HttpRequest, viewer: Viewer, phase_id: int) -> HttpResponse:
    campaign = viewer.campaign

    def save() -> str:
        task = form.instance
        task.options = task.task_type().options
        task.save()
        campaign.log(viewer.user, gettext_noop("Added the task {task}"), task=str(task))
        return task.url("task-settings")

    with locked(request, campaign):
        phase = get_object_or_404(campaign.phases, pk=phase_id)
        new = Task(phase=phase, position=next_position(phase.tasks.all()))
        form = NewTaskForm(*sent(request), instance=new, campaign=campaign)
        heading = _("A new task in {phase}").format(phase=phase.title)
        back = reverse("setup-tasks", args=[campaign.slug])
        return form_page(request, form, save, heading=heading, back=back)


@for_organizers
def settings(request: HttpRequest, viewer: Viewer, task: Task) -> HttpResponse:
    # The form changes its instance even when it is refused, so it gets one of its own.
    edited = Task.objects.of(viewer.campaign).get(pk=task.pk)
    form = TaskForm(*sent(request), instance=edited, campaign=viewer.campaign)

    def save() -> str:
        with reporting_discards(request, viewer.campaign):
            _apply(form, viewer.person)
        messages.success(request, _("Saved."))
        needs_review = edited.proposed_basis_id not in (None, task.proposed_basis_id)
        return edited.url("rescoring" if needs_review else "task-settings")

    warnings = list(cautions(task, list(task.phase.tasks.all())))
    if unknown := _unknown_subset_items(task):
        message = _("The subset lists items that the task does not have, such as {item}.")
        warnings.append(message.format(item=min(unknown)))
    return form_page(request, form, save, "task_settings", warnings=warnings)


@for_organizers
@action(back="setup-tasks")
def delete(request: HttpRequest, viewer: Viewer, task: Task) -> str:
    delete_task(task)
    viewer.campaign.log(viewer.user, gettext_noop("Deleted the task {task}"), task=str(task))
    return _("Deleted.")


def _unknown_subset_items(task: Task) -> set[str]:
    """Return the subset's items that the task lacks, as after a correction of the gold."""
    if not task.subset or not task.has_items or mismatches(task):
        return set()
    return set(task.subset) - set(sheet_items(task))


def _apply(form: TaskForm, organizer: User) -> None:
    """Save the settings. Uploads wait for the transaction, so the slow work comes before it."""
    task, steps = form.instance, [form.save_own_fields]
    if form.subset != task.subset:
        steps.append(prepare_subset(task, form.subset))
        task.subset = form.subset
    require_subset(task)
    if form.options != type(task.task_type())(task.latest_options).options:
        steps.append(prepare_options(task, form.options, organizer))
    with transaction.atomic():
        for step in steps:
            step()
        _log_changes(form, organizer)


def _log_changes(form: TaskForm, organizer: User) -> None:
    task, data = form.instance, form.cleaned_data
    event = gettext_noop("Changed the settings of {task}: {fields}")
    task.campaign.log(organizer, event, task=str(task), fields=", ".join(form.changed_data) or "–")
    if size := data["draw_size"]:
        event = gettext_noop("Drew {size} items of {task} with the seed {seed}")
        if size == 1:
            event = gettext_noop("Drew one item of {task} with the seed {seed}")
        task.campaign.log(organizer, event, task=str(task), size=size, seed=data["draw_seed"])
