"""The forms that have a name: DA, ESA, MQM and pairwise comparison."""

from typing import NamedTuple

from tasks.i18n import gettext_noop
from tasks.judging.errors import ErrorsQuestion, Weight
from tasks.judging.forms import Form
from tasks.judging.preferences import USUAL_NAME, PreferenceQuestion
from tasks.judging.sliders import Anchor, NumberQuestion

# The severities that these forms name, for translators.
gettext_noop("minor")
gettext_noop("major")
gettext_noop("neutral")


class StandardForm(NamedTuple):
    title: str
    form: Form
    guidelines: str  # Markdown in English


_SCORE = NumberQuestion(
    "score",
    gettext_noop("Score"),
    gettext_noop("How well does it convey the meaning of the source?"),
    anchors=(
        Anchor(0, gettext_noop("Nonsense")),
        Anchor(33, gettext_noop("Some meaning")),
        Anchor(66, gettext_noop("Most meaning")),
        Anchor(100, gettext_noop("Perfect")),
    ),
)
_ERRORS = ErrorsQuestion("errors", gettext_noop("Errors"))
_PREFERENCE = PreferenceQuestion(
    USUAL_NAME, gettext_noop("Preference"), gettext_noop("Which output is better?")
)

# The categories and weights of Freitag et al. (2021), "Experts, Errors, and Context".
_CATEGORIES = {
    "Accuracy": ("Mistranslation", "Omission", "Addition", "Untranslated text"),
    "Fluency": (
        *("Grammar", "Punctuation", "Spelling", "Register", "Inconsistency"),
        "Character encoding",
    ),
    "Terminology": ("Inappropriate for context", "Inconsistent use of terminology"),
    "Style": ("Awkward",),
    "Locale convention": tuple(
        f"{what} format" for what in ("Address", "Currency", "Date", "Name", "Telephone", "Time")
    ),
}
_MQM = ErrorsQuestion(
    "errors",
    gettext_noop("Errors"),
    severities=(*_ERRORS.severities, Weight("neutral", "", 0)),
    categories=(
        *(f"{top}/{name}" for top, names in _CATEGORIES.items() for name in names),
        *("Non-translation", "Source error", "Other"),
    ),
    weights=(Weight("minor", "Fluency/Punctuation", 0.1), Weight("", "Non-translation", 25)),
    measure="mqm",
)

STANDARD_FORMS = {
    "da": StandardForm(
        gettext_noop("Direct assessment (DA): a score from 0 to 100"),
        Form((_SCORE,)),
        gettext_noop(
            "Read the source and the candidate. Then move the slider to say how well the "
            "candidate conveys the meaning of the source, from 0 (not at all) to 100 (perfectly)."
        ),
    ),
    "esa": StandardForm(
        gettext_noop("Error span annotation (ESA): errors, and then a score"),
        Form((_ERRORS, _SCORE)),
        gettext_noop(
            "Mark each error in the candidate, and then give it a score from 0 to 100.\n\n"
            "- **Major**: it changes the meaning, or makes the text hard to understand.\n"
            "- **Minor**: the meaning is clear, but the grammar, style or wording is at fault.\n"
            "- If the candidate leaves something out, choose **Missing**."
        ),
    ),
    "mqm": StandardForm(
        gettext_noop("MQM: errors with a severity and a category"),
        Form((_MQM,)),
        gettext_noop(
            "Mark each error as closely as you can, and give it a severity and a category.\n\n"
            "- **Major**: it changes the meaning, or makes the text hard to understand.\n"
            "- **Minor**: the meaning is clear, but the grammar, style or wording is at fault.\n"
            "- **Neutral**: you would write it differently, but it is not wrong.\n"
            "- Mark an omission in the source.\n"
            "- If the candidate is too garbled to find single errors, mark all of it once as "
            "Non-translation."
        ),
    ),
    "pairwise": StandardForm(
        gettext_noop("Pairwise: the better of two outputs"),
        Form((_PREFERENCE,)),
        gettext_noop(
            "Read both outputs, and choose the better one. If they are equally good or equally "
            "bad, choose **Tie**. Their order is random."
        ),
    ),
}
