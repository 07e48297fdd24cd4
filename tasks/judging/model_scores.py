"""The measures of a model's grades. They are computed as people's are, under names of their own."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from scoring.measures import Measure, Values
from tasks.i18n import gettext as _
from tasks.judging.forms import Form
from tasks.judging.questions import PREFIX
from tasks.judging.scores import LAYOUT, human_layouts, human_measures, readings
from tasks.scheme import Layout, Subset

MODEL_PREFIX = "model."
MODEL_NAME = "[A-Za-z0-9][A-Za-z0-9_-]{0,39}"
SHOWN_DIGITS = 8  # of a prompt's digest


class ModelLabel(NamedTuple):
    """What says whose grades these are, wherever they are shown."""

    name: str  # the organizers' short one
    model: str  # the endpoint's
    prompt: str  # its digest; empty for imported grades that came without their prompt

    def __str__(self) -> str:
        who = self.name if self.model in ("", self.name) else f"{self.name} = {self.model}"
        digest = self.prompt[:SHOWN_DIGITS] or _("unknown")
        return _("model {name}; prompt {digest}").format(name=who, digest=digest)

    @property
    def assessor(self) -> str:
        """Its name in a column of assessors."""
        return MODEL_PREFIX + self.name

    @property
    def signature(self) -> str:
        return f"model:{self.name}|id:{self.model}|prompt:{self.prompt[:12] or 'unknown'}"

    def renamed(self, measure: str) -> str:
        """Return `news.model.NAME.score` for `news.qq.score`."""
        subset, _prefix, bare = measure.rpartition(PREFIX)
        return f"{subset}{self.assessor}.{bare}"


def plain_name(model: str) -> str:
    """Return a model's name as one line, without control characters."""
    return " ".join("".join(c if c.isprintable() else " " for c in model).split())


def model_measures(label: ModelLabel, form: Form) -> list[Measure]:
    return [
        replace(measure, name=label.renamed(measure.name), label=f"{measure.label} ({label})")
        for measure in human_measures(form)
        if not measure.name.endswith(_z_scores(form))
    ]


def model_values(label: ModelLabel, form: Form, values: Values) -> Values:
    left_out = _z_scores(form)
    return {label.renamed(name): v for name, v in values.items() if not name.endswith(left_out)}


def model_layouts(
    label: ModelLabel, form: Form, subsets: Sequence[Subset], scores: Collection[Values]
) -> list[Layout]:
    """Return the model's tables. The label is in each column's header, since CSV has no notes."""

    def own(layout: Layout) -> Layout:
        title = _("Grades by the model {name}").format(name=label.name)
        columns = [
            replace(shown, measure=label.renamed(shown.measure), group=(str(label), *shown.group))
            for shown in layout.columns
            if not shown.measure.endswith(_z_scores(form))
        ]
        return replace(
            layout,
            name=f"{label.assessor}.{layout.name}",
            title=title if layout.name == LAYOUT else f"{title}: {layout.title}",
            columns=columns,
            charted=list(map(label.renamed, layout.charted)),
            ranked_by=label.renamed(layout.ranked_by),
        )

    return list(map(own, human_layouts(form, subsets, scores)))


def gold_note(labels: Sequence[tuple[ModelLabel, int]]) -> str:
    """Return the note for scores on gold that has so many grades of each of these models."""
    wording = _("A model, and no person, gave {count:,} of the gold's grades ({model}).")
    return " ".join(wording.format(count=count, model=label) for label, count in labels)


def _z_scores(form: Form) -> tuple[str, ...]:
    """Return the measures that even out several assessors. A model is only one."""
    return tuple(reading.name for reading in readings(form) if reading.role == "standardised")
