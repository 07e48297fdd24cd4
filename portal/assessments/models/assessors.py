"""Assessors, and their assignments."""

import secrets

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from portal.accounts.models import hash_secret
from portal.assessments.models.judgments import Judgment
from portal.assessments.models.rounds import Round
from portal.assessments.models.units import Unit
from portal.teams.models import Team
from tasks.judging.files import LONGEST_NAME


class Duty(models.TextChoices):
    ACTIVE = "active", _("Assessing")
    STAND_IN = "stand-in", _("Stands in")  # an organizer, for units that no one else may judge
    STOPPED = "stopped", _("Dropped out")
    IMPORTED = "imported", _("From a file")
    TIES = "ties", _("Tie")  # not a person: gives identical outputs their ties


class AssessorQuerySet(models.QuerySet["Assessor"]):
    def at_work(self) -> "AssessorQuerySet":
        return self.filter(duty__in=[Duty.ACTIVE, Duty.STAND_IN], left_out=False)


class Assessor(models.Model):
    """A person in one round. One who is known only from a spreadsheet has no account."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="assessors")
    name = models.CharField(max_length=LONGEST_NAME)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    duty = models.CharField(max_length=20, choices=Duty, default=Duty.ACTIVE)
    left_out = models.BooleanField(default=False)  # their judgments are kept, and do not count
    # The campaign file's last value, so that importing the file again undoes no later decision.
    left_out_in_campaign_file = models.BooleanField(default=False)
    since = models.DateTimeField(null=True, blank=True)  # when the round first opened to them
    # Their team at the time `since`.
    team = models.ForeignKey(Team, models.SET_NULL, null=True, blank=True, related_name="+")
    reminded = models.DateTimeField(null=True, blank=True)

    objects = AssessorQuerySet.as_manager()

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(fields=["round", "name"], name="one_assessor_name"),
            models.UniqueConstraint(fields=["round", "user"], name="one_assessor_account"),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def is_at_work(self) -> bool:
        return self.duty in (Duty.ACTIVE, Duty.STAND_IN) and not self.left_out


class AssignmentQuerySet(models.QuerySet["Assignment"]):
    def unfinished(self) -> "AssignmentQuerySet":
        return self.exclude(self._judged(is_complete=True))

    def untouched(self) -> "AssignmentQuerySet":
        return self.exclude(self._judged())

    def _judged(self, **more: bool) -> models.Exists:
        same = {name: models.OuterRef(name) for name in ("assessor", "unit")}
        return models.Exists(Judgment.objects.filter(is_current=True, **same, **more))


class Assignment(models.Model):
    assessor = models.ForeignKey(Assessor, models.CASCADE, related_name="assignments")
    unit = models.ForeignKey(Unit, models.CASCADE, related_name="assignments")
    skipped = models.BooleanField(default=False)

    objects = AssignmentQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["assessor", "unit"], name="one_assignment")]

    def __str__(self) -> str:
        return f"{self.assessor}, {self.unit}"


class ErasedName(models.Model):
    """A salted hash of an erased person's name, by which an import recognizes their rows."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="erased_names")
    salt = models.CharField(max_length=32)
    digest = models.CharField(max_length=64)
    alias = models.CharField(max_length=LONGEST_NAME)

    def __str__(self) -> str:
        return self.alias

    @classmethod
    def of(cls, round: Round, name: str, alias: str) -> "ErasedName":
        erased = cls(round=round, salt=secrets.token_hex(16), alias=alias)
        erased.digest = erased._digest_of(name)
        return erased

    def was(self, name: str) -> bool:
        return self.digest == self._digest_of(name)

    def _digest_of(self, name: str) -> str:
        return hash_secret(self.salt + name.casefold())
