"""Adds models' grades to the results, and labels the scores on gold that a model has filled."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from django.utils.translation import gettext as _

from portal.assessments.model_judgments import (
    model_judged,
    model_marks,
    model_progress,
    models_with_grades,
)
from portal.assessments.models import ModelAssessor
from portal.results.human import JudgmentSource, titled
from portal.results.results import Results
from portal.teams.permissions import Visibility
from tasks.item_view import Block
from tasks.judging.model_scores import (
    ModelLabel,
    gold_note,
    model_layouts,
    model_measures,
    model_values,
)
from tasks.judging.outcome import Judged
from tasks.judging.pools import Pooling
from tasks.judging.scores import answered_readings


@dataclass(frozen=True, kw_only=True)
class ModelSource(JudgmentSource):
    model: ModelAssessor

    def item_blocks(self, run: int, item: str) -> Iterator[Block]:
        return model_marks(self.model, run, item)


def with_model_scores(results: Results) -> Results:
    """Add each model's scores. Only the rounds of the human scores count, and so their embargo."""
    human = (source for source in results.sources if isinstance(source, JudgmentSource))
    rounds = {round.pk: round for source in human for round in source.rounds}
    for model in models_with_grades(rounds.values()) if rounds else ():
        model.round = rounds[model.round_id]
        results = _with_model(results, model)
    return results


def models_behind(results: Results) -> list[dict[str, Any]]:
    """Describe the models whose grades are in these results, as measures or in the gold."""
    graders = [(s.model.label, 0) for s in results.sources if isinstance(s, ModelSource)]
    return [label._asdict() | {"in_gold": n} for label, n in [*graders, *_in_gold(results)]]


def _in_gold(results: Results) -> list[tuple[ModelLabel, int]]:
    is_pooled = isinstance(results.task.task_type().judging(), Pooling)  # which needs no query
    is_seen = results.visibility is not Visibility.NONE
    return results.basis.gold.by_models if is_pooled and is_seen and results.basis else []


def with_gold_label(results: Results) -> Results:
    """Label the scores on gold that a model has filled: by a note, and by a header for CSV."""
    if not (note := gold_note(_in_gold(results))):
        return results
    header = _("Gold with a model's grades")
    layouts = [
        replace(layout, columns=[replace(c, group=(header, *c.group)) for c in layout.columns])
        for layout in results.scheme.layouts
    ]
    return replace(results, scheme=replace(results.scheme, layouts=layouts, gold_note=note))


def _with_model(results: Results, model: ModelAssessor) -> Results:
    label, form, judged = model.label, model.round.form, model_judged(model, results.basis)
    scores, progress = judged.scores(results.scheme), model_progress(model)
    by_item = (r for r in answered_readings(form, scores.values()) if r.role == "main")
    remark = _(
        "These grades are not people's ({model}). The model graded {graded:,} of {units:,} units, "
        "and failed on {failed:,}."
    )
    strengths = {label.renamed(name): given for name, given in judged.comparisons.items()}
    source = ModelSource(
        name=label.assessor,
        measures=model_measures(label, form),
        values={run: model_values(label, form, own) for run, own in scores.items()},
        item_measures=[label.renamed(r.name) for r in by_item if not r.is_strength],
        signatures=[label.signature],
        remark=remark.format(model=label, **progress._asdict()),
        judged=Judged(form, judged.tallies, strengths),
        rounds=[model.round],
        names_assessors=False,
        model=model,
    )
    results = results.with_source(source)
    own = model_layouts(label, form, results.scheme.subsets, scores.values())
    layouts = [*results.scheme.layouts, *(titled(x, results.task.average_over) for x in own)]
    return replace(results, scheme=replace(results.scheme, layouts=layouts))
