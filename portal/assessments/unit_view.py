"""Showing a unit: its texts, its document, and the errors that people marked in it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from django.db.models import Q
from django.utils.translation import gettext as _

from portal.assessments.models import SHARED_FIRST, Round, Unit
from portal.assessments.pair_view import pair_blocks, source_document
from portal.assessments.pool_texts import text_of
from portal.assessments.units import parsed_task, texts_of
from tasks.item_view import Block, Document, Piece, Text
from tasks.judging.questions import OUTPUT, SOURCE, Texts

SEGMENTS_AROUND = 100  # on each side; with more, the next unit would be slow to draw


def blocks_of(round: Round, unit: Unit, around: int = SEGMENTS_AROUND) -> Sequence[Block]:
    """Return what an assessor reads. The type gets no hidden gold, so it cannot show it."""
    _type, sheet, gold = parsed_task(round.task)
    if round.depth:
        text = text_of(round, round.pooling.part_of(unit.item, sheet), unit.text)
        return round.pooling.show_document(unit.plain(), text, sheet)
    if unit.first and unit.second:
        sides = (blocks_of(round, side) for side in (unit.first, unit.second))
        document = source_document(round, unit.item, sheet, gold, around)
        return [*pair_blocks(*sides), *document]
    blocks = round.judging.show_unit(unit.plain(), sheet, None if round.hides_gold else gold)
    if round.form.has_spans:
        blocks = _with_markable(
            blocks, texts_of(round, unit), round.judging.source(unit.item, sheet)
        )
    if not unit.context:
        return blocks
    near = Unit.objects.filter(
        context=unit.context, position__range=(unit.position - around, unit.position + around)
    )
    segments = [
        (number, round.judging.source(item, sheet), text)
        for number, item, text in near.order_by("position").values_list("position", "item", "text")
    ]
    unfolded = (replace(b, folded=False) if isinstance(b, Text) else b for b in blocks)
    return [*unfolded, Document(_("In its document"), segments, unit.position)]


def _with_markable(blocks: Sequence[Block], texts: Texts, source: str) -> list[Block]:
    """Name the last block that shows the output, and the first that shows the source.

    `source` is the item's current one. The round's spans may refer to an earlier one.
    """
    found, is_corrected = list(blocks), texts.get(SOURCE) != source
    labels = {
        OUTPUT: _("Candidate"),
        SOURCE: _("Source before its correction") if is_corrected else _("Source"),
    }
    for name, text in texts.items():
        showing = [
            (index, block)
            for index, block in enumerate(found)
            if isinstance(block, Text) and not block.markable
            if "".join(piece.text for piece in block.pieces) == text
        ]
        if showing:
            index, block = showing[-1 if name == OUTPUT else 0]
            found[index] = replace(block, pieces=[Piece(text)], markable=name)
        else:
            found.append(Text(labels[name], [Piece(text)], markable=name))
    return found


def marked_errors(round: Round, run: int, item: str, with_names: bool) -> Iterator[Block]:
    """Yield what each assessor who counts marked in a run's response, and the adjudication."""
    questions = [question for question in round.form.questions if question.has_spans]
    for unit in round.units.filter(item=item, runs=run) if questions else ():
        applies = Q(unit=unit) & (Q(run=None) | Q(run=run))
        given = unit.judgments.filter(applies, is_current=True, is_complete=True)
        given = given.filter(assessor__round=round, assessor__left_out=False)
        # One for this run comes after the one for all runs, and so replaces it.
        by_name = dict(given.order_by(SHARED_FIRST).values_list("assessor__name", "grades"))
        if with_names:
            labelled = sorted(by_name.items())
        else:  # in an order that says nothing of the people
            label, answers = _("Assessor {number}"), sorted(by_name.values(), key=str)
            labelled = [(label.format(number=n), each) for n, each in enumerate(answers, start=1)]
        if final := round.adjudications.filter(applies).order_by(SHARED_FIRST).last():
            labelled.append((_("Adjudication"), final.grades))
        texts = texts_of(round, unit)
        for who, grades in labelled:
            for question in (question for question in questions if question.name in grades):
                title = f"{_(question.label)}: {who}"
                if block := question.as_block(title, grades[question.name], texts):
                    yield block
