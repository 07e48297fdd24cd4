"""The view of one question: the run's answer beside the right ones, and the passage."""

import re
from collections.abc import Sequence
from dataclasses import replace

from scoring.answers import right_answers, token_f1
from scoring.tokenizers import Split
from tasks.common.catalog import input_blocks
from tasks.common.rows import Row
from tasks.i18n import gettext as _
from tasks.item_view import Block, Piece, Text, Tokens

LONGEST_UNFOLDED = 1200


def explain_answer(
    answer: str, references: Sequence[str], inputs: Row, split: Split
) -> list[Block]:
    """Return the answers and their tokens. The right answers are highlighted in the passage."""
    ours = split(answer)
    best = max(right_answers(references, split), key=lambda tokens: token_f1(ours, tokens))
    blocks: list[Block] = [
        Text.plain(_("Run"), answer or _("No answer")),
        Text.plain(_("Right answers"), "\n".join(references) or _("Unanswerable")),
    ]
    if ours and best:
        blocks += [
            Tokens(_("Run's tokens"), [Piece(token, token in best) for token in ours]),
            Tokens(_("Tokens of the nearest right answer"), [Piece(t, t in ours) for t in best]),
        ]
    texts = sorted(input_blocks(inputs, LONGEST_UNFOLDED), key=lambda t: len(t.pieces[0].text))
    if len(texts) > 1 and references:  # the longest is the passage
        texts[-1] = replace(texts[-1], pieces=_marked(texts[-1].pieces[0].text, references))
    return [*blocks, *texts]


def _marked(passage: str, references: Sequence[str]) -> list[Piece]:
    longest_first = "|".join(map(re.escape, sorted(references, key=len, reverse=True)))
    pieces = re.split(rf"(?<![A-Za-z0-9])({longest_first})(?![A-Za-z0-9])", passage)
    return [Piece(text, at % 2 == 1) for at, text in enumerate(pieces) if text]
