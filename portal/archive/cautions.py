"""What an organizer should know before an archive leaves their hands."""

from django.utils.translation import gettext as _

from portal.archive.record import Record
from portal.assessments.counting import scored_rounds
from portal.assessments.models import State
from portal.campaigns.models import Task
from portal.runs.models import UNFINISHED, Scoring


def known_assessors(tasks: list[str]) -> list[str]:
    wording = _(
        "{task}: participants assessed, and none graded their own team. In spite of the "
        "pseudonyms, each can be known by the one team that they never graded. Ask them before "
        "you publish the archive."
    )
    return [wording.format(task=task) for task in tasks]


def cautions_about(record: Record, with_gold: bool) -> list[str]:
    return known_assessors(
        [
            task.name
            for task in record.tasks
            if any(r.by_participants and (with_gold or r.outcome != "gold") for r in task.rounds)
        ]
    )


def cautions_about_present(task: Task) -> list[str]:
    """A release has none of these."""
    unfinished = Scoring.objects.filter(basis=task.basis, status__in=UNFINISHED)
    cautions = [
        (
            not task.is_released,
            _("{task}: its results have not been released, and the archive has them."),
        ),
        (unfinished.exists(), _("{task}: some runs are still being scored, and lack scores.")),
        (task.proposed_basis_id, _("{task}: a re-scoring awaits your review, and is left out.")),
        (
            any(round.state == State.OPEN for round in scored_rounds(task)),
            _("{task}: a round of judging is still under way, and is left out."),
        ),
    ]
    return [wording.format(task=task) for applies, wording in cautions if applies]
