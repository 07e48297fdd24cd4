"""Giving a grade, changing it, and overruling it."""

from datetime import datetime

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_noop

from portal.accounts.models import User
from portal.assessments.models import SHARED_FIRST, Assessor, Judgment, Round, State, Unit
from tasks.judging import Grades
from tasks.problems import Fault, Refused

NOT_OPEN = Fault("round-not-open", gettext_noop("This round takes no grades now."))
NOT_YOURS = Fault(
    "not-your-unit",
    gettext_noop("A grade was not saved, since its unit is no longer yours. Reload the page."),
)
NOT_ON_FORM = Fault(
    "not-on-form",
    gettext_noop("A grade was not saved, since it does not fit the form. Reload the page."),
)


@transaction.atomic
def record_judgment(
    assessor: Assessor,
    unit: Unit,
    grades: Grades,
    comment: str = "",
    seconds: float | None = None,
    given: datetime | None = None,
    skipped: bool = False,
) -> None:
    """Saves all that the assessor has said of the unit so far, which may be one grade.

    One that was given before the current one is passed over, so a retry undoes nothing. A changed
    grade counts for every run of the unit, and replaces what was imported under their name.
    """
    round, now = assessor.round, timezone.now()
    round.lock()
    if round.state != State.OPEN or not assessor.is_at_work:
        raise Refused(NOT_OPEN())
    if not round.form.allows(grades):
        raise Refused(NOT_ON_FORM())
    given = min(given or now, now)
    theirs = assessor.judgments.filter(unit=unit, is_current=True)
    current = theirs.order_by(SHARED_FIRST).first()
    if current and given < current.given:
        return
    if not round.practice.filter(unit=unit).exists():
        _hold(assessor, unit, skipped)
    if not (grades or comment or current):
        return

    judgment = current or Judgment(assessor=assessor, unit=unit, seconds=seconds)
    if current and not current.is_complete:
        judgment.seconds = seconds
    if current and not current.grades.items() <= grades.items():
        theirs.update(is_current=False)
        judgment = Judgment(assessor=assessor, unit=unit, seconds=judgment.seconds)
    judgment.grades, judgment.comment, judgment.given = dict(grades), comment, given
    judgment.is_complete = round.form.is_complete(grades)
    judgment.save()


def _hold(assessor: Assessor, unit: Unit, skipped: bool) -> None:
    """A unit that was dealt to someone else while the screen still had it is taken back."""
    if assessor.assignments.filter(unit=unit).update(skipped=skipped):
        return
    is_own = unit.runs.filter(team__members__user=assessor.user_id).exists()
    if is_own or not assessor.round.units.filter(pk=unit.pk).exists():
        raise Refused(NOT_YOURS())
    if not skipped:
        assessor.assignments.create(unit=unit)


@transaction.atomic
def adjudicate(round: Round, unit: Unit, grades: Grades, comment: str, organizer: User) -> None:
    """The assessors' own judgments stay as they are, and agreement is measured on those."""
    round.lock()
    if not (round.form.allows(grades) and round.form.is_complete(grades)):
        raise Refused(NOT_ON_FORM())
    fields = {"name": organizer.username, "grades": dict(grades), "comment": comment}
    defaults = {**fields, "user": organizer, "given": timezone.now()}
    round.adjudications.filter(unit=unit, run__isnull=False).delete()
    round.adjudications.update_or_create(unit=unit, defaults=defaults)
    action = gettext_noop("Adjudicated unit {unit} in round {round} of {task}: {grades}")
    round.log(organizer, action, unit=unit.pk, grades=" ".join(grades.values()))


@transaction.atomic
def withdraw_adjudication(round: Round, unit: Unit, organizer: User) -> None:
    round.lock()
    if round.adjudications.filter(unit=unit).delete()[0]:
        action = gettext_noop("Withdrew the adjudication of unit {unit} in round {round} of {task}")
        round.log(organizer, action, unit=unit.pk)
