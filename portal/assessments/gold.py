"""Making the task's next gold from a round's verdicts."""

from collections.abc import Sequence
from contextlib import suppress

from django.utils.translation import gettext_noop

from portal.accounts.models import User
from portal.assessments.counted_judgments import counted_judgments, verdicts
from portal.assessments.equivalence_classes import with_classes
from portal.assessments.models import Round, State
from portal.assessments.units import judgeable_runs, parsed_task, units_of
from portal.runs.rescoring import set_gold
from tasks.judging.base import Unit, Verdict
from tasks.problems import Fault, Refused

NOT_CORRECTED = Fault(
    "gold-not-corrected",
    gettext_noop(
        "Nothing was changed, since this closed round could not make its gold again. Open the "
        "round again, make the change, and fix the following before you close it."
    ),
)


def make_gold(round: Round, organizer: User | None) -> None:
    """Make the next gold version. The round's verdicts replace those of its earlier closing."""
    decided = with_classes(round, verdicts(round))
    task_type, sheet, gold = parsed_task(round.task)
    units = [*(verdict.unit for verdict in decided), *_retracted_units(round)]
    rest = round.judging.gold_without(units, gold) if gold else None
    if not decided and rest == gold:
        return
    judged = set(round.items or task_type.items(sheet)) - _unjudged_items(round, decided)
    files = round.judging.gold_from(
        round.judging.for_gold(decided, round.form), judged, sheet, rest
    )
    set_gold(round.task, files, organizer, round.task.latest_options, round.title)
    round.gold_lacks_sample = False
    round.save(update_fields=["gold_lacks_sample"])


def correct_gold(round: Round, organizer: User | None) -> None:
    """Make the gold again after a change of judgments, if the round is closed and makes gold."""
    if round.state == State.CLOSED and round.makes_gold:
        try:
            make_gold(round, organizer)
        except Refused as refusal:
            raise Refused(NOT_CORRECTED(), *refusal.problems) from refusal


def _retracted_units(round: Round) -> list[Unit]:
    """Return the units that had a verdict here, and now have none here or in a closed round."""
    ids = {
        *round.judgments().filter(assessor__left_out=True).values_list("unit", flat=True),
        *round.earlier_adjudications.values_list("unit", flat=True),
    }
    for each in {round, *round.task.rounds.filter(state=State.CLOSED)} if ids else ():
        ids -= {row.unit for row in counted_judgments(each)}
    return [unit.plain() for unit in round.units.all() if unit.pk in ids]


def _unjudged_items(round: Round, decided: Sequence[Verdict]) -> set[str]:
    """Return the items on which the round's verdicts cannot score the pooled runs fairly.

    Either nobody judged any of their units, or a run of an earlier round has a response to them
    that neither round held.
    """
    known = {(verdict.unit.item, verdict.unit.key) for verdict in decided}
    items = set(round.units.values_list("item", flat=True)) - {item for item, _key in known}
    if round.depth:  # a pool never holds all of a run; the report on reusability shows its gaps
        return items
    earlier = judgeable_runs(round.task).filter(rounds__state=State.CLOSED).exclude(rounds=round)
    for run in earlier.distinct():
        with suppress(Refused):  # then it has no score
            items.update(unit.item for unit in units_of(run) if (unit.item, unit.key) not in known)
    return items
