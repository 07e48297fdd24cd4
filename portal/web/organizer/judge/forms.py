"""Forms for a round's settings and imports."""

from contextlib import suppress
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from portal.accounts.models import User
from portal.assessments.models import Round, State
from portal.assessments.round_forms import default_form
from portal.assessments.units import documents_of, judgeable_runs
from portal.campaigns.models import Campaign, Role
from portal.forms import EncodingField
from portal.runs.models import Run
from portal.web.forms import EditForm
from tasks.judging.base import Form
from tasks.judging.form_editing import guidelines_for, named_forms
from tasks.judging.pools import grade_values
from tasks.problems import Refused


def candidates(campaign: Campaign, *roles: Role) -> QuerySet[User]:
    members = User.objects.filter(memberships__campaign=campaign, memberships__role__in=roles)
    return members.filter(is_active=True).distinct().order_by("username")


class RoundForm(EditForm, forms.ModelForm[Round]):
    """A round's settings. Those that decide units and assessors are only for a draft."""

    DRAFT_ONLY = (
        *("chosen_runs", "sample", "seed", "pairs_per_item"),
        *("people", "by_participants", "in_context"),
    )

    chosen_runs = forms.ModelMultipleChoiceField(
        Run.objects.none(), label=_("Runs"), widget=forms.CheckboxSelectMultiple
    )
    people = forms.ModelMultipleChoiceField(
        User.objects.none(),
        label=_("Assessors"),
        help_text=_(
            "The campaign's assessors and organizers. A round for an import needs none. "
            "Invite people without an account under Personal links."
        ),
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )

    standard = forms.ChoiceField(label=_("Form"), required=False)

    class Meta:
        model = Round
        fields = [
            "title",
            "standard",
            "chosen_runs",
            "depth",
            "takes_late_runs",
            "sample",
            "seed",
            "pairs_per_item",
            "people",
            "by_participants",
            "copies",
            "hides_gold",
            "in_context",
            "in_results",
            "deadline",
            "guidelines",
        ]
        widgets = {"deadline": forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M")}
        help_texts = {
            "depth": _(
                "How many documents of each run and topic are judged. You can raise it later, "
                "and then only the new documents are handed out."
            ),
            "sample": _("Leave it empty to judge all items."),
            "seed": _("The same seed gives the same sample and the same assignment."),
            "pairs_per_item": _(
                "For a pairwise form. An item gets fewer where runs gave the same output."
            ),
            "by_participants": _(
                "Every member of a team with a run in the round. Such a round opens only once "
                "the task has closed for every team."
            ),
            "in_context": _(
                "An assessor goes through a run's document in order. Runs with the same output "
                "are then judged apart."
            ),
            "in_results": _("Turn this off for a pilot."),
            "guidelines": _("In Markdown. Assessors can open the guidelines while they grade."),
        }

    def __init__(self, data: Any, instance: Round) -> None:
        super().__init__(data, instance=instance)
        task, fields = instance.task, dict[str, Any](self.fields)
        fields["chosen_runs"].queryset = judgeable_runs(task)
        fields["people"].queryset = candidates(task.campaign, Role.ASSESSOR, Role.ORGANIZER)
        fields["deadline"].help_text = gettext(
            "In the time zone {zone}. Grades are accepted until you close the round."
        ).format(zone=task.campaign.timezone)
        fields["depth"].required, fields["depth"].widget.attrs["min"] = True, 1
        fields["pairs_per_item"].required = False
        may_compare = instance.form.is_pairwise if instance.pk else not instance.makes_gold
        has_documents = False
        with suppress(Refused):  # an upgraded type may refuse the stored gold
            has_documents = bool(documents_of(task))
        if instance.pk:
            self.initial["chosen_runs"] = list(instance.runs.values_list("pk", flat=True))
            accounts = instance.assessors.at_work().filter(user__isnull=False)
            self.initial["people"] = [assessor.user_id for assessor in accounts]
        else:
            self.initial["chosen_runs"] = list(judgeable_runs(task).values_list("pk", flat=True))
            self.initial["people"] = list(task.campaign.people(Role.ASSESSOR))
            if instance.makes_gold:  # two assessors who differ would leave a tie to adjudicate
                self.initial["copies"] = 1
            self.initial["in_context"] = has_documents
            usual = ", ".join(gettext(question.label) for question in default_form(task).questions)
            if instance.depth:  # its forms differ only in their grades
                usual += f" ({', '.join(grade_values(default_form(task)))})"
            named = (
                (name, title) for name, (title, _form) in named_forms(instance.judging).items()
            )
            fields["standard"].choices = [("", usual), *named]
        unused = {
            *(self.DRAFT_ONLY if instance.state != State.DRAFT else ()),
            *(("in_results", "hides_gold") if instance.makes_gold else ()),
            *(() if may_compare else ("pairs_per_item",)),
            *(() if instance.depth else ("depth",)),
            *(() if has_documents or instance.in_context else ("in_context",)),
            *(("standard",) if instance.pk or instance.judging.has_fixed_form else ()),
        }
        for name in unused:
            del self.fields[name]

    def clean_pairs_per_item(self) -> int:
        return int(self.cleaned_data["pairs_per_item"] or self.instance.pairs_per_item)

    def clean(self) -> None:
        super().clean()
        if self.shown and "chosen_runs" in self.shown.values.keys() - self.fields.keys():
            message = gettext(
                "The round is no longer a draft, so its runs, sample and assessors cannot change "
                "here. Nothing is saved yet. Save again to keep the other settings."
            )
            raise forms.ValidationError(message)

    @property
    def settings(self) -> dict[str, Any]:
        """The values of the round's own fields."""
        own = (name for name in self.fields if name not in ("chosen_runs", "people", "standard"))
        return {name: self.cleaned_data[name] for name in own}

    def form_and_guidelines(self) -> tuple[Form, str]:
        """Return a new round's form, with its own guidelines unless the organizer wrote any."""
        usual, judging = default_form(self.instance.task), self.instance.judging
        name, typed = self.cleaned_data.get("standard"), self.cleaned_data["guidelines"]
        form = named_forms(judging)[name].form if name else usual
        is_unedited = typed.split() == guidelines_for(usual, judging).split()
        return form, guidelines_for(form, judging) if is_unedited else typed


class ImportForm(forms.Form):
    file = forms.FileField(label=_("File"))  # of any name, since qrels have no usual extension
    encoding = EncodingField()
