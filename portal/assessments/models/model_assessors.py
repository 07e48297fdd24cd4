"""Models that assess, and their grades. No query for people's judgments reads these tables."""

from django.db import models
from django.utils import timezone

from portal.assessments.models.rounds import Round
from portal.assessments.models.units import Unit
from portal.campaigns.models import Membership
from portal.runs.models import Run
from tasks.judging.model_scores import ModelLabel
from tasks.problems import Problem

LONGEST_MODEL = 200


class ModelAssessor(models.Model):
    """One model with one prompt, in one round. Its name is unique in the round's task."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="model_assessors")
    name = models.CharField(max_length=40)
    is_imported = models.BooleanField(default=False)  # if not, `formalrun assess` asks it
    fills_gold = models.BooleanField(default=False)  # where no person judged
    filled_units = models.ManyToManyField(Unit, related_name="+")  # in any version of the gold
    created = models.DateTimeField(default=timezone.now)

    # These are fixed by its first grade.
    model = models.CharField(max_length=LONGEST_MODEL, blank=True)  # as it was asked for
    answered_as = models.CharField(max_length=LONGEST_MODEL, blank=True)  # as its replies name it
    parameters = models.JSONField(default=dict)
    prompt = models.TextField(blank=True)
    prompt_digest = models.CharField(max_length=64, blank=True)

    token_digest = models.CharField(max_length=64, blank=True, db_index=True)
    token_maker = models.ForeignKey(Membership, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["round", "name"], name="one_model_name")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return self.round.url("round-model", model_id=self.pk)

    @property
    def label(self) -> ModelLabel:
        return ModelLabel(self.name, self.model, self.prompt_digest)

    def graded(self) -> models.QuerySet["ModelJudgment"]:
        return self.judgments.filter(failure__isnull=True)

    def failed(self) -> models.QuerySet["ModelJudgment"]:
        return self.judgments.filter(failure__isnull=False)


class ModelJudgment(models.Model):
    """A model's grades of a unit, or why it gave none. Its runs mean what a `Judgment`'s do."""

    assessor = models.ForeignKey(ModelAssessor, models.CASCADE, related_name="judgments")
    unit = models.ForeignKey(Unit, models.CASCADE, related_name="model_judgments")
    run = models.ForeignKey(Run, models.CASCADE, null=True, related_name="+")
    other_run = models.ForeignKey(Run, models.CASCADE, null=True, related_name="+")
    grades = models.JSONField(default=dict)
    failure = models.JSONField(null=True)  # a stored `Problem`
    reply = models.TextField(blank=True)  # its end, if it is long

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["assessor", "unit"], condition=models.Q(run=None), name="one_model_judgment"
            )
        ]

    def __str__(self) -> str:
        return f"{self.assessor}, {self.unit}"

    @property
    def problem(self) -> Problem | None:
        return Problem.from_stored(self.failure) if self.failure else None
