"""Tallies, measures (F1 and exact match) and result tables."""

from scoring.answers import score_answer
from scoring.measures import Measure, ratio
from scoring.tallies import Tallies, Tally
from tasks.base import Outline
from tasks.common.parts import part_layouts, part_subsets
from tasks.i18n import gettext as _
from tasks.i18n import gettext_noop
from tasks.scheme import Layout, Resampled, Scheme, Shown
from tasks.types.short_answers.gold import CONTEXT, Gold
from tasks.types.short_answers.runs import Answers

PRIMARY, QUESTIONS = "f1", "questions"
HAS_ANSWER, NO_ANSWER = "has_answer", "no_answer"
DECIMALS = 4  # papers give percentages with two

LABELS = {PRIMARY: gettext_noop("F1"), "exact_match": gettext_noop("Exact match")}
KINDS = {HAS_ANSWER: gettext_noop("Answerable"), NO_ANSWER: gettext_noop("Unanswerable")}

_COUNTS = (QUESTIONS, *LABELS)
_COLUMNS = (*_COUNTS, *(f"{kind}.{count}" for kind in KINDS for count in _COUNTS))


def tally_answers(answers: Answers, gold: Gold) -> Tallies:
    def counts(item: str) -> dict[str, float] | None:
        if item not in answers:
            return None
        references = gold.references[item]
        own = {QUESTIONS: 1, **score_answer(answers[item], references, gold.split_of(item))}
        kind = HAS_ANSWER if references else NO_ANSWER
        return own | {f"{kind}.{name}": value for name, value in own.items()}

    catalog = gold.sheet.catalog
    rows = (Tally(i, counts(i), catalog.tags_of(i), gold.groups.get(i, "")) for i in catalog.items)
    return Tallies.of(_COLUMNS, rows)


def outline_questions(gold: Gold) -> Outline:
    return {"unanswerable": not all(gold.references.values()), "grouped_by": gold.grouped_by}


def make_scheme(outline: Outline) -> Scheme:
    measures = [Measure(name, _(label), ratio(name, QUESTIONS)) for name, label in LABELS.items()]
    columns = [Shown(name, _(label), decimals=DECIMALS) for name, label in LABELS.items()]
    subsets = part_subsets(outline)
    layouts = [Layout("main", _("F1 and exact match"), columns, list(LABELS))]
    if outline.get("unanswerable"):
        measures += [
            Measure(f"{k}.{n}", f"{_(kind)}: {_(label)}", ratio(f"{k}.{n}", f"{k}.{QUESTIONS}"))
            for k, kind in KINDS.items()
            for n, label in LABELS.items()
        ]
        layouts.append(_kinds_layout())
    layouts += part_layouts(subsets, PRIMARY, _(LABELS[PRIMARY]))
    resampled = _resampled(outline.get("grouped_by", ""))
    return Scheme(
        measures, PRIMARY, layouts, subsets, item_measures=list(LABELS), resampled=resampled
    )


def _kinds_layout() -> Layout:
    columns = [
        Shown(f"{key}.{name}", _(label), (_(kind),), decimals=DECIMALS)
        for key, kind in KINDS.items()
        for name, label in LABELS.items()
    ]
    charted = [f"{key}.{PRIMARY}" for key in KINDS]
    return Layout("answerable", _("Answerable and unanswerable questions"), columns, charted)


def _resampled(grouped_by: str) -> Resampled:
    if not grouped_by:
        return Resampled(_("questions"))
    return Resampled(_("passages") if grouped_by == CONTEXT else _("articles"), by_group=True)
