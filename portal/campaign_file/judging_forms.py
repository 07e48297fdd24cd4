"""A form in a campaign file: by the name of a standard one, or question by question."""

from dataclasses import replace
from typing import Any

from django.utils.translation import gettext_noop

from portal.campaign_file.schema import FormQuestionSection, FormSection
from tasks.judging.base import AnyJudging, Form
from tasks.judging.errors import ErrorsQuestion
from tasks.judging.form_editing import named_forms, require_usable
from tasks.judging.forms import KINDS
from tasks.judging.questions import BaseQuestion
from tasks.problems import Fault, Place, Refused, quoted

UNKNOWN_NAME = Fault("bad-value", gettext_noop("{value} is not known. Use one of {allowed}."))
TWO_FORMS = Fault("two-forms", gettext_noop("Give either form or questions, and not both."))
FIXED_FORM = Fault(
    "fixed-form",
    gettext_noop("This task's judgments become its gold, so its form cannot change. Remove this."),
)
NO_ERRORS_QUESTION = Fault(
    "unused-key", gettext_noop('This key needs a form with errors, such as form = "mqm".')
)
OTHER_KIND = Fault(
    "unused-key",
    gettext_noop("A question of the kind {kind} has no such key. Change kind, or remove the key."),
)

COMMON_KEYS = ("name", "label", "help", "kind")


def read_form(spec: FormSection, judging: AnyJudging) -> Form | None:
    """Return the section's form, if it gives one. A problem names its key as the field."""
    changes = spec.model_dump(include=spec.model_fields_set & set(ErrorsQuestion.defaults))
    if spec.form and spec.questions:
        raise Refused(TWO_FORMS(Place(field="questions")))
    if not (spec.form or spec.questions or changes):
        return None
    if judging.has_fixed_form:
        raise Refused(FIXED_FORM())
    if spec.form:
        questions = list(_known(named_forms(judging), spec.form, "form").form.questions)
    else:
        questions = [_question(each, n) for n, each in enumerate(spec.questions, start=1)]
    if changes and not any(isinstance(question, ErrorsQuestion) for question in questions):
        raise Refused(NO_ERRORS_QUESTION(Place(field=min(changes))))
    form = Form(tuple(_changed(question, changes) for question in questions))
    require_usable(form)
    judging.check_form(form)
    return form


def form_keys(form: Form, judging: AnyJudging) -> dict[str, Any]:
    """Return the keys that `read_form` makes this form of."""
    if name := next((n for n, each in named_forms(judging).items() if each.form == form), None):
        return {"form": name}
    return {"questions": list(map(_question_keys, form.questions))}


def _known(named: dict[str, Any], name: str, key: str) -> Any:
    if name.lower() not in named:
        raise Refused(UNKNOWN_NAME(Place(field=key), value=quoted(name), allowed=", ".join(named)))
    return named[name.lower()]


def _question(spec: FormQuestionSection, number: int) -> BaseQuestion:
    settings = spec.given(*COMMON_KEYS)
    try:
        kind: type[BaseQuestion] = _known(KINDS, spec.kind, "kind")
        if unused := settings.keys() - kind.defaults.keys():
            raise Refused(OTHER_KIND(Place(field=min(unused)), kind=kind.kind))
        label = spec.label or spec.name.replace("_", " ").capitalize()
        return kind.from_settings(spec.name, label, spec.help, {**kind.defaults, **settings})
    except Refused as refusal:
        (problem,) = refusal.problems
        place = Place(field=f"questions[{number}].{problem.place.field}")
        raise Refused(replace(problem, place=place)) from refusal


def _changed(question: BaseQuestion, changes: dict[str, str]) -> BaseQuestion:
    """Give a question on errors other severities or categories. The weights that still fit stay."""
    if not (changes and isinstance(question, ErrorsQuestion)):
        return question
    texts = question.name, question.label, question.help
    changed = question.from_settings(*texts, {**question.settings(), "weights": "", **changes})
    return changed if "weights" in changes else changed.with_fitting(question.weights)


def _question_keys(question: BaseQuestion) -> dict[str, Any]:
    settings = {key: text.splitlines() for key, text in question.settings().items()}
    listed = {key: lines[0] if len(lines) == 1 else lines for key, lines in settings.items()}
    return {key: getattr(question, key) for key in COMMON_KEYS} | listed
