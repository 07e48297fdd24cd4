"""Makes the task that the organizer has confirmed."""

from collections.abc import Sequence

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from portal.accounts.models import User
from portal.campaigns.materials import set_sheet
from portal.campaigns.models import Campaign, FileSet, Phase, Task
from portal.campaigns.rules import next_position
from portal.runs.rescoring import set_gold
from tasks.reading.files import File

FIRST_PHASE = "main"


@transaction.atomic
def open_task(
    campaign: Campaign, task: Task, gold: FileSet, sheet: Sequence[File], organizer: User
) -> None:
    """Saves a new task, open from now, with its gold and the organizer's sheet, if given.

    One with no phase goes into the campaign's first, which is made if need be.
    """
    if task.phase_id is None:
        task.phase = _first_phase(campaign)
    task.opens, task.position = timezone.now(), next_position(task.phase.tasks.all())
    task.save()
    campaign.log(organizer, gettext_noop("Added the task {task}"), task=str(task))
    if sheet:
        set_sheet(task, sheet)
    set_gold(task, gold.as_sent(), organizer)

    task.description = _(
        "The answer sheet has the items. Send your answers in the form of the sample run."
    )
    if any(subset.is_part for subset in task.scheme().subsets):
        task.description += "\n\n" + _(
            "Enter any of the parts, with their files in one zip. Each has its own ranking."
        )
    task.save(update_fields=["description"])


def _first_phase(campaign: Campaign) -> Phase:
    return campaign.phases.first() or campaign.phases.create(
        slug=FIRST_PHASE, title=_("Main phase")
    )
