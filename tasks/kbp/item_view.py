"""One query: what a run answered, how that was judged, and what it missed."""

from collections.abc import Sequence

from tasks.explanations import Block, Text
from tasks.i18n import gettext as _
from tasks.kbp.matching import OUTCOMES, QueryKey, Verdict
from tasks.kbp.passages import cited_passage, excerpt
from tasks.kbp.queries import SLOTS, Query
from tasks.kbp.runs import Run
from tasks.tables.model import Cell, Column, Note, Row, Table

CONTEXT = 300  # characters on each side of what a response cites
MOST_PASSAGES = 100


def explain_query(query: Query, run: Run, key: QueryKey) -> list[Block]:
    verdicts = list(key.judge(run.to(query.id)))
    blocks: list[Block] = [
        Text.plain(query.full_slot, _(SLOTS[query.slot]).format(name=query.name))
    ]
    if document := run.documents.get(query.document):
        pieces = excerpt(document.text, {"second": [query.mention]}, CONTEXT)
        blocks.append(Text(_("The query entity in {id}").format(id=document.id), pieces, True))
    blocks += [_response_table(verdicts, bool(run.documents)), _known_fillers(key, verdicts)]
    for number, verdict in enumerate(verdicts[:MOST_PASSAGES], start=1):
        if document := run.documents.get(verdict.response.document):
            label = f"{number}. {verdict.response.filler} ({document.id})"
            blocks.append(Text(label, cited_passage(document, verdict.response, CONTEXT)))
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
