"""Judged units for an organizer to look over. No run is named, so adjudication is blind too."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from portal.assessments.counting import counted_judgments
from portal.assessments.models import Adjudication, Judgment, Round, Unit
from portal.assessments.pooling import blocks_of
from portal.assessments.remembering import remembered
from tasks.explanations import Block
from tasks.judging import Grades


class Selection(TextChoices):
    DISPUTED = "disputed", _("Disagreements")
    UNSETTLED = "unsettled", _("Disagreements not yet adjudicated")
    ADJUDICATED = "adjudicated", _("Adjudicated")
    COMMENTED = "commented", _("With a comment")
    SKIPPED = "skipped", _("Skipped")
    ALL = "all", _("All units")


@dataclass(frozen=True)
class Reviewed:
    unit: Unit
    blocks: Sequence[Block]
    judgments: Sequence[Judgment]  # each assessor's current one, and then their earlier ones
    disputed: Sequence[str]  # the questions on which they differ
    adjudication: Adjudication | None


def select_units(round: Round, selection: str) -> list[int]:
    """Their ids. Disagreements come widest first, and the rest by item."""
    units = round.units.order_by("item", "key")
    adjudicated = units.filter(adjudications__round=round)
    narrowed = {
        Selection.ALL.value: units,
        Selection.ADJUDICATED.value: adjudicated,
        Selection.COMMENTED.value: units.filter(
            judgments__assessor__round=round, judgments__is_current=True, judgments__comment__gt=""
        ),
        Selection.SKIPPED.value: units.filter(
            assignments__assessor__round=round, assignments__skipped=True
        ),
    }
    if selection in narrowed:
        return list(dict.fromkeys(narrowed[selection].values_list("pk", flat=True)))

    disputed = remembered([round], "disputed", lambda: _disputed_units(round))
    if selection != Selection.UNSETTLED:
        return list(disputed)
    settled = set(round.adjudications.values_list("unit", flat=True))
    return [pk for pk in disputed if pk not in settled]


def _disputed_units(round: Round) -> list[int]:
    given, form = defaultdict(list), round.form
    for row in counted_judgments(round, adjudicated=False):
        given[row.unit].append(row.grades)
    ids = round.units.order_by("item", "key").values_list("pk", flat=True)
    names, scales = form.names, {q.name: q.ordinal_values for q in form.questions}
    disputed = [pk for pk in ids if _disputed(names, given[pk])]
    return sorted(disputed, key=lambda pk: -_distance(scales, given[pk]))


def review(round: Round, ids: Sequence[int]) -> list[Reviewed]:
    units, form = Unit.objects.in_bulk(ids), round.form
    adjudications = {found.unit_id: found for found in round.adjudications.filter(unit__in=ids)}
    judgments = defaultdict(list)
    given = Judgment.objects.filter(unit__in=ids).select_related("assessor")
    for judgment in given.order_by("assessor__name", "-pk"):
        if judgment.assessor.round_id == round.pk:  # in SQL, SQLite reads the whole round
            judgments[judgment.unit_id].append(judgment)
    return [
        Reviewed(
            units[pk],
            blocks_of(round, units[pk]),
            judgments[pk],
            _disputed(form.names, [found.grades for found in judgments[pk] if found.counts]),
            adjudications.get(pk),
        )
        for pk in ids
    ]


def _disputed(questions: Sequence[str], given: Sequence[Grades]) -> list[str]:
    return [name for name in questions if len({grades[name] for grades in given}) > 1]


def _distance(scales: Mapping[str, Mapping[str, float]], given: Sequence[Grades]) -> float:
    """Summed over the questions, the share of its scale that lies between the assessors."""
    distance = 0.0
    for name, scale in scales.items():
        values = {scale[code] for grades in given if (code := grades[name]) in scale}
        if len(values) > 1:
            distance += (max(values) - min(values)) / (max(scale.values()) - min(scale.values()))
    return distance
