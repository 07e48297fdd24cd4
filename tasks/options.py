"""The options that a task type declares, and the parsing of their values."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import isfinite
from re import fullmatch
from typing import Any

from tasks.i18n import gettext_noop
from tasks.problems import Fault, Findings, Place, nearest, quoted
from tasks.reading.records import fold
from tasks.reading.values import is_blank, whole_number

UNKNOWN_OPTION = Fault(
    "unknown-option", gettext_noop("This task type has no such option. Did you mean {nearest}?")
)
BAD_OPTION = Fault("bad-option", gettext_noop("{value} is not allowed here. Use {allowed}."))
SAME_IN_ALL_PARTS = Fault(
    "same-in-all-parts",
    gettext_noop("The option {option} cannot differ by part. Set it for the whole task."),
)
UNKNOWN_PART = Fault(
    "unknown-part",
    gettext_noop(
        "The gold has no part {part}. Its parts are {parts}. Correct or remove the option."
    ),
)
NO_PARTS = Fault(
    "unknown-part",
    gettext_noop("The gold has no parts. Set {option} for the whole task, and remove this option."),
)

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Option:
    """One setting of a task type. Its values have the type of its default."""

    name: str
    default: str | bool | int | float
    help: str
    choices: tuple[str, ...] = ()
    pattern: tuple[str, str] | None = None  # further choices: a regex, and how to show it
    bounds: tuple[float, float] | None = None
    # Set this for an option that is newer than some stored tasks, and whose default does what they
    # did. Signatures and sheets then name it only if it has another value, so nothing is outdated.
    is_added: bool = False
    by_part: bool = False  # whether `PART.NAME` may give one part a value of its own

    def parse(self, value: object) -> str | bool | int | float:
        """Parse a value from a form, a command line or TOML. Raise ValueError if it is invalid."""
        text = str(value).strip()
        if isinstance(self.default, bool):
            if text.lower() not in _TRUTH:
                raise ValueError(text)
            return _TRUTH[text.lower()]
        if isinstance(self.default, str):
            return self._choose(text)
        whole = whole_number(text)
        number = type(self.default)(text if whole is None else whole)
        if not isfinite(number) or (self.bounds and not self.bounds[0] <= number <= self.bounds[1]):
            raise ValueError(text)
        return number

    @property
    def allowed(self) -> str:
        if isinstance(self.default, bool):
            return "true, false"
        if self.bounds:
            return "{:g} … {:g}".format(*self.bounds)
        return ", ".join([*self.choices, *(self.pattern or ())[1:]]) or f"{self.default!r}, …"

    def _choose(self, text: str) -> str:
        for choice in self.choices:
            if choice.lower() == text.lower():
                return choice
        if fullmatch(self.pattern[0], text) if self.pattern else not self.choices:
            return text
        raise ValueError(text)


PARTIAL = Option(
    "partial",
    "refuse",
    gettext_noop("Whether a run with items missing is refused, or scored and left unranked."),
    choices=("refuse", "allow"),
)


def resolve_options(declared: Iterable[Option], given: Mapping[str, object]) -> dict[str, Any]:
    """Return every declared option's given or default value, and each given `PART.NAME`.

    Refuse unknown and invalid ones. A blank value removes a part's own value.
    """
    options = {option.name: option for option in declared}
    values = {name: option.default for name, option in options.items()}
    findings = Findings()
    spellings = {fold(name): name for name in options}
    for written, value in _flattened(given):
        # A plug-in's option may have a dot in its own name.
        part, _, name = ("", "", written) if written in options else written.rpartition(".")
        part, name = part.strip(), spellings.get(fold(name), name)
        key = f"{part}.{name}" if part else name
        place = Place(field=key)
        if (option := options.get(name)) is None:
            findings.refuse(UNKNOWN_OPTION(place, nearest=nearest(name, options)))
        elif part and not option.by_part:
            findings.refuse(SAME_IN_ALL_PARTS(place, option=name))
        elif part and is_blank(value):
            values.pop(key, None)
        else:
            try:
                values[key] = option.parse(value)
            except (ValueError, OverflowError):
                findings.refuse(BAD_OPTION(place, value=quoted(value), allowed=option.allowed))
    findings.raise_if_refused()
    return values


def stated_options(declared: Iterable[Option], values: Mapping[str, Any]) -> dict[str, Any]:
    """Return the values that a signature or a sheet names: all but added options' defaults."""
    silent = {o.name for o in declared if o.is_added and values.get(o.name) == o.default}
    return {name: value for name, value in values.items() if name not in silent}


def options_by_part(values: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Return the options that are set as `PART.NAME`, by part and name."""
    found: dict[str, dict[str, Any]] = {}
    for key in sorted(values):
        part, _, name = key.rpartition(".")
        if part and name in values:
            found.setdefault(part, {})[name] = values[key]
    return found


def require_known_parts(values: Mapping[str, Any], parts: Sequence[str]) -> None:
    """Refuse an option for a part that the gold does not have."""
    fault, findings = UNKNOWN_PART if parts else NO_PARTS, Findings()
    for part, own in options_by_part(values).items():
        for name in own if part not in parts else ():
            place = Place(field=f"{part}.{name}")
            findings.refuse(fault(place, part=quoted(part), parts=", ".join(parts), option=name))
    findings.raise_if_refused()


def _flattened(given: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    """Yield each key and value. TOML reads an unquoted `PART.NAME` as a table in a table."""
    for key, value in given.items():
        if isinstance(value, Mapping) and value:
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
