"""Forms for units with known answers: practice units and hidden checks."""

from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from portal.assessments.known_units import Responses
from portal.assessments.models import Round
from portal.assessments.units import judgeable_runs
from portal.runs.models import Run
from portal.web.organizer.judge.grade_forms import GRADE, AnswerField, GradesForm
from tasks.judging.checks import ANY_ERROR
from tasks.judging.files import LONGEST_COMMENT
from tasks.judging.grades import Question
from tasks.judging.preferences import PreferenceQuestion
from tasks.judging.questions import BaseQuestion

PASSES = "passes_"  # the prefix of a rule's field
MARKED = "marked"  # the rule is the errors that the organizer marks
MOST_BOXES = 12  # more grades than this are typed as a range


class ResponseForm(forms.Form):
    """An item and its response, or the two responses of a pair."""

    item = forms.CharField(label=_("Item"), help_text=_("Its id in the answer sheet."))
    text = forms.CharField(
        label=_("Response"), widget=forms.Textarea({"rows": 3}), max_length=10_000, required=False
    )
    run = forms.ModelChoiceField(
        Run.objects.none(),
        label=_("Or copy the response of a run"),
        required=False,
        empty_label="–",
    )
    other_text = forms.CharField(
        label=_("Output 2"), widget=forms.Textarea({"rows": 3}), max_length=10_000, required=False
    )
    other_run = forms.ModelChoiceField(
        Run.objects.none(), label=run.label, required=False, empty_label="–"
    )

    def fit_to(self, round: Round) -> None:
        fields = dict[str, Any](self.fields)
        fields["run"].queryset = fields["other_run"].queryset = judgeable_runs(round.task)
        if round.form.is_pairwise:
            fields["text"].label = gettext("Output 1")
        else:
            del self.fields["other_text"], self.fields["other_run"]
        if round.depth:
            fields["text"].label, fields["text"].widget = gettext("Document id"), forms.TextInput()
        elif round.makes_gold:  # there a response has details beside its text
            del self.fields["text"]
            fields["run"].required, fields["run"].label = True, gettext("Run")

    @property
    def response_fields(self) -> list[forms.BoundField]:
        names = "item", "text", "run", "other_text", "other_run"
        return [self[name] for name in names if name in self.fields]

    @property
    def responses(self) -> Responses:
        """The responses, with the line ends that a run's would have."""
        data = self.cleaned_data
        return [data[f"{s}run"] or data[f"{s}text"].replace("\r\n", "\n") for s in self._sides()]

    def clean(self) -> None:
        data, sides = self.cleaned_data, [] if self.errors else self._sides()
        if any(bool(data.get(f"{side}text")) == bool(data[f"{side}run"]) for side in sides):
            raise forms.ValidationError(gettext("Either write a response or choose a run."))

    def _sides(self) -> list[str]:
        return [side for side in ("", "other_") if f"{side}run" in self.fields]


class PracticeForm(GradesForm, ResponseForm):
    explanation = forms.CharField(
        label=_("Explanation"),
        help_text=_("Shown with your grades, once the assessor has given theirs."),
        widget=forms.Textarea({"rows": 3}),
        max_length=LONGEST_COMMENT,
        required=False,
    )

    def __init__(self, round: Round, data: Any) -> None:
        super().__init__(round, data)
        self.fit_to(round)
        for question in self.questions:
            field = self.fields[GRADE + question.name]
            field.required = not question.has_spans
            if question.has_spans and not self.is_bound:
                field.help_text = gettext("You mark them in the next step.")


class CheckForm(ResponseForm):
    def __init__(self, round: Round, data: Any) -> None:
        super().__init__(data)
        self.fit_to(round)
        self.questions = round.form.questions
        for question in self.questions:
            self.fields[PASSES + question.name] = _rule_field(question)
            if self.data.get(PASSES + question.name) == MARKED and question.has_spans:
                self.fields[GRADE + question.name] = AnswerField(question)

    @property
    def answers(self) -> list[forms.BoundField]:
        names = (prefix + q.name for q in self.questions for prefix in (PASSES, GRADE))
        return [self[name] for name in names if name in self.fields]

    @property
    def has_marking(self) -> bool:
        return any(name.startswith(GRADE) for name in self.fields)

    @property
    def rules(self) -> dict[str, str]:
        """The rules by question. One is empty while its errors are still to be marked."""
        data, rules = self.cleaned_data, {}
        for name in (q.name for q in self.questions if data[PASSES + q.name]):
            given = data.get(GRADE + name, data[PASSES + name])
            rules[name] = given if isinstance(given, str) else ", ".join(given)
        return rules


def _rule_field(question: BaseQuestion) -> forms.Field:
    label = gettext(question.label)
    if question.has_spans:
        ways = [
            ("", gettext("Any answer passes")),
            (MARKED, gettext("The errors that I mark in the next step")),
            (ANY_ERROR, gettext("At least one error, anywhere")),
            ("[]", gettext("No errors")),
        ]
        hint = gettext("A mark passes if it is in about the same place, whatever its severity.")
        return forms.ChoiceField(label=label, choices=ways, help_text=hint, required=False)
    if isinstance(question, PreferenceQuestion):
        boxes = list(question.choices.items())
    elif isinstance(question, Question) and not (
        question.is_scale and len(question.grades) > MOST_BOXES
    ):
        boxes = [(g.code, f"{g.code} {g.label and gettext(g.label)}") for g in question.grades]
    else:
        hint = gettext("A range, such as 0..30. Both ends pass.")
        return forms.CharField(label=label, help_text=hint, max_length=100, required=False)
    return forms.MultipleChoiceField(
        label=label, choices=boxes, widget=forms.CheckboxSelectMultiple, required=False
    )
