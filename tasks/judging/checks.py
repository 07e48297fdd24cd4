"""The rules of hidden checks: which answers to a question pass. A rule is stored as one text."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from tasks.i18n import gettext as _
from tasks.i18n import gettext_noop
from tasks.judging.errors import ErrorsQuestion
from tasks.judging.forms import NO_SUCH_QUESTION, Form
from tasks.judging.grades import Question
from tasks.judging.questions import DECIMAL, TO, BaseQuestion, Grades, Texts, compact
from tasks.judging.sliders import NumberQuestion
from tasks.judging.spans import Error, errors_in, read_errors, write_errors
from tasks.problems import Fault, Place, Refused, quoted

NO_RULE = Fault("no-rule", gettext_noop("Say which answers pass, for at least one question."))
BAD_RANGE = Fault(
    "bad-range",
    gettext_noop("{value} is not a range. Write the lower end first, as in {example}."),
)

ANY_ERROR = "any"
SLACK = 20  # the characters by which a mark may reach beyond an error, on each side
_RANGE = re.compile(rf"({DECIMAL}){TO}({DECIMAL})|\[({DECIMAL}),({DECIMAL})\]")


class Rule(ABC):
    """`str` gives its canonical text."""

    @abstractmethod
    def passes(self, answer: str) -> bool: ...

    @abstractmethod
    def in_words(self) -> str: ...

    @property
    def marked(self) -> str:
        """The errors that must be marked, as an answer. It is empty if the rule names no span."""
        return ""


@dataclass(frozen=True)
class OneOf(Rule):
    question: BaseQuestion
    answers: Sequence[str]

    @classmethod
    def read(cls, question: BaseQuestion, typed: str, place: Place) -> Self:
        """Read `B, C`, a JSON list, or a range of grades that are numbers."""
        listed = re.findall(r'[^\s,、，\[\]"]+', typed)
        ends = _RANGE.fullmatch(compact(typed))
        if isinstance(question, Question) and ends and ends[1]:  # `[1, 3]` is a list here
            low, high = map(int, _ends(question, typed, place, "1..2"))
            listed = [c for c in question.codes if not c.isalpha() and low <= int(c) <= high]
        if not listed:
            raise Refused(NO_RULE(place))
        return cls(question, list(dict.fromkeys(question.read(each, place) for each in listed)))

    def __str__(self) -> str:
        return ", ".join(self.answers)

    def passes(self, answer: str) -> bool:
        return answer in self.answers

    def in_words(self) -> str:
        return " / ".join(map(self.question.in_words, self.answers))


@dataclass(frozen=True)
class Between(Rule):
    """Both ends pass."""

    low: str
    high: str

    def __str__(self) -> str:
        return f"{self.low}..{self.high}"

    def passes(self, answer: str) -> bool:
        return float(self.low) <= float(answer) <= float(self.high)

    def in_words(self) -> str:
        return _("From {low} to {high}").format(low=self.low, high=self.high)


class AnyError(Rule):
    def __str__(self) -> str:
        return ANY_ERROR

    def passes(self, answer: str) -> bool:
        return bool(errors_in(answer))

    def in_words(self) -> str:
        return _("At least one error, anywhere")


@dataclass(frozen=True)
class TheseErrors(Rule):
    """Each must be marked, with any severity and category. If there is none, none may be marked."""

    question: ErrorsQuestion
    answer: str

    @classmethod
    def read(cls, question: ErrorsQuestion, typed: str, place: Place) -> Self:
        usual = max(question.severities, key=lambda each: each.value).severity
        errors = (e._replace(severity=e.severity or usual) for e in read_errors(typed, place))
        return cls(question, question.read(write_errors(errors), place))

    def __str__(self) -> str:
        return self.answer

    @property
    def marked(self) -> str:
        return self.answer

    def passes(self, answer: str) -> bool:
        wanted, marks = errors_in(self.answer), errors_in(answer)
        if not wanted:
            return not marks
        return all(any(_finds(mark, error) for mark in marks) for error in wanted)

    def in_words(self) -> str:
        return self.question.in_words(self.answer)


def rule_of(question: BaseQuestion, typed: str) -> Rule:
    """Return the rule that the text gives for this question, or refuse it."""
    place = Place(field=question.name)
    match question:
        case NumberQuestion():
            return Between(*_ends(question, typed, place, "..".join(question.bounds[:2])))
        case ErrorsQuestion() if typed.strip().lower() == ANY_ERROR:
            return AnyError()
        case ErrorsQuestion():
            return TheseErrors.read(question, typed, place)
    return OneOf.read(question, typed, place)


def read_rules(form: Form, typed: Mapping[str, str]) -> dict[str, Rule]:
    """Return the rules by question. Any answer passes a question that has none."""
    if not typed:
        raise Refused(NO_RULE())
    if unknown := [name for name in typed if name not in form.names]:
        raise Refused(NO_SUCH_QUESTION(Place(field=unknown[0])))
    return {q.name: rule_of(q, typed[q.name]) for q in form.questions if q.name in typed}


def stored_rules(form: Form, typed: Mapping[str, str], texts: Texts) -> dict[str, str]:
    """Return the rules' canonical texts. Refuse any that does not fit the form or the texts."""
    rules = read_rules(form, typed)
    form.check({name: rule.marked for name, rule in rules.items()}, texts)
    return {name: str(rule) for name, rule in rules.items()}


def failed_questions(rules: Mapping[str, Rule], grades: Grades) -> list[str]:
    return [name for name in rules if name in grades and not rules[name].passes(grades[name])]


def _ends(question: BaseQuestion, typed: str, place: Place, example: str) -> tuple[str, str]:
    if found := _RANGE.fullmatch(compact(typed)):
        low, high = (question.read(end, place) for end in found.groups() if end)
        if float(low) <= float(high):
            return low, high
    raise Refused(BAD_RANGE(place, value=quoted(typed), example=example))


def _finds(mark: Error, error: Error) -> bool:
    """Return whether the mark is roughly where the error is. Marking all of a long text is not."""
    if mark.text != error.text:
        return False
    overlaps = mark.start < max(error.end, error.start + 1) and (
        error.start < max(mark.end, mark.start + 1)
    )
    return overlaps and error.start - SLACK <= mark.start and mark.end <= error.end + SLACK
