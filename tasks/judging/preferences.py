"""Questions that ask which of two outputs is better."""

import unicodedata
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from tasks.i18n import gettext as _
from tasks.i18n import gettext_noop
from tasks.judging.grades import BAD_GRADE
from tasks.judging.questions import PREFIX, BaseQuestion, Grades, Reading, Scale
from tasks.problems import NOWHERE, Place, Refused, quoted

FIRST, SECOND, TIE = "first", "second", "tie"
POINTS = {FIRST: 1.0, SECOND: 0.0, TIE: 0.5}  # of the first output
USUAL_NAME = "preference"  # the measures of this question do not repeat its name
USUAL_PAIRS, MOST_PAIRS = 5, 10_000  # per item

_WORDS = {
    FIRST: gettext_noop("Output 1"),
    TIE: gettext_noop("Tie"),
    SECOND: gettext_noop("Output 2"),
}
_TURNED = {FIRST: SECOND, SECOND: FIRST, TIE: TIE}


@dataclass(frozen=True)
class PreferenceQuestion(BaseQuestion):
    """Its answer refers to the outputs in their stored order, whichever order was on the screen."""

    kind = "preference"
    title = gettext_noop("The better of two outputs")
    defaults = {}
    is_pairwise = True

    name: str
    label: str
    help: str = ""

    @classmethod
    def from_settings(cls, name: str, label: str, help: str, settings: Mapping[str, str]) -> Self:
        return cls(name, label, help)

    def settings(self) -> dict[str, str]:
        return {}

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
        return cls(**stored)

    def reworded(self, change: Callable[[str], str]) -> Self:
        return replace(self, label=change(self.label), help=change(self.help))

    @property
    def meaning(self) -> object:
        return None

    @property
    def choices(self) -> dict[str, str]:
        return {answer: _(words) for answer, words in _WORDS.items()}

    def read(self, typed: str, place: Place = NOWHERE) -> str:
        if (answer := unicodedata.normalize("NFKC", typed).strip().lower()) in POINTS:
            return answer
        raise Refused(BAD_GRADE(place, value=quoted(typed), allowed=", ".join(POINTS)))

    def in_words(self, answer: str) -> str:
        return self.choices.get(answer, answer)

    def readings(self) -> list[Reading]:
        group = "" if self.name == USUAL_NAME else _(self.label)
        prefix = f"{PREFIX}{self.name}_" if group else PREFIX

        def reading(name: str, label: str) -> Reading:
            full = f"{group}: {label}" if group else label
            return Reading(prefix + name, full, self.name, POINTS.get, (group, label))

        strength = reading("strength", _("Strength"))._replace(is_strength=True)
        return [reading("win_rate", _("Win rate")), strength]

    def scales(self) -> list[Scale]:
        return [Scale(_(self.label), "nominal", POINTS.get)]

    def gap(self, answers: Collection[str]) -> float | None:
        points = [POINTS[answer] for answer in answers]
        return max(points) - min(points)


def turned(preferences: Grades) -> dict[str, str]:
    """Return the same preferences for the two outputs in the other order."""
    return {name: _TURNED[answer] for name, answer in preferences.items()}
