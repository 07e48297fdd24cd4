"""Questions whose answer is a list of marked errors. Their weights add up to a penalty."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple, Self

from tasks.i18n import gettext as _
from tasks.i18n import gettext_noop
from tasks.item_view import Marked, Piece
from tasks.judging.questions import (
    DECIMAL,
    NAME,
    OUTPUT,
    PREFIX,
    SOURCE,
    BaseQuestion,
    Reading,
    Scale,
    Texts,
    compact,
    lines_of,
    number_text,
)
from tasks.judging.spans import (
    MOST_ERRORS,
    Error,
    errors_in,
    marked_pieces,
    read_errors,
    write_errors,
)
from tasks.problems import NOWHERE, Fault, Place, Refused, quoted

BAD_SEVERITY = Fault(
    "bad-severity", gettext_noop("{value} is not a severity here. Use one of {allowed}.")
)
BAD_CATEGORY = Fault(
    "bad-category",
    gettext_noop("{value} is not a category here. Use one of {allowed}, or add it to the form."),
)
OUTSIDE_TEXT = Fault(
    "span-outside-text",
    gettext_noop(
        "The span from {start} to {end} lies outside the {text}, which has {length} characters. "
        "Count Unicode code points from 0, and check the run and the item."
    ),
)
BAD_WEIGHT = Fault(
    "bad-weight", gettext_noop("“{line}” is not a weight. Write a name and a number: major = 5")
)
BAD_LIST = Fault(
    "bad-names",
    gettext_noop("List from {fewest} to {most} different names, of up to {length} characters."),
)
BAD_MEASURE = Fault(
    "bad-name", gettext_noop("Use small letters, digits and _, and start with a letter.")
)

OTHER = "Other"  # the category in which an error without one is counted
MOST_SEVERITIES, MOST_CATEGORIES, LONGEST_NAME = 9, 200, 100  # each severity has a digit key


class Weight(NamedTuple):
    """The penalty for errors of a severity, of a category and those under it, or of both."""

    severity: str
    category: str
    value: float


@dataclass(frozen=True)
class ErrorsQuestion(BaseQuestion):
    kind = "errors"
    title = gettext_noop("Marked errors")
    defaults = {
        "severities": "minor = 1\nmajor = 5",
        "categories": "",
        "weights": "",
        "measure": "",
    }
    has_spans = True
    most = MOST_ERRORS

    name: str
    label: str
    help: str = ""
    severities: tuple[Weight, ...] = (Weight("minor", "", 1), Weight("major", "", 5))
    categories: tuple[str, ...] = ()  # a slash separates a top-level one from the rest
    weights: tuple[Weight, ...] = ()  # the categories that do not weigh as their severity does
    measure: str = ""  # the penalty's name, if it is not the question's

    @classmethod
    def from_settings(cls, name: str, label: str, help: str, settings: Mapping[str, str]) -> Self:
        severities = [Weight(n, "", value) for n, value in _weighted(settings, "severities")]
        categories = ["/".join(_steps(line)) for line in lines_of(settings["categories"])]
        _require_names([each.severity for each in severities], 1, MOST_SEVERITIES, "severities")
        _require_names(categories, 0, MOST_CATEGORIES, "categories")
        if (measure := settings["measure"].strip()) and not re.fullmatch(NAME, measure):
            raise Refused(BAD_MEASURE(Place(field="measure")))
        plain = cls(name, label, help, tuple(severities), tuple(categories))
        weights = tuple(plain._weight_for(*pair) for pair in _weighted(settings, "weights"))
        return replace(plain, weights=weights, measure=measure)

    def settings(self) -> dict[str, str]:
        def lines(weights: Collection[Weight]) -> str:
            return "\n".join(f"{f'{s} {c}'.strip()} = {number_text(v)}" for s, c, v in weights)

        return {
            "severities": lines(self.severities),
            "categories": "\n".join(self.categories),
            "weights": lines(self.weights),
            "measure": self.measure,
        }

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
        lists = {key: tuple(Weight(*w) for w in stored[key]) for key in ("severities", "weights")}
        return cls(**{**stored, **lists, "categories": tuple(stored["categories"])})

    def reworded(self, change: Callable[[str], str]) -> Self:
        return replace(self, label=change(self.label), help=change(self.help))

    @property
    def meaning(self) -> object:
        return {*self.severities, *self.weights}, set(self._top_levels), self.measure

    @property
    def severity_roles(self) -> dict[str, str]:
        """Each severity's colour: `major` for the heaviest, and `minor` for the others."""
        most = max(each.value for each in self.severities)
        return {s.severity: "major" if s.value == most else "minor" for s in self.severities}

    def with_fitting(self, weights: Collection[Weight]) -> Self:
        """Return the question with those of the weights whose severity and category it has."""
        severities = {"", *self.severity_roles}
        kept = (w for w in weights if w.severity in severities and _key(w.category) in self._known)
        return replace(self, weights=tuple(kept))

    def read(self, typed: str, place: Place = NOWHERE) -> str:
        return write_errors(
            error._replace(
                severity=self._severity(error.severity, place),
                category=self._category(error.category, place),
            )
            for error in read_errors(typed, place)
        )

    def check(self, answer: str, texts: Texts, place: Place = NOWHERE) -> None:
        for text, start, end, *_labels in errors_in(answer):
            if end > (length := len(texts.get(text, ""))):
                raise Refused(OUTSIDE_TEXT(place, start=start, end=end, text=text, length=length))

    def in_words(self, answer: str) -> str:
        def words(error: Error) -> str:
            return _described(error) + (f" ({error.start}–{error.end})" if error.text else "")

        return "; ".join(map(words, errors_in(answer))) or _("No errors")

    def as_block(self, label: str, answer: str, texts: Texts) -> Marked:
        errors, roles = errors_in(answer), self.severity_roles

        def role(error: Error) -> str:
            return roles.get(error.severity, "")

        def quote(error: Error) -> Piece:
            return Piece(texts.get(error.text, "")[error.start : error.end], True, role(error))

        in_text = {name: [e for e in errors if e.text == name] for name in (SOURCE, OUTPUT)}
        passages = [marked_pieces(texts.get(n, ""), own, role) for n, own in in_text.items() if own]
        notes = [(quote(error), _described(error)) for error in errors]
        return Marked(label, passages, notes or [(Piece(""), _("No errors"))])

    def penalty(self, answer: str, top_level: str = "") -> float:
        """Return the sum of the errors' weights, or only of those in one top-level category."""
        return math.fsum(
            self._weight(error)
            for error in errors_in(answer)
            if not top_level or _key(top_level) == _key(error.category or OTHER)[:1]
        )

    def readings(self) -> list[Reading]:
        name = PREFIX + (self.measure or self.name)
        label = _("{question} (penalty)").format(question=_(self.label))
        reading = partial(Reading, question=self.name, higher_is_better=False)
        return [
            reading(name, label, value=self.penalty, headers=("", label)),
            *(
                reading(
                    f"{name}_{key}",
                    f"{label}: {category}",
                    value=partial(self.penalty, top_level=category),
                    headers=(label, category),
                    role="category",
                )
                for key, category in self._top_levels.items()
            ),
        ]

    def scales(self) -> list[Scale]:
        return [Scale(self.readings()[0].label, "interval", lambda answer: -self.penalty(answer))]

    def gap(self, answers: Collection[str]) -> float | None:
        """Compare the penalties. The weight of the heaviest severity is half of the scale."""
        penalties = list(map(self.penalty, answers))
        apart = max(penalties) - min(penalties)
        return apart / (apart + max(each.value for each in self.severities)) if apart else None

    @cached_property
    def _top_levels(self) -> dict[str, str]:
        """The top-level categories, by their key."""
        found: dict[str, str] = {}
        for category in (*self.categories, OTHER) if self.categories else ():
            found.setdefault(_key(category)[0], _steps(category)[0])
        return found

    @cached_property
    def _known(self) -> dict[tuple[str, ...], str]:
        return {_key(name): name for name in (*self._top_levels.values(), *self.categories)}

    def _severity(self, typed: str, place: Place) -> str:
        names = [each.severity for each in self.severities]
        if found := next((name for name in names if _key(name) == _key(typed)), None):
            return found
        raise Refused(BAD_SEVERITY(place, value=quoted(typed), allowed=", ".join(names)))

    def _category(self, typed: str, place: Place) -> str:
        """Return the form's spelling. Campaigns add subcategories freely, so any is accepted."""
        if not typed or (key := _key(typed)) in self._known:
            return typed and self._known[key]
        allowed = list(self._top_levels.values())
        is_usable = len(typed) <= LONGEST_NAME and typed.isprintable()
        if is_usable and not self.categories:
            return typed
        if is_usable and key[0] in self._top_levels:
            # A misspelling of a category with its own weight would change the score.
            weighted = [_key(each.category) for each in self.weights]
            rests = {"/".join(k[1:]): k for k in weighted if k[0] == key[0] and k != key[: len(k)]}
            if not (meant := get_close_matches("/".join(key[1:]), rests, cutoff=0.8)):
                return "/".join([self._top_levels[key[0]], *_steps(typed)[1:]])
            allowed = [self._known[rests[rest]] for rest in meant]
        raise Refused(BAD_CATEGORY(place, value=quoted(typed), allowed=", ".join(allowed)))

    def _weight_for(self, head: str, value: float) -> Weight:
        """Return the weight of `CATEGORY` or `SEVERITY CATEGORY`."""
        names = [each.severity for each in self.severities]
        severity = next((n for n in names if head.lower().startswith(f"{n.lower()} ")), "")
        if _key(head) in self._known:
            return Weight("", self._known[_key(head)], value)
        if severity and (category := self._known.get(_key(head[len(severity) :]))):
            return Weight(severity, category, value)
        place, allowed = Place(field="weights"), ", ".join(self.categories)
        raise Refused(BAD_CATEGORY(place, value=quoted(head), allowed=allowed))

    def _weight(self, error: Error) -> float:
        """Return the most specific weight that applies."""
        key = _key(error.category)
        fitting = (
            (len(own), bool(severity), value)
            for severity, category, value in (*self.severities, *self.weights)
            if severity in ("", error.severity) and key[: len(own := _key(category))] == own
        )
        return max(fitting)[-1]


