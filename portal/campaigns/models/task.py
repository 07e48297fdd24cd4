"""A task, its gold versions, and the bases that its runs are scored on."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from portal.campaigns.models.bounds import FITS_INTEGER, FITS_SMALL_INTEGER
from portal.campaigns.models.campaign import Campaign, Phase
from portal.campaigns.models.content import Audience
from portal.campaigns.models.files import FileSet
from tasks.base import AnyTaskType, Variant, signature_parts
from tasks.judging.model_scores import ModelLabel
from tasks.registry import stored_type
from tasks.scheme import Scheme
from tasks.scorer import variant_types


class Feedback(models.TextChoices):
    LIVE = "live", _("All scores, at once")
    SUBSET = "subset", _("Scores on a subset of the items, until publication")
    EMBARGO = "embargo", _("No scores until publication")


class OfficialRule(models.TextChoices):
    ALL = "all", _("Every run")
    LAST = "last", _("Each team's last run")
    BEST = "best", _("Each team's best run")
    CHOSEN = "chosen", _("The runs that each team chooses, or else its last")


def has_passed(moment: datetime | None, at: datetime | None = None) -> bool:
    return moment is not None and moment <= (at or timezone.now())


class TaskQuerySet(models.QuerySet["Task"]):
    def of(self, campaign: Campaign) -> "TaskQuerySet":
        tasks = self.filter(phase__campaign=campaign)
        return tasks.select_related("phase__campaign", "basis__gold")


class Task(models.Model):
    phase = models.ForeignKey(Phase, models.CASCADE, related_name="tasks")
    slug = models.SlugField(_("short name"))
    title = models.CharField(_("title"), max_length=200)
    description = models.TextField(_("description"), blank=True)
    position = models.PositiveSmallIntegerField(
        _("position"), default=0, validators=[FITS_SMALL_INTEGER]
    )
    type = models.CharField(_("type"), max_length=100)
    options = models.JSONField(default=dict, blank=True)
    script_versions = models.JSONField(default=dict, blank=True)  # by name, where one was changed

    # An empty time means never. The three “release” fields are publication times: they lift the
    # embargo, and have nothing to do with a `Release`.
    opens = models.DateTimeField(_("opens"), null=True, blank=True)
    closes = models.DateTimeField(_("closes"), null=True, blank=True)
    late_runs = models.BooleanField(_("stay open for late runs"), default=False)
    own_scores_release = models.DateTimeField(_("teams get their scores"), null=True, blank=True)
    releases = models.DateTimeField(_("results are published"), null=True, blank=True)
    gold_releases = models.DateTimeField(_("gold is published"), null=True, blank=True)
    sheet_audience = models.CharField(
        _("who gets the answer sheet"),
        max_length=20,
        choices=Audience,
        default=Audience.PARTICIPANTS,
    )
    gold_audience = models.CharField(
        _("who gets the published gold"),
        max_length=20,
        choices=Audience,
        default=Audience.PARTICIPANTS,
    )

    feedback = models.CharField(
        _("feedback"), max_length=20, choices=Feedback, default=Feedback.EMBARGO
    )
    subset = models.JSONField(default=list, blank=True)  # the items behind `subset` feedback
    quota_total = models.PositiveIntegerField(
        _("runs in total"), null=True, blank=True, validators=[FITS_INTEGER]
    )
    quota_daily = models.PositiveIntegerField(
        _("runs per day"), null=True, blank=True, validators=[FITS_INTEGER]
    )
    # The tasks of a phase with the same name here count their runs together.
    quota_shared = models.SlugField(_("shared quota"), blank=True)
    official_rule = models.CharField(
        _("official runs"), max_length=20, choices=OfficialRule, default=OfficialRule.ALL
    )
    official_limit = models.PositiveSmallIntegerField(
        _("runs that a team may choose"),
        default=1,
        validators=[MinValueValidator(1), FITS_SMALL_INTEGER],
    )

    primary = models.CharField(_("primary measure"), max_length=200, blank=True)
    hidden_columns = models.JSONField(default=list, blank=True)  # names of measures
    # {"name", "label", "measures", "normalise"} for each mean over other columns.
    derived_columns = models.JSONField(default=list, blank=True)

    stored_form = models.JSONField(default=dict, blank=True)  # for judging, if not the type's
    average_over = models.TextField(blank=True)  # a tag: human scores are the mean of its means

    sheet = models.ForeignKey(FileSet, models.PROTECT, null=True, blank=True, related_name="+")
    sheet_is_given = models.BooleanField(default=False)  # or else it is made from the gold
    documents = models.ForeignKey(FileSet, models.PROTECT, null=True, blank=True, related_name="+")
    # Runs are scored on `basis`. A re-scoring on `proposed_basis` waits for an organizer's review.
    basis = models.ForeignKey("Basis", models.SET_NULL, null=True, blank=True, related_name="+")
    proposed_basis = models.ForeignKey(
        "Basis", models.SET_NULL, null=True, blank=True, related_name="+"
    )

    objects = TaskQuerySet.as_manager()

    class Meta:
        ordering = ["phase__position", "phase_id", "position", "pk"]
        constraints = [models.UniqueConstraint(fields=["phase", "slug"], name="one_task_slug")]

    def __str__(self) -> str:
        return f"{self.phase.slug}/{self.slug}"

    def get_absolute_url(self) -> str:
        return self.url("task")

    def clean(self) -> None:
        if self.opens and self.closes and self.closes <= self.opens:
            raise ValidationError({"closes": _("A task must close after it opens.")})
        if self.gold_releases and not has_passed(self.closes, self.gold_releases):
            message = _("Gold can be published only once the task has closed.")
            raise ValidationError({"gold_releases": message})

    def lock(self) -> None:
        """Lock the task until the transaction ends, and reload its bases and subset."""
        # With `no_key`, inserting a row that refers to the task does not have to wait.
        locked = Task.objects.select_for_update(of=["self"], no_key=True)
        self.refresh_from_db(fields=["basis", "proposed_basis", "subset"], from_queryset=locked)

    def url(self, route: str, **more: Any) -> str:
        slugs = {"campaign": self.campaign.slug, "phase": self.phase.slug, "task": self.slug}
        return reverse(route, kwargs={**slugs, **more})

    @property
    def campaign(self) -> Campaign:
        return self.phase.campaign

    @property
    def full_title(self) -> str:
        return f"{self.title}, {self.phase.title}"

    @property
    def file_stem(self) -> str:
        """Return how the names of its downloads begin."""
        return f"{self.phase.slug}-{self.slug}"

    @property
    def takes_runs(self) -> bool:
        """Return whether it has a sheet to check runs against, or needs none."""
        return self.sheet_id is not None or not self.task_type().reads_files

    @property
    def has_items(self) -> bool:
        """Return whether a sheet lists its items. A type that reads no files only hands it out."""
        return self.sheet_id is not None and self.task_type().reads_files

    @property
    def has_opened(self) -> bool:
        return has_passed(self.opens)

    @property
    def has_closed(self) -> bool:
        return self.closes is not None and timezone.now() > self.closes

    @property
    def is_released(self) -> bool:
        return has_passed(self.releases)

    @property
    def latest_options(self) -> dict[str, Any]:
        """Return the options of a re-scoring that awaits review, or else the current ones."""
        return dict(self.proposed_basis.options if self.proposed_basis else self.options)

    def task_type(self) -> AnyTaskType:
        return stored_type(self.type)(self.options)

    def scheme(self) -> Scheme:
        return self.basis.scheme() if self.basis else self.task_type().scheme({})


class GoldVersion(models.Model):
    """One version of a task's gold. It never changes: a correction is a new version."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="gold_versions")
    number = models.PositiveIntegerField()
    files = models.ForeignKey(FileSet, models.PROTECT, related_name="+")
    digest = models.CharField(max_length=64)  # of the unpacked files, as in signatures
    note = models.TextField(_("what changed"), blank=True)
    model_grades = models.JSONField(default=list, blank=True)  # see `by_models`
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["task", "number"], name="one_gold_number")]

    def __str__(self) -> str:
        return f"{self.task} v{self.number}"

    @property
    def by_models(self) -> list[tuple[ModelLabel, int]]:
        """The models whose grades it has, each with the number of those."""
        return [(ModelLabel(*label), count) for *label, count in self.model_grades]

    def set_models(self, graders: Iterable[tuple[ModelLabel, int]]) -> None:
        self.model_grades = [[*label, count] for label, count in graders]
        self.save(update_fields=["model_grades"])


