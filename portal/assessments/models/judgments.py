"""Judgments and adjudications."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from portal.assessments.models.units import Unit
from portal.runs.models import Run
from tasks.judging.files import LONGEST_COMMENT, LONGEST_NAME

# Orders judgments or adjudications: the one for all of a unit's runs first, then those for one run.
SHARED_FIRST = models.F("run").asc(nulls_first=True)


class Judgment(models.Model):
    """An assessor's grades of a unit. The rows that are no longer current are its history.

    A judgment from the screen has no run, and counts for each of the round's runs that gave the
    unit. One from a file counts only for its run, and there replaces the one with no run.
    For a pair, `run` gave the first output, and `other_run` the second.
    """

    assessor = models.ForeignKey("Assessor", models.CASCADE, related_name="judgments")
    unit = models.ForeignKey(Unit, models.CASCADE, related_name="judgments")
    run = models.ForeignKey(Run, models.CASCADE, null=True, blank=True, related_name="+")
    other_run = models.ForeignKey(Run, models.CASCADE, null=True, blank=True, related_name="+")
    run_is_unknown = models.BooleanField(default=False)  # an earlier version imported it
    grades = models.JSONField(default=dict)  # the answer to each question so far
    drafts = models.JSONField(default=dict)  # the answers that are begun, and not confirmed
    comment = models.TextField(max_length=LONGEST_COMMENT, blank=True)
    is_complete = models.BooleanField()  # one from a file is, even if it leaves out a question
    is_current = models.BooleanField(default=True)
    seconds = models.FloatField(null=True, blank=True)  # on screen until it was first complete
    given = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["assessor", "unit"],
                condition=models.Q(is_current=True, run=None),
                name="one_current_judgment",
            ),
            models.UniqueConstraint(
                fields=["assessor", "unit", "run"],
                condition=models.Q(is_current=True, other_run=None),
                name="one_current_judgment_of_run",
            ),
            models.UniqueConstraint(
                fields=["assessor", "unit", "run", "other_run"],
                condition=models.Q(is_current=True, other_run__isnull=False),
                name="one_current_judgment_of_two_runs",
            ),
        ]
        indexes = [
            models.Index(
                fields=["assessor"],
                condition=models.Q(run_is_unknown=True, is_current=True),
                name="judgments_of_unknown_runs",
            )
        ]

    def __str__(self) -> str:
        return f"{self.assessor}, {self.unit}"

    @property
    def answers(self) -> dict[str, str]:
        """The grades and the drafts, as the assessor's screen has them."""
        return {**self.grades, **self.drafts}

    @property
    def counts(self) -> bool:
        return self.is_current and self.is_complete and not self.assessor.left_out


class AdjudicationQuerySet(models.QuerySet["Adjudication"]):
    def retire(self) -> None:
        """Delete the adjudications, and keep their grades as history."""
        fields = self.values("round_id", "unit_id", "run_id", "other_run_id", "grades")
        EarlierAdjudication.objects.bulk_create(EarlierAdjudication(**each) for each in fields)
        self.delete()


class Adjudication(models.Model):
    """An organizer's grades, which take the place of each assessor's in the scores.

    Like a judgment, it holds for every run that gave the unit, unless a file named its run.
    """

    round = models.ForeignKey("Round", models.CASCADE, related_name="adjudications")
    unit = models.ForeignKey(Unit, models.CASCADE, related_name="adjudications")
    run = models.ForeignKey(Run, models.CASCADE, null=True, blank=True, related_name="+")
    other_run = models.ForeignKey(Run, models.CASCADE, null=True, blank=True, related_name="+")
    name = models.CharField(max_length=LONGEST_NAME)
    user = models.ForeignKey(  # none if it came from a file
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    grades = models.JSONField()
    comment = models.TextField(max_length=LONGEST_COMMENT, blank=True)
    given = models.DateTimeField(default=timezone.now)

    objects = AdjudicationQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["round", "unit"], condition=models.Q(run=None), name="one_adjudication"
            ),
            models.UniqueConstraint(
                fields=["round", "unit", "run"],
                condition=models.Q(other_run=None),
                name="one_adjudication_of_run",
            ),
            models.UniqueConstraint(
                fields=["round", "unit", "run", "other_run"], name="one_adjudication_of_two_runs"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.name}, {self.unit}"


class EarlierAdjudication(models.Model):
    """A replaced or withdrawn adjudication, by which an import recognizes an outdated row."""

    round = models.ForeignKey("Round", models.CASCADE, related_name="earlier_adjudications")
    unit = models.ForeignKey(Unit, models.CASCADE, related_name="+")
    run = models.ForeignKey(Run, models.CASCADE, null=True, blank=True, related_name="+")
    other_run = models.ForeignKey(Run, models.CASCADE, null=True, blank=True, related_name="+")
    grades = models.JSONField()

    def __str__(self) -> str:
        return str(self.unit)
