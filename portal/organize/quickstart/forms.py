from collections.abc import Sequence
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from portal.campaigns.models import Feedback, Phase, Task
from portal.forms import EncodingField, FilesField
from portal.organize.editing import RecordForm
from tasks.options import Option
from tasks.reading.files import File
from tasks.reading.text import with_encoding

LONGEST_OPTION = 50_000  # a list of labels may be long


class OptionsForm(forms.Form):
    """It only carries the values. The task type judges them, together with the gold."""

    prefix = "option"

    def __init__(self, declared: Sequence[Option], *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for option in declared:
            field: forms.Field = forms.CharField(required=False, max_length=LONGEST_OPTION)
            if isinstance(option.default, bool):
                field = forms.BooleanField(required=False)
            elif option.choices and not option.pattern:
                field = forms.ChoiceField(choices=[(choice, choice) for choice in option.choices])
            field.label, field.help_text = option.name, gettext(option.help)
            field.initial = option.default
            self.fields[option.name] = field


class OwnSheetForm(forms.Form):
    """The organizer's answer sheet, for a type whose made sheet would tell too much."""

    prefix = "sheet"
    upload = FilesField(label=_("Answer sheet files"), required=False)
    encoding = EncodingField()

    def sent_files(self) -> list[File]:
        return with_encoding(self.cleaned_data["upload"], self.cleaned_data["encoding"])


class OpeningForm(RecordForm[Task]):
    phase = forms.ModelChoiceField(Phase.objects.none(), label=_("Phase"), empty_label=None)
    # A subset is chosen later, among the task's items.
    feedback = forms.ChoiceField(
        label=_("Feedback"), choices=[(f.value, f.label) for f in (Feedback.EMBARGO, Feedback.LIVE)]
    )

    class Meta(RecordForm.Meta):
        model = Task
        fields = ["title", "slug", "phase", "closes", "feedback", "sheet_audience"]
        help_texts = {
            "slug": _("For the address."),
            "closes": _("Empty: the task stays open."),
            "sheet_audience": _("They get the sample run too."),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.instance.opens = timezone.now()  # so that a closing time in the past is refused
        phases = self.campaign.phases.all()
        if phases and isinstance(field := self.fields["phase"], forms.ModelChoiceField):
            field.queryset = phases
        else:
            del self.fields["phase"]

    def clean(self) -> None:
        if phase := self.cleaned_data.get("phase"):
            self.refuse_repeat("slug", phase.tasks.all())