class Basis(models.Model):
    """What decides a task's scores: gold, a type, options and scripts' versions. It is fixed."""

    gold = models.ForeignKey(GoldVersion, models.CASCADE, related_name="bases")
    type = models.CharField(max_length=100)
    options = models.JSONField()
    script_versions = models.JSONField(default=dict)
    outline = models.JSONField()
    signature = models.TextField()
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "bases"

    def __str__(self) -> str:
        return self.signature

    def variants(self) -> list[Variant]:
        return list(self.task_type().variants())

    def task_type(self, variant: str | None = None) -> AnyTaskType:
        own = stored_type(self.type)(self.options)
        return own if variant is None else variant_types(own)[variant]

    def scheme(self) -> Scheme:
        return self.task_type().scheme(self.outline)

    @property
    def is_outdated(self) -> bool:
        """Return whether an upgrade has since changed the scorer or its dictionary."""
        return self.task_type().signature(self.gold.digest, self.outline) != self.signature

    @property
    def corrections(self) -> list[str]:
        """Return what the scorer's later versions have corrected."""
        return self.task_type().corrections_since(self.signature)

    def shares_scorer_with(self, signature: str) -> bool:
        """Return whether the signature names the same scorer version, whatever the options."""
        ours, theirs = signature_parts(self.signature), signature_parts(signature)
        compared = ours.keys() & theirs.keys() - self.options.keys()
        return all(ours[name] == theirs[name] for name in compared)
