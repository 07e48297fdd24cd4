"""Stretches of a document, with what a response cites highlighted."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from tasks.explanations import Piece, Span
from tasks.kbp.documents import Document
from tasks.kbp.responses import Response, spans

GAP = Piece(" … ")


def cited_passage(document: Document, response: Response, context: int) -> list[Piece]:
    marks = {
        "first": spans(response.filler_offsets),
        "second": spans(response.entity_offsets),
        "": spans(response.justification_offsets),
    }
    return excerpt(document.text, marks, context)


def excerpt(text: str, marks: Mapping[str, Sequence[Span]], context: int) -> list[Piece]:
    """The marked spans with their context. Where two roles overlap, the earlier one shows."""
    marked = [span for found in marks.values() for span in found]
    windows = _united(Span(max(0, span.start - context), span.end + context) for span in marked)
    pieces = [piece for window in windows for piece in (GAP, *_cut(text, window, marks))]
    if windows and context:  # which may stop within a word
        pieces[0] = Piece("… " if windows[0].start else "")
        pieces.append(Piece(" …" if windows[-1].end + 1 < len(text) else ""))
    return [piece for piece in pieces if piece.text]


def _cut(text: str, window: Span, marks: Mapping[str, Sequence[Span]]) -> Iterator[Piece]:
    inside = [(r, s) for r, found in marks.items() for s in found if window.overlap(s).length]
    edges = {
        edge for span in (window, *(s for _, s in inside)) for edge in (span.start, span.end + 1)
    }
    for start, stop in pairwise(sorted(edges)):
        role = next((role for role, span in inside if span.start <= start <= span.end), None)
        yield Piece(text[start:stop], role is not None, role or "")


def _united(found: Iterable[Span]) -> list[Span]:
    united: list[Span] = []
    for span in sorted(found):
        if united and span.start <= united[-1].end + 1:
            united[-1] = Span(united[-1].start, max(united[-1].end, span.end))
        else:
            united.append(span)
    return united
