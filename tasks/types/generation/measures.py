"""Tallies, measures (ROUGE, BLEU, chrF) and result tables."""

from collections.abc import Sequence

from scoring.measures import Measure, ratio
from scoring.summaries import KINDS, PROGRAMS
from scoring.tokenizers import ANALYSERS, spaced_out
from scoring.translation import BLEU_COLUMNS, CHRF_COLUMNS, bleu, bleu_counts, chrf, chrf_counts
from tasks.base import Outline
from tasks.common.parts import part_subsets
from tasks.i18n import gettext as _
from tasks.scheme import Layout, Resampled, Scheme, Shown
from tasks.types.generation.options import BLEU, CHRF, MEASURES, ROUGE, Settings

_LABELS = {kind: f"ROUGE-{kind.removeprefix('rouge')}" for kind in KINDS}
_STATISTICS = {"f": "F", "precision": "P", "recall": "R"}
_ROUGE = [f"{kind}.{statistic}" for kind in KINDS for statistic in _STATISTICS]
_FIRST_ROUGE = ["rouge1.f", "rouge2.f", "rougeL.f"]

_TITLES = {ROUGE: "ROUGE F", BLEU: "BLEU", CHRF: "chrF"}
_BY_ITEM = {ROUGE: _FIRST_ROUGE, BLEU: [], CHRF: [CHRF]}
_COLUMNS = {ROUGE: _ROUGE, BLEU: BLEU_COLUMNS, CHRF: CHRF_COLUMNS}

ROUGE_DECIMALS, SACREBLEU_DECIMALS = 4, 2


def tally_columns(chosen: Sequence[str]) -> list[str]:
    return ["items", "valid", *(column for name in chosen for column in _COLUMNS[name])]


def count(text: str, references: Sequence[str], limit: int, settings: Settings) -> dict[str, float]:
    is_valid = not settings.is_too_long(text, limit)
    text, *references = map(settings.normalised, [text if is_valid else "", *references])
    counts: dict[str, float] = {"items": 1, "valid": is_valid}
    if ROUGE in settings.measures:
        filled = [*filter(None, references)] or [""]
        rouge = PROGRAMS[settings.rouge](text, filled, settings.tokenizer, settings.sentences)
        counts |= {f"{k}.{name}": getattr(rouge[k], name) for k in KINDS for name in _STATISTICS}
    if BLEU in settings.measures:
        counts |= _bleu_counts([text, *references], settings)
    if CHRF in settings.measures:
        counts |= chrf_counts(text, references)
    return counts


def _bleu_counts(texts: Sequence[str], settings: Settings) -> dict[str, float]:
    tokenize = settings.bleu_tokenizer
    if tokenize == "auto" and settings.tokenizer in ANALYSERS:
        words = ANALYSERS[settings.tokenizer].words
        texts, tokenize = [" ".join(word.surface for word in words(text)) for text in texts], "none"
    elif tokenize == "auto" and settings.tokenizer == "words":
        texts, tokenize = [spaced_out(text) for text in texts], "13a"
    elif tokenize == "auto":
        tokenize = "char" if settings.tokenizer == "characters" else "13a"
    return bleu_counts(texts[0], texts[1:], tokenize)


def make_scheme(outline: Outline, chosen: Sequence[str]) -> Scheme:
    """Return the scheme of the chosen measures, in their order. The first is primary."""
    measures = [measure for name in chosen for measure in _measures(name)]
    main = [column for name in chosen for column in _main_columns(name)]
    primary = main[0].measure
    # BLEU and chrF go up to 100, and ROUGE up to 1, so one chart cannot show them all.
    is_rouge = chosen[0] == ROUGE
    charted = _FIRST_ROUGE if is_rouge else [name for name in chosen if name != ROUGE]
    if outline.get("limited"):
        measures.append(Measure("valid_rate", _("Within the limit"), ratio("valid", "items")))
        main.append(Shown("valid_rate", _("Within the limit")))
    names = ", ".join(_TITLES[name] for name in chosen)
    title = _("ROUGE F, BLEU and chrF") if tuple(chosen) == MEASURES else names
    layouts = [Layout("main", title, main, charted)]
    if ROUGE in chosen:
        layouts.append(_rouge_layout())
    # The BLEU of one text is often 0, so it is shown only if nothing else is.
    by_item = [each for name in chosen for each in _BY_ITEM[name]] or [BLEU]
    return Scheme(
        measures,
        primary,
        layouts,
        part_subsets(outline),
        item_measures=by_item,
        resampled=Resampled(_("texts")),
    )


def _measures(name: str) -> list[Measure]:
    if name != ROUGE:
        return [Measure(name, _TITLES[name], bleu if name == BLEU else chrf)]
    return [
        Measure(f"{kind}.{key}", f"{_LABELS[kind]} {letter}", ratio(f"{kind}.{key}", "items"))
        for kind in KINDS
        for key, letter in _STATISTICS.items()
    ]


def _main_columns(name: str) -> list[Shown]:
    if name != ROUGE:
        return [Shown(name, _TITLES[name], decimals=SACREBLEU_DECIMALS)]
    return [Shown(f"{kind}.f", _LABELS[kind], decimals=ROUGE_DECIMALS) for kind in KINDS]


def _rouge_layout() -> Layout:
    columns = [
        Shown(f"{kind}.{name}", letter, (_LABELS[kind],), decimals=ROUGE_DECIMALS)
        for kind in KINDS
        for name, letter in _STATISTICS.items()
    ]
    return Layout("rouge", _("ROUGE in detail"), columns, _ROUGE[:3])