def _described(error: Error) -> str:
    where = {"": _("something is missing"), SOURCE: _("in the source")}.get(error.text, "")
    return ", ".join(filter(None, [_(error.severity), error.category, where]))


def _steps(category: str) -> list[str]:
    return [step.strip() for step in category.split("/")]


@lru_cache(maxsize=1024)
def _key(name: str) -> tuple[str, ...]:
    """Return the steps of a name without case and punctuation, as measures are named."""
    steps = _steps(unicodedata.normalize("NFKC", name).casefold()) if name else []
    spaced = ("".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in s) for s in steps)
    return tuple("_".join(step.split()) for step in spaced)


def _weighted(settings: Mapping[str, str], key: str) -> Iterator[tuple[str, float]]:
    for line in lines_of(settings[key]):
        head, _sign, number = line.replace("＝", "=").rpartition("=")
        if not (head and re.fullmatch(DECIMAL, number := compact(number)) and float(number) >= 0):
            raise Refused(BAD_WEIGHT(Place(field=key), line=line))
        yield head.strip(), float(number)


def _require_names(names: Collection[str], fewest: int, most: int, key: str) -> None:
    uses = Counter(map(_key, names))
    is_valid = all(len(n) <= LONGEST_NAME and all(_key(n)) and uses[_key(n)] == 1 for n in names)
    if not (is_valid and fewest <= len(names) <= most):
        raise Refused(BAD_LIST(Place(field=key), fewest=fewest, most=most, length=LONGEST_NAME))
