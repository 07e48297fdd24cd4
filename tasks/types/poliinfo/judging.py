"""Judging summaries with PoliInfo's three quality questions."""

from collections.abc import Iterator

from tasks.i18n import gettext as _
from tasks.i18n import gettext_noop
from tasks.item_view import Block, Text
from tasks.judging.base import Form, Grade, Judging, Question, Unit, key_of
from tasks.types.poliinfo.base import Answers, Gold
from tasks.types.poliinfo.sheets import Sheet
from tasks.types.poliinfo.speeches import Reference, length_limit, part_of, source_text


def _abc(best: str, middling: str, worst: str) -> tuple[Grade, ...]:
    return Grade("A", best, (2,)), Grade("B", middling, (1,)), Grade("C", worst, (0,))


CONTENT = Question(
    "content",
    gettext_noop("Content"),
    (
        *_abc(gettext_noop("Covers it"), gettext_noop("In part"), gettext_noop("Misses it")),
        Grade("X", gettext_noop("Other, but acceptable"), (0, 2)),
    ),
    gettext_noop("Does it say what the gold summary says?"),
)
FORMED = Question(
    "formed",
    gettext_noop("Formed"),
    _abc(gettext_noop("Well formed"), gettext_noop("Awkward"), gettext_noop("Broken")),
    gettext_noop("Is it sound as language?"),
)
TOTAL = Question(
    "total",
    gettext_noop("Total"),
    _abc(gettext_noop("Good"), gettext_noop("Passable"), gettext_noop("Poor")),
    gettext_noop("Would it do as a summary of this speech?"),
)
FORM = Form((CONTENT, FORMED, TOTAL))


class SummaryJudging(Judging[Gold[Reference], Sheet, Answers[str]]):
    form = FORM
    guidelines = gettext_noop(
        "Read the speech and the gold summary, then grade the candidate three times.\n\n"
        "- **Content**: how much of the gold summary it conveys. Give X to a summary that is "
        "acceptable although it tells something else.\n"
        "- **Formed**: its grammar and wording alone, whatever it says.\n"
        "- **Total**: how well it would serve a reader of the newsletter."
    )

    def units(
        self, answers: Answers[str], sheet: Sheet, gold: Gold[Reference] | None
    ) -> Iterator[Unit]:
        for item in (gold.sheet if gold else sheet).items.values():
            if (summary := answers.to(item.id)) is not None:
                yield Unit(item.id, key_of(summary), summary, tags={"part": part_of(item)})

    def show_unit(self, unit: Unit, sheet: Sheet, gold: Gold[Reference] | None) -> list[Block]:
        """Show the texts without highlights, which would lead people to grade as ROUGE does."""
        item, label = sheet.find(unit.item), _("Candidate")
        if item is None:  # a later sheet has dropped it
            return [Text.plain(label, unit.text)]
        if (limit := length_limit(item)) is not None:
            label = _("Candidate ({length} of {limit} characters)")
            label = label.format(length=len(unit.text), limit=limit)
        fields = (item.record.text(name) for name in ("Speaker", "MainTopic", "SubTopic"))
        topic = " / ".join(text.replace("<br>", " ") for text in fields if text)
        reference = gold.truths.get(unit.item) if gold else None
        return [
            *([Text.plain(_("Topic"), topic)] if topic else []),
            *([Text.plain(_("Gold summary"), reference.summary)] if reference else []),
            Text.plain(label, unit.text),
            Text.plain(_("Source"), source_text(item), folded=True),
        ]

    def source(self, item: str, sheet: Sheet) -> str:
        return source_text(found) if (found := sheet.find(item)) else ""
