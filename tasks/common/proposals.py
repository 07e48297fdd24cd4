"""Setting up a task from a gold file: a type's proposal, how sure it is, and its preview."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, Protocol, runtime_checkable

from tasks.common.catalog import Catalog
from tasks.common.rows import Row
from tasks.common.survey import REMARK, ColumnSurvey, Roles, are_texts
from tasks.i18n import gettext as _
from tasks.i18n import gettext_noop
from tasks.reading.files import File
from tasks.reading.paths import steps_of
from tasks.reading.records import fold, storable
from tasks.tables.model import Cell, Column, Note, Table
from tasks.tables.model import Row as TableRow

# A common scale of confidence. Below `CERTAIN`, the organizer is asked.
POSSIBLE, LIKELY, CERTAIN = 0.3, 0.6, 0.9
# Names that mark a field as the answer, whatever other fields there are.
ANSWER_NAMES = ("label", "labels", "gold_label", "gold_labels", "gold")

ORDER_IS_KEPT = gettext_noop(
    "The items have no id, so the answer sheet keeps the gold's order. "
    "Make sure that this order reveals no answer."
)
ORDER_REVEALS = gettext_noop(
    "The gold is sorted by its answers. Its items have no id, so the answer sheet keeps this "
    "order, and would give the answers away. Shuffle the rows, and drop the gold again."
)

PREVIEWED_ITEMS = 6
_LONGEST_CELL = 80
_SHORT_INPUT = re.compile(
    "target|aspect|topic|entity|term|word|head|tail|option|choice|image|audio"
)
_SOURCE = re.compile("source|src|input|prompt")
_DOUBT = 0.9  # what is left of a confidence; a factor keeps the types in their order
_FEWEST_SORTED = 5  # rows for each answer, below which an order may be chance


@dataclass(frozen=True)
class Proposal:
    options: Mapping[str, Any]  # fields, labels, parts, tokenizer: whatever the type declares
    confidence: float  # from 0 to 1; the most confident type is offered first
    roles: Roles | None = None  # if the gold has fields
    unused: Sequence[str] = ()  # the fields that have no role
    # These are translated when they are shown.
    summary: str = ""  # what systems do, where `roles` cannot say it
    warning: str = ""

    def in_doubt(self) -> "Proposal":
        return replace(self, confidence=_DOUBT * self.confidence)


@runtime_checkable
class Proposing(Protocol):
    """A task type that can be set up from a gold file alone."""

    @classmethod
    def propose(cls, files: Sequence[File]) -> Proposal | None:
        """Guess the options, or return `None` if the files do not fit. Never raise `Refused`."""

    def preview(self, gold: Any) -> Table:
        """Return a table that shows how the gold was read, for the organizer to confirm."""

    def make_sample(self, sheet: Any) -> list[File]:
        """Return a run that passes the check. It uses only the sheet, so it reveals no answer."""


@runtime_checkable
class Deriving(Protocol):
    """A task type that can be set up once the organizer has said what each field is for."""

    @classmethod
    def propose_for(cls, found: ColumnSurvey, roles: Roles) -> Proposal | None:
        """Return the options for these roles, or `None` if the type cannot score such answers."""


Derive = Callable[[ColumnSurvey, Roles], Proposal | None]


def proposal_for(
    found: ColumnSurvey, roles: Roles, options: Mapping[str, Any], confidence: float
) -> Proposal:
    """Return a proposal with the row options for these roles, and the type's own options."""
    named = (*roles.ids, *roles.inputs, *roles.answers, roles.part)
    used = {step for name in named for step in (fold(name), *steps_of(name)[:1])}
    unused = [name for name in found.fields if fold(name) not in used and name not in found.paths]
    warning = "" if roles.ids else ORDER_REVEALS if _is_sorted(found, roles) else ORDER_IS_KEPT
    return Proposal({**found.options_for(roles), **options}, confidence, roles, unused, "", warning)


