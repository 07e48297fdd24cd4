"""A model's grades as the rows that people's judgments have too, and the scores that they give."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from operator import itemgetter
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _
from pydantic_core import from_json

from portal.assessments.cache import remembered
from portal.assessments.counted_judgments import CountedJudgment, judged_in
from portal.assessments.models import ModelAssessor, ModelJudgment, Round
from portal.assessments.subjects import SubjectsByUnit, subject_of, subjects_by_unit
from portal.assessments.units import texts_of
from portal.campaigns.columns import as_text
from portal.campaigns.models import Basis
from scoring.assignment import shuffle_key
from tasks.item_view import Block
from tasks.judging.base import Verdict
from tasks.judging.outcome import Judged
from tasks.judging.preferences import TIE


class ModelProgress(NamedTuple):
    units: int
    graded: int
    failed: int


def models_with_grades(rounds: Iterable[Round]) -> QuerySet[ModelAssessor]:
    graded = ModelJudgment.objects.filter(assessor=OuterRef("pk"), failure__isnull=True)
    return ModelAssessor.objects.filter(Exists(graded), round__in=rounds)


def model_rows(
    model: ModelAssessor, subjects: SubjectsByUnit | None = None
) -> list[CountedJudgment]:
    """Return the model's grades of the round's units, sorted by unit.

    Where it was asked, the same share of the identical outputs has a tie as it has graded of the
    other pairs. More ties would pull all scores to the middle.
    """
    round, name, parse = model.round, model.label.assessor, cache(from_json)
    subjects, rows = subjects or subjects_by_unit(round), []
    given = model.graded().order_by("pk").values_list("unit", "run", "other_run", as_text("grades"))
    for unit, run, other_run, grades in given.iterator():
        named = run and subject_of(run, other_run)
        if runs := [each for each in subjects.get(unit, ()) if named in (None, each)]:
            rows.append(CountedJudgment(unit, name, parse(grades), None, runs))
    if rows and round.form.is_pairwise and not model.is_imported:
        ties, pairs = dict.fromkeys(round.form.names, TIE), round.identical_pairs()
        identical = sorted(
            pairs.order_by("key").values_list("item", "pk"),
            key=lambda row: item_order(round, row[0]),
        )
        share = len(rows) / (round.units.count() - len(identical))
        for _item, unit in identical[: int(share * len(identical) + 0.5)]:
            rows.append(CountedJudgment(unit, name, ties, None, subjects[unit]))
    return sorted(rows, key=itemgetter(0))


def item_order(round: Round, item: str) -> bytes:
    """Return the sort key of the random order in which a model gets the items."""
    return shuffle_key(round.seed, item)


def model_judged(model: ModelAssessor, basis: Basis | None = None) -> Judged[int]:
    return judged_in([model.round], basis, lambda _round: model_rows(model), ("model", model.pk))


def model_verdicts(model: ModelAssessor) -> dict[int, Verdict]:
    """Return its grades in a round that makes gold, by the unit's id."""
    grades = {row.unit: row.grades for row in model_rows(model)}
    units = model.round.units.order_by("item", "key")
    return {unit.pk: Verdict(unit.plain(), grades[unit.pk]) for unit in units if unit.pk in grades}


def model_progress(model: ModelAssessor) -> ModelProgress:
    def count() -> ModelProgress:
        units = model.round.units_to_judge()
        graded, failed = (
            units.filter(pk__in=rows.values("unit")).count()
            for rows in (model.graded(), model.failed())
        )
        return ModelProgress(units.count(), graded, failed)

    return remembered([model.round], ("model progress", model.pk), count)


def failures(model: ModelAssessor) -> QuerySet[ModelJudgment]:
    return model.failed().filter(unit__rounds=model.round).select_related("unit").order_by("pk")


def failure_counts(model: ModelAssessor) -> dict[str, int]:
    """Return the number of failures with each problem's code, the commonest first."""
    codes = failures(model).values_list("failure__code", flat=True)
    return dict(Counter(codes).most_common())


def model_marks(model: ModelAssessor, run: int, item: str) -> Iterator[Block]:
    """Yield the errors that the model marked in a run's response."""
    round = model.round
    questions = [question for question in round.form.questions if question.has_spans]
    units = round.units.filter(item=item, runs=run)
    given = model.graded().filter(Q(run=None) | Q(run=run), unit__in=units).select_related("unit")
    for judgment in given if questions else ():
        for question in (each for each in questions if each.name in judgment.grades):
            title, answer = f"{_(question.label)}: {model.label}", judgment.grades[question.name]
            if block := question.as_block(title, answer, texts_of(round, judgment.unit)):
                yield block
