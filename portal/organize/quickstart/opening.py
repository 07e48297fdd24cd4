"""Makes the task that the organizer has confirmed."""

from typing import cast

from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from portal.accounts.models import User
from portal.campaigns.models import Campaign, FileSet, Phase, Task
from portal.campaigns.parsed import parsed_gold
from portal.campaigns.rules import next_position
from portal.runs.rescoring import set_gold
from tasks.general.proposals import Proposing

FIRST_PHASE = "main"


@transaction.atomic
def open_task(campaign: Campaign, task: Task, gold: FileSet, organizer: User) -> None:
    """Saves a new task, open from now, with its gold, its sheet and a sample run.

    One with no phase goes into the campaign's first, which is made if need be.
    """
    if task.phase_id is None:
        task.phase = _first_phase(campaign)
    task.opens, task.position = timezone.now(), next_position(task.phase.tasks.all())
    task.save()
    campaign.log(organizer, gettext_noop("Added the task {task}"), task=str(task))
    set_gold(task, gold.as_sent(), organizer)

    reader = task.task_type()
    sheet = reader.sheet_of(parsed_gold(reader, gold))
    sample = campaign.resources.create(
        title=_("Sample run for {task}").format(task=task.title)[:200],
        files=FileSet.objects.store(cast(Proposing, reader).make_sample(sheet)),
        audience=task.sheet_audience,
    )
    task.description = _(
        "The answer sheet has the items. Send your answers in the form of the [sample run]({url})."
    ).format(url=reverse("resource", args=[campaign.slug, sample.pk]))
    if any(subset.is_part for subset in task.scheme().subsets):
        task.description += "\n\n" + _(
            "Enter any of the parts, with their files in one zip. Each has its own ranking."
        )
    task.save(update_fields=["description"])


def _first_phase(campaign: Campaign) -> Phase:
    return campaign.phases.first() or campaign.phases.create(
        slug=FIRST_PHASE, title=_("Main phase")
    )
