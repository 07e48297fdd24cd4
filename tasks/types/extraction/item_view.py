"""The item view: found, missed and wrong spans in their text, and tuples as a list."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, pairwise

from tasks.common.catalog import input_blocks
from tasks.i18n import gettext as _
from tasks.item_view import Block, Piece, Text
from tasks.reading.records import storable
from tasks.tables.model import Cell, Column, Row, Table
from tasks.types.extraction.measures import OUTCOMES, Outcome, compare
from tasks.types.extraction.sheet import Element, Gold, Passage, Shape

MOST_SHOWN = 500  # of an item's elements with one outcome

Outcomes = Mapping[Outcome, Sequence[Element]]


def explain_elements(item: str, given: Sequence[Element] | None, gold: Gold) -> Iterator[Block]:
    shape, text, inputs = gold.sheet.shape, gold.sheet.texts.get(item), gold.inputs[item]
    compared = compare(gold.elements[item], given or ())
    outcomes = {outcome: elements[:MOST_SHOWN] for outcome, elements in compared.items()}
    elements = [element for found in outcomes.values() for element in found]
    spans = [shape.spans_of(element) for element in elements]
    # A corrected gold may have a shorter text than the sheet that the run was checked against.
    if not text or not shape.offsets or any(end > len(text) for own in spans for _, end in own):
        yield from input_blocks(inputs)
        yield _table(outcomes, shape, None) if elements else Text.plain(_("Gold and run"), "")
        return
    yield from input_blocks(dict(list(inputs.items())[1:]))
    if given is None or outcomes["missed"] or outcomes["wrong"]:
        yield Text(_("Gold"), _pieces(text, outcomes, ("found", "missed"), shape))
        if given is not None:
            yield Text(_("Run"), _pieces(text, outcomes, ("found", "wrong"), shape))
    else:
        yield Text(_("Gold and run"), _pieces(text, outcomes, ("found",), shape))
    if elements and not (shape.is_one_span and all(spans)):
        yield _table(outcomes, shape, text)


def describe(element: Element, shape: Shape, text: Passage | None) -> str:
    """Return an element in a few words, such as `Ada Lovelace (PER)`."""
    if not shape.is_one_span:
        return " | ".join(_values(element, shape, text).values())
    words, *label = _values(element, shape, text).values()
    return f"{words} ({label[0]})" if label else words


def _pieces(
    text: Passage, outcomes: Outcomes, shown: Sequence[Outcome], shape: Shape
) -> list[Piece]:
    """Return the text with the spans highlighted. After each stand its label and its outcome."""
    if isinstance(text, str):
        whole, starts, gap = text, list(range(len(text) + 1)), 0
    else:
        whole, starts, gap = " ".join(text), [0, *accumulate(len(t) + 1 for t in text)], 1
    spans, notes = [], defaultdict(list)
    for outcome in shown:
        for element in outcomes[outcome]:
            note = " · ".join(filter(None, [shape.label_of(element), _(OUTCOMES[outcome])]))
            for first, last in shape.spans_of(element):
                start = min(starts[first], len(whole))
                end = max(start, starts[last] - gap)
                spans.append((start, end, outcome))
                notes[end].append(Piece(f" {note}", True, f"{outcome} span-note"))
    pieces = list(notes[0])
    for start, end in pairwise(sorted({0, len(whole), *(at for s in spans for at in s[:2])})):
        roles = [outcome for first, last, outcome in spans if first <= start < last]
        role = " ".join([*sorted(set(roles)), *["overlap"] * (len(roles) > 1)])
        pieces += [Piece(storable(whole[start:end]), bool(roles), role), *notes[end]]
    return pieces


def _table(outcomes: Outcomes, shape: Shape, text: Passage | None) -> Table:
    listed = [(o, _values(e, shape, text)) for o, elements in outcomes.items() for e in elements]
    columns = [Column(f"key.{name}", name, numeric=False) for name in listed[0][1]]
    rows = [Row([Cell(_(OUTCOMES[o])), *map(Cell, values.values())]) for o, values in listed]
    return Table("", [Column("outcome", _("Outcome"), numeric=False), *columns], rows)


def _values(element: Element, shape: Shape, text: Passage | None) -> dict[str, str]:
    """Return an element's values by their headings. A span is one value, with its words."""
    values, others = {}, dict(enumerate(shape.keys))
    for first, last in shape.offsets:
        start, end = element[first], element[last]
        heading = f"{shape.keys[first]}–{shape.keys[last]}"
        if end == "" or text is None:
            values[heading] = f"{start}–{end}"
        else:
            words = text[start:end] if isinstance(text, str) else " ".join(text[start:end])
            values[heading] = words if shape.is_one_span else f"{words} ({start}–{end})"
        others = {at: key for at, key in others.items() if at not in (first, last)}
    values |= {key: element[at] for at, key in others.items()}
    return {heading: storable(value) for heading, value in values.items()}
