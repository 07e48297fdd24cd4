"""Showing a pair: what its two sides share, and then the sides."""

from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext as _

from portal.assessments.models import Round, Unit
from scoring.assignment import shuffle_key
from tasks.item_view import Block, Document, Pair, Side, Text
from tasks.judging.preferences import FIRST, SECOND


def pair_blocks(first: Sequence[Block], second: Sequence[Block]) -> list[Block]:
    """Return a pair, given the type's view of each of its responses alone."""
    if first == second:
        return [*first, Text.plain(_("Tie"), _("The two outputs are identical."))]
    shared = [block for block in first if block in second]
    one, other = ([block for block in side if block not in shared] for side in (first, second))
    return [*shared, Pair([Side(FIRST, one), Side(SECOND, other)])]


def source_document(round: Round, item: str, sheet: Any, gold: Any, around: int) -> list[Block]:
    """Return the item's document without outputs, so that runs can still share the pair."""
    documents = round.judging.documents(sheet, gold) if round.in_context else {}
    items = [each for each, name in documents.items() if name == documents.get(item)]
    if len(items) < 2 or not round.judging.source(item, sheet):
        return []
    current = items.index(item) + 1
    segments = [
        (number, "", round.judging.source(each, sheet))
        for number, each in enumerate(items, start=1)
        if abs(number - current) <= around
    ]
    return [Document(_("In its document"), segments, current)]


def is_turned(unit: Unit, assessor: int) -> bool:
    """Return whether the assessor sees the pair's second output first.

    That is random for each pair, and opposite for half of the assessors.
    """
    return unit.first_id is not None and (shuffle_key(unit.token)[0] + assessor) % 2 == 1


def turned_blocks(blocks: Sequence[Block]) -> list[Block]:
    return [Pair(block.sides[::-1]) if isinstance(block, Pair) else block for block in blocks]
