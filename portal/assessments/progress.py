"""How far a round has come, and reminders to those who have work left."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from django.db.models import Max
from django.utils import timezone
from django.utils.translation import gettext_noop

from portal.accounts.mail import send_to
from portal.accounts.models import User
from portal.assessments.models import Assessor, Assignment, Judgment, Round, State
from portal.assessments.pooling import runs_by_unit
from portal.assessments.remembering import remembered
from portal.campaigns.times import show_time
from portal.runs.models import Run


@dataclass
class Share:
    done: int = 0
    total: int = 0
    skipped: int = 0

    @property
    def left(self) -> int:
        return self.total - self.done


@dataclass(frozen=True)
class Progress:
    whole: Share
    units: int
    short: int  # units that fewer people hold than the round asks for
    by_assessor: list[tuple[Assessor, Share, datetime | None]]  # with their latest grade's time
    by_run: list[tuple[Run, Share]]


class _Counts(NamedTuple):
    whole: Share
    units: int
    holders: Counter[int]  # how many units have one assessor, two, and so on
    of_assessor: dict[int, Share]
    of_run: dict[int, Share]
    latest: dict[int, datetime]


def progress_of(round: Round) -> Progress:
    """The whole and the runs count no assessor who was left out."""
    counts = remembered([round], "progress", lambda: _count(round))
    assessors = round.assessors.select_related("team")
    runs = round.runs.select_related("team").order_by("team__code", "number")
    return Progress(
        counts.whole,
        counts.units,
        counts.units - sum(units for held, units in counts.holders.items() if held >= round.copies),
        [(a, counts.of_assessor.get(a.pk, Share()), counts.latest.get(a.pk)) for a in assessors],
        [(run, counts.of_run.get(run.pk, Share())) for run in runs],
    )


def _count(round: Round) -> _Counts:
    assignments = Assignment.objects.filter(assessor__round=round, unit__rounds=round)
    held = list(assignments.values_list("assessor", "unit", "skipped", "assessor__left_out"))
    done = set(round.judgments().values_list("assessor", "unit"))
    runs_of = runs_by_unit(round)
    of_assessor, of_run = defaultdict[int, Share](Share), defaultdict[int, Share](Share)

    whole, holders = Share(), Counter[int]()
    for assessor, unit, skipped, left_out in held:
        shares, is_done = [of_assessor[assessor]], (assessor, unit) in done
        if not left_out:
            shares += [whole, *(of_run[run] for run in runs_of[unit])]
            holders[unit] += 1
        for share in shares:
            share.total += 1
            share.done += is_done
            share.skipped += skipped and not is_done

    judgments = Judgment.objects.filter(assessor__round=round)
    latest = dict(judgments.values_list("assessor").annotate(Max("given")))
    units = round.units.count()
    return _Counts(whole, units, Counter(holders.values()), of_assessor, of_run, latest)


def share_of(assessor: Assessor) -> Share:
    total = assessor.assignments.count()
    return Share(total - assessor.assignments.unfinished().count(), total)


def remind(round: Round, organizer: User | None) -> tuple[int, list[Assessor]]:
    """Mails each assessor who has work left. Returns how many it reached, and whom it did not."""
    sent, missed, campaign = 0, [], round.task.campaign
    context = {
        "round": round,
        "campaign": campaign,
        "deadline": round.deadline and show_time(round.deadline, campaign.timezone),
    }
    assessors = round.assessors.at_work().filter(round__state=State.OPEN)
    for assessor in assessors.select_related("user"):
        if left := share_of(assessor).left:
            people = [assessor.user] if assessor.user else []
            if send_to(people, "assessments/reminder.txt", {**context, "left": left}):
                sent += 1
                assessor.reminded = timezone.now()
                assessor.save(update_fields=["reminded"])
            else:
                missed.append(assessor)
    if sent:
        action = gettext_noop("Reminded {count} assessors of round {round} of {task}")
        round.log(organizer, action, count=sent)
    return sent, missed
