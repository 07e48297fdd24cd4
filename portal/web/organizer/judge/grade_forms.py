"""Forms in which an organizer answers a round's questions: adjudications and practice units."""

from contextlib import suppress
from typing import Any, Self

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from portal.assessments.models import Round
from portal.assessments.review import UnitReview
from portal.assessments.units import judgeable_runs
from portal.runs.models import Run
from tasks.judging.files import LONGEST_COMMENT
from tasks.judging.questions import BaseQuestion, Grades
from tasks.problems import Refused

GRADE = "grade_"  # the prefix of a question's field, so that its name clashes with no other


class AnswerInput(forms.Widget):
    """An organizer's input for one question. Each kind has a template."""

    def __init__(self, question: BaseQuestion) -> None:
        super().__init__()
        self.question = question
        self.template_name = f"organizer/judge/answers/{question.kind}.html"

    def get_context(self, name: str, value: Any, attrs: Any) -> dict[str, Any]:
        return {**super().get_context(name, value, attrs), "question": self.question}


class AnswerField(forms.Field):
    def __init__(self, question: BaseQuestion) -> None:
        super().__init__(
            label=gettext(question.label), widget=AnswerInput(question), required=False
        )
        self.question = question

    def to_python(self, value: Any) -> str:
        try:
            return self.question.read(value) if value else ""
        except Refused as refusal:
            raise forms.ValidationError(str(refusal), refusal.problems[0].code) from refusal

    def prepare_value(self, value: Any) -> str:
        """Show only a valid answer again, since a script reads it."""
        with suppress(forms.ValidationError):
            return self.to_python(value)
        return ""


class GradesForm(forms.Form):
    """One field for each question of a round."""

    def __init__(self, round: Round, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.questions = round.form.questions
        self.fields |= {GRADE + question.name: AnswerField(question) for question in self.questions}

    @property
    def answers(self) -> list[forms.BoundField]:
        return [self[GRADE + question.name] for question in self.questions]

    @property
    def grades(self) -> Grades:
        given = {q.name: self.cleaned_data[GRADE + q.name] for q in self.questions}
        return {name: answer for name, answer in given.items() if answer}


class AdjudicationForm(GradesForm):
    comment = forms.CharField(max_length=LONGEST_COMMENT, required=False)

    @classmethod
    def of(cls, round: Round, found: UnitReview) -> Self:
        grades = found.adjudication.grades if found.adjudication else {}
        return cls(round, initial={GRADE + name: grades[name] for name in grades}, auto_id=False)


class PracticeForm(GradesForm):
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
    explanation = forms.CharField(
        label=_("Explanation"),
        help_text=_("Shown with your grades, once the assessor has given theirs."),
        widget=forms.Textarea({"rows": 3}),
        max_length=LONGEST_COMMENT,
        required=False,
    )

    def __init__(self, round: Round, *args: Any, **kwargs: Any) -> None:
        super().__init__(round, *args, **kwargs)
        fields = dict[str, Any](self.fields)
        fields["run"].queryset = fields["other_run"].queryset = judgeable_runs(round.task)
        if round.form.is_pairwise:
            fields["text"].label = gettext("Output 1")
        else:
            del self.fields["other_text"], self.fields["other_run"]
        for question in self.questions:
            field = fields[GRADE + question.name]
            field.required = not question.has_spans
            if question.has_spans and not self.is_bound:
                field.help_text = gettext("You mark them in the next step.")
        if round.depth:
            fields["text"].label, fields["text"].widget = gettext("Document id"), forms.TextInput()
        elif round.makes_gold:  # there a response has details beside its text
            del self.fields["text"]
            fields["run"].required, fields["run"].label = True, gettext("Run")

    @property
    def response_fields(self) -> list[forms.BoundField]:
        names = "item", "text", "run", "other_text", "other_run"
        return [self[name] for name in names if name in self.fields]

    def clean(self) -> None:
        data = self.cleaned_data
        sides = [side for side in ("", "other_") if f"{side}run" in data and not self.errors]
        if any(bool(data.get(f"{side}text")) == bool(data[f"{side}run"]) for side in sides):
            raise forms.ValidationError(gettext("Either write a response or choose a run."))
