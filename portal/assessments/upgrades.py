"""What an organizer must still do for a round that an earlier version of formalrun stored."""

from collections.abc import Iterator

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from portal.assessments.models import Judgment, Round
from portal.campaigns.models import Campaign


def rounds_to_upgrade(campaign: Campaign) -> QuerySet[Round]:
    """In one query, the only rounds that can have `upgrade_steps`."""
    unknown = Judgment.objects.filter(run_is_unknown=True, is_current=True)
    marked = Q(gold_lacks_sample=True) | Q(pk__in=unknown.values("assessor__round"))
    return Round.objects.filter(marked, task__phase__campaign=campaign).select_related("task")


def upgrade_steps(round: Round) -> Iterator[str]:
    """Each says why the round's scores may be wrong, and how to correct them."""
    if round.gold_lacks_sample:
        yield _(
            "The round “{round}” judged a sample, but the scores count responses to the other "
            "items as wrong. Open the round again, close it, and accept the new scores."
        ).format(round=round.title)
    if not round.makes_gold and round.judgments().filter(run_is_unknown=True).exists():
        yield _(
            "In the round “{round}”, judgments that an earlier version imported count for every "
            "run with the same output. Import the original files again, so that each row counts "
            "only for the run that it names."
        ).format(round=round.title)