def guess(
    found: ColumnSurvey, answers: Sequence[str], derive: Derive, is_named: bool = False
) -> Proposal | None:
    """Return the proposal for a guess at the answers, with less confidence if there is a doubt.

    `is_named` says that their names mark these fields as the answers.
    """
    roles = found.roles(answers)
    if not answers or (proposal := derive(found, roles)) is None:
        return None
    others = [name for name in proposal.unused if not found.is_constant(name)]
    # Beside a named answer and an input, fields of a few words are taken for metadata.
    if is_named and roles.inputs:
        others = [name for name in others if _may_be_input(name, found.values(name))]
    has_rivals = any(not REMARK.search(fold(name)) for name in others)
    if not is_named and len(roles.inputs) > 1:  # a text beside a source may be its reference
        has_rivals |= any(_SOURCE.match(fold(name)) for name in roles.inputs)
    is_clear = found.structure.is_clear and found.has_clear_ids
    is_sure = is_clear and not has_rivals and not _part_reveals(found, roles)
    return proposal if is_sure else proposal.in_doubt()


def _may_be_input(name: str, values: Sequence[Any]) -> bool:
    has_more = are_texts(values) or any(isinstance(value, dict | list) for value in values)
    return has_more or bool(_SHORT_INPUT.match(fold(name)))


def _part_reveals(found: ColumnSurvey, roles: Roles) -> bool:
    """Return whether the part, which participants see, tells the answer."""
    parts = found.values_by_part(roles.answers[0], roles.part) if roles.part else []
    return bool(parts) and all(len(set(map(repr, values))) == 1 for values in parts)


def _is_sorted(found: ColumnSurvey, roles: Roles) -> bool:
    """Return whether equal answers stand together in some part."""
    for values in found.values_by_part(roles.answers[0], roles.part):
        stretches = [answer for answer, _rows in groupby(map(repr, values))]
        if 1 < len(set(stretches)) == len(stretches) <= len(values) / _FEWEST_SORTED:
            return True
    return False


def preview_table(
    catalog: Catalog,
    inputs: Mapping[str, Row],
    answers: Mapping[str, Row],
    notes: Iterable[str] = (),
) -> Table:
    """Return a table of the items in `answers`: what participants get, and what stays hidden."""
    shown = list(dict.fromkeys(name for item in answers for name in inputs.get(item, ())))
    hidden = list(dict.fromkeys(name for row in answers.values() for name in row))
    given, kept = (_("Participants get"),), (_("Kept hidden"),)
    columns = [
        Column("item", _("Item"), given, numeric=False),
        *(Column(f"input.{name}", name, given, numeric=False) for name in shown),
        *(Column(f"answer.{name}", name, kept, numeric=False) for name in hidden),
    ]
    rows = [
        [item, *(inputs[item].get(name) for name in shown), *(row.get(name) for name in hidden)]
        for item, row in answers.items()
    ]
    facts = [_("Items: {count}.").format(count=f"{len(catalog.items):,}")]
    if catalog.part_names:
        sizes = ", ".join(f"{part} ({len(ids):,})" for part, ids in catalog.parts.items())
        facts.append(_("Parts: {parts}.").format(parts=sizes))
    cells = [TableRow([Cell(shortened(value)) for value in row]) for row in rows]
    return Table(_("Preview"), columns, cells, [Note(text) for text in (*facts, *notes)])


def previewed_items(catalog: Catalog) -> list[str]:
    """Return the first items, from as many parts as fit in a preview."""
    each = max(1, PREVIEWED_ITEMS // len(catalog.parts))
    items = [item for ids in catalog.parts.values() for item in list(ids.values())[:each]]
    return items[:PREVIEWED_ITEMS]


def shortened(value: object) -> str:
    """Return a value of the gold as a text that is short enough to show."""
    text = "" if value is None else storable(str(value))
    return text if len(text) <= _LONGEST_CELL else text[: _LONGEST_CELL - 1] + "…"
