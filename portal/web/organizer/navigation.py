"""The organizers' two menus, of a campaign and of a task, grouped by the stages of a campaign."""

from typing import NamedTuple

from django.db.models import TextChoices
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import pgettext_lazy

from portal.campaigns.models import Campaign, Task
from portal.statistics.agreement import has_annotated_gold
from portal.statistics.correlation import may_have_human_scores
from portal.statistics.reusability import has_pooled_qrels


class Stage(TextChoices):
    SET_UP = "set-up", pgettext_lazy("stage", "Set up")
    RUN = "run", pgettext_lazy("stage", "Run")
    JUDGE = "judge", pgettext_lazy("stage", "Judge")
    PUBLISH = "publish", pgettext_lazy("stage", "Publish")


class Link(NamedTuple):
    label: str
    url: str
    has_subpages: bool = True  # False if the addresses below its own belong to other links

    def covers(self, path: str) -> bool:
        return path.startswith(self.url) if self.has_subpages else path == self.url


Menu = list[tuple[Stage | None, list[Link]]]


def campaign_menu(campaign: Campaign) -> Menu:
    def link(label: str, route: str, has_subpages: bool = True) -> Link:
        return Link(label, reverse(route, args=[campaign.slug]), has_subpages)

    set_up = [
        link(_("Phases and tasks"), "setup-tasks"),
        link(_("Task from a gold file"), "quickstart"),
        link(_("Campaign settings"), "setup-settings", has_subpages=False),
        link(_("Registration and agreement"), "setup-registration"),
        link(_("Run questions"), "setup-questions"),
        link(_("Pages"), "setup-pages"),
        link(_("Milestones"), "setup-milestones"),
        link(_("Data"), "setup-resources"),
        link(_("Organizers and assessors"), "setup-people"),
    ]
    run = [
        link(_("Teams"), "organize-teams"),
        link(_("Runs"), "organize-runs"),
        link(_("Announcements"), "announcements"),
        link(_("View as a team"), "preview"),
    ]
    whole_campaign = [
        link(_("Export and import"), "setup-campaign-file"),
        link(_("Delete the campaign"), "setup-delete"),
    ]
    return [
        (None, [link(_("Dashboard"), "organize", has_subpages=False)]),
        (Stage.SET_UP, set_up),
        (Stage.RUN, run),
        (Stage.JUDGE, [link(_("Judging"), "judging")]),
        (Stage.PUBLISH, [link(_("Releases"), "organize-releases"), link(_("Paper"), "paper")]),
        (None, whole_campaign),
    ]


def task_menu(task: Task) -> Menu:
    """Return the task's menu. The stage Judge has only the pages that apply to this task."""

    def link(label: str, route: str) -> Link:
        return Link(label, task.url(route))

    set_up = [link(_("Settings"), "task-settings"), link(_("Gold and files"), "task-files")]
    run = [link(_("Re-scoring"), "rescoring"), link(_("External scores"), "external-scores")]
    judge = []
    if task.task_type().judging():
        judge.append(link(_("Judging"), "rounds"))
    if has_annotated_gold(task) or task.rounds.exists():
        judge.append(link(_("Agreement"), "agreement"))
    if may_have_human_scores(task):
        judge.append(link(_("Correlation"), "correlation"))
    if has_pooled_qrels(task):
        judge.append(link(_("Reusability"), "reusability"))
    publish = [link(_("Columns"), "columns"), link(_("Publish results"), "publication")]
    groups = zip(Stage, (set_up, run, judge, publish), strict=True)
    return [(stage, links) for stage, links in groups if links]
