"""Forms in which an organizer answers a round's questions, as for an adjudication."""

from contextlib import suppress
from typing import Any, Self

from django import forms
from django.utils.translation import gettext

from portal.assessments.models import Round
from portal.assessments.review import UnitReview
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
