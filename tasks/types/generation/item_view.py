"""The view of one item: the run's text beside its references."""

from collections.abc import Iterable, Sequence
from itertools import chain

from scoring.tokenizers import TOKENIZERS
from tasks.common.catalog import input_blocks
from tasks.common.rows import Row
from tasks.i18n import gettext as _
from tasks.item_view import Block, Piece, Text, Tokens
from tasks.types.generation.options import ROUGE, Settings

LONGEST_UNFOLDED = 600


def explain_text(
    text: str, references: Sequence[str], inputs: Row, limit: int, settings: Settings
) -> list[Block]:
    """Return the texts and ROUGE's tokens. Tokens that both sides have are highlighted."""
    label = _("Run")
    if limit:
        label = _("Run (length {length}, limit {limit})")
        label = label.format(length=settings.length(text), limit=limit)
    sources = input_blocks(inputs, LONGEST_UNFOLDED)
    if ROUGE not in settings.measures:
        return [Text.plain(label, text), *reference_blocks(references), *sources]
    split = TOKENIZERS[settings.tokenizer]
    ours, *theirs = (split(settings.normalised(each)) for each in (text, *references))
    words = _("Tokens of reference {number}") if len(theirs) > 1 else _("Reference's tokens")
    pairs: list[Block] = []
    for at, reference in enumerate(reference_blocks(references)):
        pairs += [reference, _marked(words.format(number=at + 1), theirs[at], ours)]
    # In two columns, the run and the first reference stand above their tokens in every item.
    return [
        Text.plain(label, text),
        pairs[0],
        _marked(_("Run's tokens"), ours, chain(*theirs)),
        *pairs[1:],
        *sources,
    ]


def reference_blocks(references: Sequence[str]) -> list[Text]:
    label = _("Reference {number}") if len(references) > 1 else _("Reference")
    return [Text.plain(label.format(number=n), text) for n, text in enumerate(references, 1)]


def _marked(label: str, tokens: Sequence[str], others: Iterable[str]) -> Tokens:
    shared = set(others)
    return Tokens(label, [Piece(token, token in shared) for token in tokens])
