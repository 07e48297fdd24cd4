"""Tallies, measures (from ir_measures and trec_eval) and the result table."""

import math
from collections.abc import Sequence

from scoring import retrieval
from scoring.measures import Measure, geometric_mean, ratio, total
from scoring.tallies import Tallies, Tally
from tasks.base import Outline
from tasks.common.catalog import Catalog
from tasks.common.parts import PART, part_subsets
from tasks.i18n import gettext as _
from tasks.judging.base import JUDGED_SAMPLE
from tasks.scheme import Coverage, Layout, Resampled, Scheme, Shown
from tasks.types.ranking.trec import Grades, Rankings

DECIMALS = 4


def tally_topics(names: Sequence[str], catalog: Catalog, grades: Grades, run: Rankings) -> Tallies:
    values = retrieval.by_topic(names, grades, run)
    rows = []
    for part, items in catalog.parts.items():
        is_entered = any(item in run for item in items.values())
        for item in items.values():
            summands = {name: _summand(name, value) for name, value in values[item].items()}
            counts = {"topics": 1, **summands} if is_entered else None
            rows.append(Tally(item, counts, {PART: part} if part else {}))
    return Tallies.of(["topics", *names], rows)


def make_scheme(names: Sequence[str], outline: Outline) -> Scheme:
    measures = [_measure(name) for name in names]
    columns = [Shown(name, name, decimals=DECIMALS) for name in names]
    means = [measure.name for measure in measures if not measure.is_count]
    layout = Layout("main", _("Ranking"), columns, charted=means[:3])
    subsets, topics = part_subsets(outline), Resampled(_("topics"))
    sample = Coverage(*outline[JUDGED_SAMPLE]) if JUDGED_SAMPLE in outline else None
    return Scheme(
        measures,
        names[0],
        [layout],
        subsets,
        item_measures=means[:5],
        resampled=topics,
        sample=sample,
    )


def _summand(name: str, value: float) -> float:
    """Return what a topic adds to the measure's sum. For a geometric mean, it is a logarithm."""
    if retrieval.is_geometric(name):
        return math.log(max(value, retrieval.LEAST_IN_GEOMETRIC_MEAN))
    return value


def _measure(name: str) -> Measure:
    if retrieval.is_geometric(name):
        return Measure(name, name, geometric_mean(name, "topics"), is_geometric=True)
    if retrieval.is_count(name):
        return Measure(name, name, total(name), is_count=True)
    return Measure(name, name, ratio(name, "topics"))
