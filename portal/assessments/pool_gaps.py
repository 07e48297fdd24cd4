"""The pooled documents that the qrels lack, although their topics are scored."""

from collections.abc import Sequence

from django.utils.translation import gettext_noop

from portal.assessments.cache import remembered
from portal.assessments.models import Round, State, Unit
from portal.campaigns.models import Basis, Task
from portal.campaigns.parse_cache import parsed_gold
from tasks.judging.pools import Pooling
from tasks.problems import Fault, Problem, Refused

POOL_NOT_JUDGED = Fault(
    "pool-not-judged",
    gettext_noop(
        "The scored topics have pooled documents without a judgment, which count as not relevant: "
        "{unjudged} of {pooled}."
    ),
)


def pool_gaps(task: Task, basis: Basis | None) -> list[Problem]:
    """Return a warning if the qrels of this basis have only a part of some topic's pool."""
    if basis is None or not isinstance(task.task_type().judging(), Pooling):
        return []
    rounds = list(task.rounds.exclude(state=State.DRAFT))
    if not rounds:
        return []
    unjudged, pooled = remembered(rounds, ("gaps", basis.pk), lambda: _count(rounds, basis))
    return [POOL_NOT_JUDGED(unjudged=unjudged, pooled=pooled)] if unjudged else []


def _count(rounds: Sequence[Round], basis: Basis) -> tuple[int, int]:
    try:
        qrels = rounds[0].pooling.qrels(parsed_gold(basis.task_type(), basis.gold.files))
    except Refused:  # by an upgraded type; the dashboard says so
        return 0, 0
    pairs = set(Unit.objects.filter(rounds__in=rounds).values_list("item", "text"))
    unjudged = [document not in qrels[item] for item, document in pairs if item in qrels]
    return sum(unjudged), len(unjudged)
