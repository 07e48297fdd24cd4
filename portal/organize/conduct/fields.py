"""Form fields that several of these pages use."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from portal.campaigns.models import Campaign, Task
from portal.edit_forms import MomentField
from portal.teams.models import Team

MARK_LABELS = {"label": _("Label"), "ranked": _("Ranked"), "footnote": _("Footnote")}
MARK_HELP = {
    "label": _("A word or two after the name in result tables, such as “baseline”."),
    "ranked": _("Without a rank, scores are still shown, below the ranked runs."),
    "footnote": _("Printed under result tables, for everyone to read."),
}


class TaskField(forms.ModelChoiceField[Task]):
    def __init__(self, campaign: Campaign, **more: Any) -> None:
        more.setdefault("empty_label", _("Choose a task"))
        super().__init__(Task.objects.of(campaign), label=_("Task"), **more)

    def label_from_instance(self, obj: Task) -> str:
        return f"{obj.phase.title} · {obj.title}"


class TeamField(forms.ModelChoiceField[Team]):
    def __init__(self, campaign: Campaign, **more: Any) -> None:
        more.setdefault("empty_label", _("Choose a team"))
        super().__init__(campaign.teams.all(), label=_("Team"), **more)


def moment_field(campaign: Campaign, label: str, **more: Any) -> MomentField:
    """Its label names the campaign's zone, in which it is read."""
    label = _("{label} (time zone: {zone})").format(label=label, zone=campaign.timezone)
    return MomentField(label=label, **more)
