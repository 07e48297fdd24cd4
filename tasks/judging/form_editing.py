"""The rules for a form that an organizer writes, in the browser or in campaign.toml."""

from typing import NamedTuple

from tasks.i18n import gettext as _
from tasks.i18n import gettext_noop
from tasks.judging.base import AnyJudging
from tasks.judging.files import key_columns, other_columns
from tasks.judging.forms import Form
from tasks.judging.scores import human_measures
from tasks.judging.standard_forms import STANDARD_FORMS
from tasks.problems import Fault, Refused
from tasks.reading.records import fold

NO_QUESTIONS = Fault("no-questions", gettext_noop("A form needs at least one question."))
SAME_NAME = Fault(
    "repeated-name",
    gettext_noop("Give each question a name of its own, and none of these: {names}."),
)
MIXED_KINDS = Fault(
    "mixed-kinds",
    gettext_noop(
        "A preference is about two outputs, and the other questions are about one. "
        "Ask them in two rounds."
    ),
)

MOST_QUESTIONS = 12
DEFAULT = "default"  # the name of a type's own form


class NamedForm(NamedTuple):
    title: str  # translated
    form: Form


def require_usable(form: Form) -> None:
    """Refuse a form whose columns or measures could not be told apart."""
    reserved = [*key_columns(form), *other_columns(form)]
    columns = [*map(fold, [*form.names, *reserved])]
    measures = [measure.name for measure in human_measures(form)]
    if not form.questions:
        raise Refused(NO_QUESTIONS())
    if len({question.is_pairwise for question in form.questions}) > 1:
        raise Refused(MIXED_KINDS())
    if len(set(columns)) < len(columns) or len(set(measures)) < len(measures):
        raise Refused(SAME_NAME(names=", ".join([*reserved, "judgments"])))


def named_forms(judging: AnyJudging) -> dict[str, NamedForm]:
    """Return the forms that an organizer can choose by name."""
    found = {name: NamedForm(_(each.title), each.form) for name, each in STANDARD_FORMS.items()}
    if judging.own_forms:
        found = {
            name: NamedForm(_(title), form) for name, (title, form) in judging.own_forms.items()
        }
    return {**found, DEFAULT: NamedForm(_("The task type's own form"), judging.form)}


def guidelines_for(form: Form, judging: AnyJudging) -> str:
    """Return the translated guidelines of the standard form or the type's that this one follows."""

    def shape(form: Form) -> list[tuple[str, str]]:
        return [(question.name, question.kind) for question in form.questions]

    for standard in STANDARD_FORMS.values():
        if shape(standard.form) == shape(form):
            return _(standard.guidelines)
    return _(judging.guidelines) if set(shape(form)) & set(shape(judging.form)) else ""
