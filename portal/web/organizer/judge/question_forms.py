"""Editing a round's questions. Each kind of question reads its own settings from text fields."""

from typing import Any

from django import forms
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from portal.web.forms import EditFormSet
from portal.web.refusals import catch_refusal
from tasks.judging.base import Form, Question
from tasks.judging.form_editing import MOST_QUESTIONS, require_usable
from tasks.judging.forms import KINDS
from tasks.judging.questions import NAME, BaseQuestion
from tasks.problems import Refused


class SettingField(forms.CharField):
    def __init__(self, label: Any, help_text: Any, rows: int = 4) -> None:
        widget = forms.Textarea({"rows": rows}) if rows > 1 else forms.TextInput()
        super().__init__(
            label=label, help_text=help_text, widget=widget, required=False, max_length=25_000
        )

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


class QuestionForm(forms.Form):
    label = forms.CharField(label=_("Question"), max_length=60)
    name = forms.RegexField(
        rf"\A{NAME}\Z",
        label=_("Name in files and measures"),
        max_length=30,
        error_messages={"invalid": _("Use small letters, digits and _, and start with a letter.")},
    )
    help = forms.CharField(label=_("Hint"), max_length=300, required=False)
    kind = forms.ChoiceField(label=_("Answered with"), initial=Question.kind, required=False)

    grades = SettingField(
        pgettext_lazy("of a question", "Grades"),
        _(
            "One per line, with its key, value and meaning, as in “A = 2: Good”. The grade "
            "“X = 0 | 2” is reported once with each value. For a scale, write its ends: “1..5”."
        ),
    )
    scale = SettingField(
        _("Scale"),
        _("Its ends, as in “0..100” or “0..1 step 0.01”. Further lines are labels: “0: Wrong”."),
        rows=5,
    )
    severities = SettingField(_("Severities"), _("One per line, with its penalty."), rows=3)
    categories = SettingField(
        _("Categories"), _("One per line, or none. A slash follows a top-level category."), rows=8
    )
    weights = SettingField(
        _("Other penalties"),
        _("For a category, as in “Non-translation = 25” or “minor Fluency/Punctuation = 0.1”."),
        rows=2,
    )
    measure = SettingField(
        _("Name of the measure"), _("Leave it empty to use the question's name."), rows=1
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        fields = dict[str, Any](self.fields)
        fields["kind"].choices = [(name, gettext(kind.title)) for name, kind in KINDS.items()]
        for kind in KINDS.values():
            for key, default in kind.defaults.items():
                fields[key].initial = default

    @property
    def settings_by_kind(self) -> dict[str, list[forms.BoundField]]:
        return {name: [self[key] for key in kind.defaults] for name, kind in KINDS.items()}

    def clean(self) -> None:
        row = self.cleaned_data
        if not self.errors:
            kind = KINDS[row["kind"] or Question.kind]
            with catch_refusal(self):
                row["question"] = kind.from_settings(row["name"], row["label"], row["help"], row)


class BaseQuestionFormSet(EditFormSet):
    def __init__(self, current: Form, data: Any = None) -> None:
        self._originals: dict[str, str] = {}
        shown = (question.reworded(self._translated) for question in current.questions)
        super().__init__(data, initial=list(map(_fields, shown)))

    def _translated(self, text: str) -> str:
        self._originals[shown := text and gettext(text)] = text
        return shown

    def edited(self) -> Form:
        """Return the edited form. An unchanged text is stored in English, to stay translatable."""
        rows = (form.cleaned_data for form in self.forms)
        questions = (row["question"] for row in rows if row and not row["DELETE"])
        return Form(tuple(q.reworded(lambda t: self._originals.get(t, t)) for q in questions))

    def clean(self) -> None:
        super().clean()
        if not any(self.errors):
            try:
                require_usable(self.edited())
            except Refused as refusal:
                raise forms.ValidationError(str(refusal)) from refusal


def _fields(question: BaseQuestion) -> dict[str, str]:
    common = {key: getattr(question, key) for key in ("name", "label", "help", "kind")}
    return common | question.settings()


QuestionFormSet: Any = forms.formset_factory(
    QuestionForm, BaseQuestionFormSet, can_delete=True, max_num=MOST_QUESTIONS, validate_max=True
)
