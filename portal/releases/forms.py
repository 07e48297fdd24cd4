from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from portal.campaigns.models import Campaign, Task


class PublishForm(forms.Form):
    name = forms.CharField(
        label=_("Name"), max_length=100, help_text=_("Such as “Official results” or “Version 1.1”.")
    )
    note = forms.CharField(
        label=_("Note"),
        max_length=5000,
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text=_("Everyone can read it. For a correction, say what was wrong. In Markdown."),
    )
    tasks = forms.TypedMultipleChoiceField(
        label=_("Tasks"),
        coerce=int,
        widget=forms.CheckboxSelectMultiple,
        error_messages={
            "required": _("Choose at least one task whose results are released."),
            "invalid_choice": _("One of these tasks cannot be published any more. Choose again."),
        },
    )

    def __init__(self, campaign: Campaign, ready: list[Task], data: Any = None) -> None:
        super().__init__(data, initial={"tasks": [task.pk for task in ready]})
        self.campaign = campaign
        self.fields["tasks"].choices = [(task.pk, task.full_title) for task in ready]  # type: ignore[attr-defined]

    def clean_name(self) -> str:
        name = " ".join(self.cleaned_data["name"].split())
        if self.campaign.releases.filter(name=name).exists():
            raise forms.ValidationError(_("A release of this name is published already."))
        return name


class ArchiveForm(forms.Form):
    release = forms.ChoiceField(label=_("Results"), required=False)
    with_gold = forms.BooleanField(
        label=_("With the gold"),
        required=False,
        help_text=_("Also the answer sheets, trivial baselines and the judgments that made gold."),
    )
    with_documents = forms.BooleanField(
        label=_("With the documents"),
        required=False,
        help_text=_(
            "Also the answer sheets, and their text in runs. "
            "Check that their licence lets you pass them on."
        ),
    )

    def __init__(self, campaign: Campaign, data: Any = None) -> None:
        names = list(campaign.releases.values_list("name", flat=True))
        super().__init__(data, initial={"release": names[0] if names else ""})
        choices = [*((name, name) for name in names), ("", _("The current results"))]
        self.fields["release"].choices = choices  # type: ignore[attr-defined]
