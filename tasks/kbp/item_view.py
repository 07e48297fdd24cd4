"""One query: what a run answered, how that was judged, and what it missed."""

from collections.abc import Iterable, Iterator, Sequence

from tasks.explanations import Block, Piece, Span, Text
from tasks.i18n import gettext as _
from tasks.kbp.documents import Document
from tasks.kbp.matching import OUTCOMES, QueryKey, Verdict
from tasks.kbp.queries import SLOTS, Query
from tasks.kbp.responses import spans
from tasks.kbp.runs import Run
from tasks.tables.model import Cell, Column, Note, Row, Table

CONTEXT = 300  # characters on each side of what a response cites
MOST_PASSAGES = 100
GAP = Piece(" … ")


def explain_query(query: Query, run: Run, key: QueryKey) -> list[Block]:
    verdicts = list(key.judge(run.to(query.id)))
    blocks: list[Block] = [
        Text.plain(query.full_slot, _(SLOTS[query.slot]).format(name=query.name))
    ]
    if document := run.documents.get(query.document):
        pieces = excerpt(document.text, [query.mention], [query.mention], CONTEXT)
        blocks.append(Text(_("The query entity in {id}").format(id=document.id), pieces, True))
    blocks += [_response_table(verdicts, bool(run.documents)), _known_fillers(key, verdicts)]
    for number, verdict in enumerate(verdicts[:MOST_PASSAGES], start=1):
        if document := run.documents.get(verdict.response.document):
            blocks += _passages(number, verdict, document)
    return blocks


def _response_table(verdicts: Sequence[Verdict], with_passages: bool) -> Table:
    labels = {
        "filler": _("Filler"),
        "outcome": _("Outcome"),
        "document": _("Document"),
        "filler_offsets": _("Filler offsets"),
        "entity_offsets": _("Entity offsets"),
        "justification_offsets": _("Justification offsets"),
    }
    rows = []
    for number, verdict in enumerate(verdicts, start=1):
        values = verdict.response._asdict() | {"outcome": _(OUTCOMES[verdict.outcome])}
        rows.append(Row([Cell(number), *(Cell(values[name]) for name in labels)]))
    notes = []
    if not verdicts:
        notes.append(Note(_("The run gives no filler for this query.")))
    if with_passages and len(verdicts) > MOST_PASSAGES:
        text = _("Passages are shown for the first {count} responses.")
        notes.append(Note(text.format(count=MOST_PASSAGES)))
    columns = [Column(name, label, numeric=False) for name, label in labels.items()]
    return Table(_("Responses"), [Column("number", "#"), *columns], rows, notes)


def _known_fillers(key: QueryKey, verdicts: Sequence[Verdict]) -> Table:
    reached = {verdict.entity for verdict in verdicts}
    rows = []
    for entity, responses in key.entities().items():
        names = " / ".join(dict.fromkeys(response.filler for response in responses))
        rows.append(Row([Cell(names), Cell(_("Found") if entity in reached else _("Missed"))]))
    columns = [
        Column("names", _("Filler"), numeric=False),
        Column("found", _("Outcome"), numeric=False),
    ]
    notes = [] if rows else [Note(_("No filler of this query was judged correct."))]
    return Table(_("Known fillers"), columns, rows, notes)


def _passages(number: int, verdict: Verdict, document: Document) -> list[Text]:
    """Two texts, since a justification's highlight would hide the mentions inside it."""
    response = verdict.response
    mentions = spans(response.filler_offsets) + spans(response.entity_offsets)
    cited = mentions + spans(response.justification_offsets)
    names = {"number": number, "filler": response.filler, "id": document.id}
    return [
        Text(
            _("{number}. {filler}: filler and query entity in the justification").format(**names),
            excerpt(document.text, cited, mentions),
        ),
        Text(
            _("{number}. {filler}: all that is cited, in {id}").format(**names),
            excerpt(document.text, cited, cited, CONTEXT),
            folded=True,
        ),
    ]


def excerpt(
    text: str, shown: Iterable[Span], marked: Iterable[Span], context: int = 0
) -> list[Piece]:
    """The shown spans with their context, highlighted where marked. Marks lie in shown spans."""
    windows = _united(Span(max(0, span.start - context), span.end + context) for span in shown)
    marks = _united(marked)
    pieces = [piece for window in windows for piece in (GAP, *_cut(text, window, marks))]
    return [piece for piece in pieces[1:] if piece.text]


def _cut(text: str, window: Span, marks: Sequence[Span]) -> Iterator[Piece]:
    position = window.start
    for mark in marks:
        if window.overlap(mark).length:
            yield Piece(text[position : mark.start])
            yield Piece(text[mark.start : mark.end + 1], highlighted=True)
            position = mark.end + 1
    yield Piece(text[position : window.end + 1])


def _united(found: Iterable[Span]) -> list[Span]:
    united: list[Span] = []
    for span in sorted(found):
        if united and span.start <= united[-1].end + 1:
            united[-1] = Span(united[-1].start, max(united[-1].end, span.end))
        else:
            united.append(span)
    return united
