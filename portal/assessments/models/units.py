"""Units, the runs that gave them, and the texts of pooled documents."""

import uuid

from django.core.validators import MaxValueValidator
from django.db import models

from portal.campaigns.models import Task
from portal.campaigns.models.bounds import FITS_INTEGER
from portal.runs.models import Run
from tasks.judging.base import Unit as PlainUnit
from tasks.judging.pools import DEEPEST


class Unit(models.Model):
    """One distinct response to one item. Runs and rounds share it, but grades are per round.

    A segment that is judged in its document belongs to one run. Its document is the units with the
    same `context`, also those that are in no round.

    A pair is a unit that compares two others. Its runs are those of both.
    """

    task = models.ForeignKey(Task, models.CASCADE, related_name="units")
    item = models.TextField()
    key = models.CharField(max_length=64)
    text = models.TextField(blank=True)
    details = models.JSONField(default=dict)
    tags = models.JSONField(default=dict)
    context = models.CharField(max_length=64, blank=True, db_index=True)
    position = models.PositiveIntegerField(default=0, validators=[FITS_INTEGER])  # in its context
    runs = models.ManyToManyField(Run, related_name="units", through="UnitRun")
    first = models.ForeignKey("self", models.CASCADE, null=True, blank=True, related_name="+")
    second = models.ForeignKey("self", models.CASCADE, null=True, blank=True, related_name="+")
    # Assessors get only this. Ids are given out run by run, so an id would reveal the run.
    token = models.UUIDField(default=uuid.uuid4, unique=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["task", "item", "key", "context"], name="one_unit")
        ]

    def __str__(self) -> str:
        return f"{self.item}: {self.text[:40]}"

    @property
    def sides(self) -> list["Unit"]:
        """The two responses of a pair, or else the unit itself."""
        return [self.first, self.second] if self.first and self.second else [self]

    def plain(self) -> PlainUnit:
        return PlainUnit(self.item, self.key, self.text, self.details, self.tags)


class UnitRun(models.Model):
    """A run that gave a unit. In a pool, it counts only for the rounds that are as deep."""

    unit = models.ForeignKey(Unit, models.CASCADE, related_name="unit_runs")
    run = models.ForeignKey(Run, models.CASCADE, related_name="+")
    rank = models.PositiveIntegerField(default=0, validators=[MaxValueValidator(DEEPEST)])

    class Meta:
        db_table = "assessments_unit_runs"
        unique_together = [("unit", "run")]

    def __str__(self) -> str:
        return f"{self.run}: {self.unit}"


class PooledText(models.Model):
    """The text of a pooled document. A task's rounds share it."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="pooled_texts")
    part = models.TextField(blank=True)
    key = models.CharField(max_length=64)  # of the document's id
    title = models.TextField(blank=True)
    text = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["task", "part", "key"], name="one_pooled_text")
        ]

    def __str__(self) -> str:
        return self.title or self.text[:40]
