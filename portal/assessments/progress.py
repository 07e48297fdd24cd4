"""How far a round has come, and reminders to those who have work left."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Max
from django.utils import timezone
from django.utils.translation import gettext_noop

from portal.accounts.mail import send_to
from portal.accounts.models import User
from portal.assessments.models import Assessor, Assignment, Judgment, Round, State
from portal.assessments.pooling import runs_by_unit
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


def progress_of(round: Round) -> Progress:
    """The whole and the runs count no assessor who was left out."""
    assignments = Assignment.objects.filter(assessor__round=round, unit__rounds=round)
    held = list(assignments.values_list("assessor", "unit", "skipped", "assessor__left_out"))
    done = set(round.judgments().values_list("assessor", "unit"))
    runs_of = runs_by_unit(round)
    assessors = {assessor: Share() for assessor in round.assessors.select_related("team")}
    runs = {
        run: Share() for run in round.runs.select_related("team").order_by("team__code", "number")
    }
    of_assessor = {assessor.pk: share for assessor, share in assessors.items()}
    of_run = {run.pk: share for run, share in runs.items()}

    whole, holders = Share(), Counter[int]()
    for assessor, unit, skipped, left_out in held:
        shares = [of_assessor[assessor]]
        if not left_out:
            shares += [whole, *(of_run[run] for run in runs_of[unit])]
            holders[unit] += 1
        for share in shares:
            share.total += 1
            share.done += (assessor, unit) in done
            share.skipped += skipped and (assessor, unit) not in done

    judgments = Judgment.objects.filter(assessor__round=round)
    latest = dict(judgments.values_list("assessor").annotate(Max("given")))
    units = round.units.count()
    return Progress(
        whole,
        units,
        units - sum(count >= round.copies for count in holders.values()),
        [(assessor, share, latest.get(assessor.pk)) for assessor, share in assessors.items()],
        list(runs.items()),
    )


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
