"""Forms: the questions that are asked about each unit."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

from tasks.i18n import gettext_noop
from tasks.judging.errors import ErrorsQuestion
from tasks.judging.grades import Question
from tasks.judging.preferences import PreferenceQuestion
from tasks.judging.questions import SOURCE, BaseQuestion, Grades, Texts
from tasks.judging.sliders import NumberQuestion
from tasks.judging.spans import errors_in
from tasks.problems import NOWHERE, Fault, Place, Refused

NO_SUCH_QUESTION = Fault("unknown-question", gettext_noop("The form has no such question."))

_KINDS: list[type[BaseQuestion]] = [Question, NumberQuestion, ErrorsQuestion, PreferenceQuestion]
KINDS = {each.kind: each for each in _KINDS}

# Begins an answer that the assessor has not confirmed yet. It is kept for them, and never counts.
DRAFT = "draft:"


@dataclass(frozen=True)
class Form:
    questions: tuple[BaseQuestion, ...]

    @property
    def names(self) -> list[str]:
        return [question.name for question in self.questions]

    @property
    def kinds(self) -> list[str]:
        return list(dict.fromkeys(question.kind for question in self.questions))

    @property
    def has_spans(self) -> bool:
        return any(question.has_spans for question in self.questions)

    @property
    def is_pairwise(self) -> bool:
        return any(question.is_pairwise for question in self.questions)

    def read(self, answers: Grades) -> dict[str, str]:
        """Return the answers and drafts in their canonical form, or refuse them."""
        questions, found = {question.name: question for question in self.questions}, {}
        for name, typed in answers.items():
            if name not in questions:
                raise Refused(NO_SUCH_QUESTION(Place(field=name)))
            answer = questions[name].read(typed.removeprefix(DRAFT), Place(field=name))
            found[name] = DRAFT + answer if typed.startswith(DRAFT) else answer
        return found

    def check(self, answers: Grades, texts: Texts, place: Place = NOWHERE) -> None:
        """Refuse canonical answers that do not fit the unit's texts."""
        for question in self.questions:
            if question.has_spans and (answer := answers.get(question.name)):
                question.check(answer.removeprefix(DRAFT), texts, place.at(question.name))

    def marks_source(self, answers: Grades) -> bool:
        """Return whether one of these canonical answers has a span in the source."""
        marked = (answers[q.name] for q in self.questions if q.has_spans and q.name in answers)
        errors = (error for answer in marked for error in errors_in(answer.removeprefix(DRAFT)))
        return any(error.text == SOURCE for error in errors)

    def allows(self, answers: Grades) -> bool:
        try:
            return self.read(answers) == answers
        except Refused:
            return False

    def is_complete(self, answers: Grades) -> bool:
        return all(not answers.get(name, DRAFT).startswith(DRAFT) for name in self.names)

    def in_words(self, grades: Grades) -> str:
        return " ".join(q.in_words(grades[q.name]) for q in self.questions if q.name in grades)

    @classmethod
    def joint(cls, forms: Iterable[Self]) -> Self:
        """Return a form with the questions of all these forms, each in its latest wording."""
        return cls(tuple({q.name: q for form in forms for q in form.questions}.values()))

    def stored(self) -> dict[str, Any]:
        def fields(question: Any) -> dict[str, Any]:
            kind = {} if question.kind == Question.kind else {"kind": question.kind}
            return kind | asdict(question)

        return {"questions": list(map(fields, self.questions))}

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
        def question(kind: str = Question.kind, **fields: Any) -> BaseQuestion:
            return KINDS[kind].from_stored(fields)

        return cls(tuple(question(**fields) for fields in stored["questions"]))


def split_drafts(answers: Grades) -> tuple[dict[str, str], dict[str, str]]:
    """Return the confirmed answers, and the drafts."""
    drafts = {name: text for name, text in answers.items() if text.startswith(DRAFT)}
    return {name: text for name, text in answers.items() if name not in drafts}, drafts
