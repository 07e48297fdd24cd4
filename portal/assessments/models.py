"""Units, rounds, assessors, assignments, judgments and adjudications."""

import secrets
import uuid
from functools import cached_property
from typing import Any

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

from portal.accounts.models import User, hash_secret
from portal.campaigns.models import Task
from portal.campaigns.models.bounds import FITS_INTEGER
from portal.runs.models import Run
from portal.teams.models import Team
from tasks.judging.base import AnyJudging, Form
from tasks.judging.base import Unit as PlainUnit
from tasks.judging.files import LONGEST_COMMENT, LONGEST_NAME
from tasks.judging.pools import DEEPEST, AnyPooling, Pooling
from tasks.judging.preferences import MOST_PAIRS, USUAL_PAIRS
from tasks.problems import Fault

ROUND_CLOSED = Fault("round-closed", gettext_noop("This round is closed. Open it again first."))

# Orders judgments or adjudications: the one for all of a unit's runs first, then those for one run.
SHARED_FIRST = models.F("run").asc(nulls_first=True)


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


class State(models.TextChoices):
    DRAFT = "draft", _("Draft")
    OPEN = "open", _("Under way")
    CLOSED = "closed", _("Closed")


class Round(models.Model):
    """One batch of judging: its runs, units, assessors, form and guidelines."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="rounds")
    title = models.CharField(_("title"), max_length=200)
    state = models.CharField(max_length=20, choices=State, default=State.DRAFT)
    stored_form = models.JSONField()
    guidelines = models.TextField(_("guidelines"), max_length=50_000, blank=True)
    deadline = models.DateTimeField(_("deadline"), null=True, blank=True)

    runs = models.ManyToManyField(Run, related_name="rounds", verbose_name=_("runs"))
    takes_late_runs = models.BooleanField(
        _("runs that come in later join by themselves"), default=False
    )
    sample = models.PositiveIntegerField(
        _("items in the sample"),
        null=True,
        blank=True,
        validators=[MinValueValidator(1), FITS_INTEGER],
    )
    seed = models.PositiveIntegerField(_("seed"), default=1, validators=[FITS_INTEGER])
    items = models.JSONField(default=list, blank=True)  # the sample as drawn; empty for all items
    depth = models.PositiveIntegerField(  # a round has one exactly if it pools ranked documents
        _("pool depth"),
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(DEEPEST)],
    )
    units = models.ManyToManyField(Unit, related_name="rounds")
    pairs_per_item = models.PositiveSmallIntegerField(
        _("pairs per item"),
        default=USUAL_PAIRS,
        validators=[MinValueValidator(1), MaxValueValidator(MOST_PAIRS)],
    )
    # Its other pairs are those that only a spreadsheet names.
    drawn_pairs = models.ManyToManyField(Unit, related_name="+", blank=True)

    copies = models.PositiveSmallIntegerField(
        _("judgments per unit"), default=2, validators=[MinValueValidator(1), MaxValueValidator(50)]
    )
    by_participants = models.BooleanField(_("the participants assess"), default=False)
    hides_gold = models.BooleanField(_("hide the gold from assessors"), default=False)
    in_context = models.BooleanField(_("show each segment in its document"), default=False)
    in_results = models.BooleanField(_("count this round in the results"), default=True)
    from_campaign_file = models.BooleanField(default=False)
    # An earlier version closed it, and made gold that does not say which items were judged.
    gold_lacks_sample = models.BooleanField(default=False)
    created = models.DateTimeField(default=timezone.now)
    # The cache key. It is random, since a counter would repeat after a rollback or a restore.
    revision = models.UUIDField(default=uuid.uuid4, editable=False)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return self.url("round")

    def url(self, route: str, **more: Any) -> str:
        return self.task.url(route, round_id=self.pk, **more)

    @property
    def form(self) -> Form:
        return Form.from_stored(self.stored_form)

    @cached_property
    def judging(self) -> AnyJudging:
        """The type's judging. Its form is only the default for the round's own `form`."""
        found = self.task.task_type().judging()
        assert found is not None, "only a task that is judged has rounds"
        return found

    @property
    def pooling(self) -> AnyPooling:
        assert isinstance(self.judging, Pooling), "only a round with a depth has one"
        return self.judging

    @property
    def makes_gold(self) -> bool:
        return self.judging.outcome == "gold"

    def units_to_assign(self) -> models.QuerySet[Unit]:
        """Return its units. Of pairs, only those that it drew and whose outputs differ."""
        if self.form.is_pairwise:
            return self.drawn_pairs.exclude(first=models.F("second"))
        return self.units.all()

    def judgments(self) -> models.QuerySet["Judgment"]:
        """Return the current, complete judgments of the round's units, without practice."""
        return Judgment.objects.filter(
            assessor__round=self, unit__rounds=self, is_current=True, is_complete=True
        )

    def has_judgments(self) -> bool:
        """Return whether it holds any judgment or adjudication, whether that counts or not."""
        return Judgment.objects.filter(assessor__round=self).exists() or self.adjudications.exists()

    def lock(self) -> None:
        """Lock the round and invalidate its cache. Call this before any change to its records."""
        self.refresh_from_db(fields=["state"], from_queryset=Round.objects.select_for_update())
        self.revision = uuid.uuid4()
        self.save(update_fields=["revision"])

    def log(self, user: User | None, action: str, **details: Any) -> None:
        self.task.campaign.log(user, action, round=self.pk, task=str(self.task), **details)


class Practice(models.Model):
    """A unit that every assessor gets first, with the organizers' answer. It never counts."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="practice")
    unit = models.OneToOneField(Unit, models.CASCADE, related_name="practice")
    grades = models.JSONField()
    explanation = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return str(self.unit)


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


class Judgment(models.Model):
    """An assessor's grades of a unit. The rows that are no longer current are its history.

    A judgment from the screen has no run, and counts for each of the round's runs that gave the
    unit. One from a file counts only for its run, and there replaces the one with no run.
    For a pair, `run` gave the first output, and `other_run` the second.
    """

    assessor = models.ForeignKey(Assessor, models.CASCADE, related_name="judgments")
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

    round = models.ForeignKey(Round, models.CASCADE, related_name="adjudications")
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

    round = models.ForeignKey(Round, models.CASCADE, related_name="earlier_adjudications")
    unit = models.ForeignKey(Unit, models.CASCADE, related_name="+")
    run = models.ForeignKey(Run, models.CASCADE, null=True, blank=True, related_name="+")
    other_run = models.ForeignKey(Run, models.CASCADE, null=True, blank=True, related_name="+")
    grades = models.JSONField()

    def __str__(self) -> str:
        return str(self.unit)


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


class UnitClass(models.Model):
    """A unit's equivalence class. Units of one item with the same number mean the same."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="classes")
    unit = models.ForeignKey(Unit, models.CASCADE, related_name="+")
    number = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["round", "unit"], name="one_unit_class")]

    def __str__(self) -> str:
        return f"{self.unit}: {self.number}"
