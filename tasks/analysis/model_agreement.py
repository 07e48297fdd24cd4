"""How far models agree with people: unit by unit, and in how they rank the runs."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from scoring.ranks import TIE_DECIMALS, ranks
from scoring.statistics.agreement import (
    GradeList,
    cohen_kappas,
    interval_alpha,
    krippendorff_alpha,
    leniency,
    pearsons,
)
from scoring.statistics.coefficients import kendall, pairwise_accuracy, pearson
from scoring.tallies import Numbers
from tasks.analysis.ratings import Ratings
from tasks.i18n import gettext as _
from tasks.judging.model_scores import ModelLabel
from tasks.tables.model import Cell, Column, Note, Row, Table
from tasks.tables.results import ABSENT

MODEL = "\0"  # among a unit's assessors; no person has this name

Compare = Callable[[GradeList, int], tuple[Numbers, Numbers]]


class Agreement(NamedTuple):
    """The figures for one scale, on the units that the model and a person graded. NaN is none."""

    label: str
    is_interval: bool  # then `pairwise` is Pearson's r, and else Cohen's kappa
    units: int
    pairwise: tuple[float, float]  # of the model with people, and of people with each other
    alpha: tuple[float, float]
    bias: float


class RunScores(NamedTuple):
    """One measure of each run, by people's grades and by the model's grades of the same units."""

    label: str
    higher_is_better: bool
    scores: Mapping[int, tuple[float, float]]  # by the run's id


def agreement(ratings: Ratings) -> Agreement:
    units = [unit for unit in ratings.units if MODEL in unit and len(unit) > 1]
    names = [MODEL, *sorted({name for unit in units for name in unit} - {MODEL})]
    everyone = GradeList.of(units, names)
    people = everyone.where(everyone.assessors > 0)
    # Alpha would otherwise count the people's agreement with each other for the model.
    couples = [{0: u[MODEL], 1: grade} for u in units for name, grade in u.items() if name != MODEL]
    compare: Compare = pearsons if ratings.interval else cohen_kappas
    among = (value for n in range(1, len(names)) for value in compare(people, n)[0][n + 1 :])
    return Agreement(
        ratings.label,
        ratings.interval,
        len(units),
        (_mean(compare(everyone, 0)[0][1:] if units else ()), _mean(among)),
        (_alpha(GradeList.of(couples, [0, 1]), ratings), _alpha(people, ratings)),
        float(leniency(everyone)[0]) if ratings.ordinal and units else math.nan,
    )


def agreement_table(found: Sequence[tuple[ModelLabel, Agreement]]) -> Table:
    kinds = sorted({each.is_interval for _label, each in found})
    pairwise = {False: ("kappa", _("Cohen's kappa")), True: ("pearson", _("Pearson's r"))}
    headings = [*(pairwise[kind] for kind in kinds), ("alpha", _("Krippendorff's alpha"))]
    sides = {"model": _("Model–people"), "people": _("People–people")}
    columns = [
        Column("model", _("Model"), numeric=False),
        Column("question", _("Question"), numeric=False),
        Column("units", _("Units")),
        *(
            Column(f"{key}-{side}", label, (heading,))
            for key, heading in headings
            for side, label in sides.items()
        ),
        Column("bias", _("Bias")),
        _label_column(),
    ]
    rows = []
    for label, each in found:
        pairs = (each.pairwise if kind == each.is_interval else (math.nan,) * 2 for kind in kinds)
        numbers = [*(value for pair in pairs for value in pair), *each.alpha, each.bias]
        names = Cell(label.name), Cell(each.label), Cell(each.units)
        rows.append(Row([*names, *map(_number, numbers), Cell(str(label))]))
    notes = [
        _(
            "Each row is on the units that both the model and a person graded, before "
            "adjudication. Kappa and r are means over pairs of assessors. A dash: too few grades, "
            "or all are the same."
        ),
        _(
            "Bias is how far the model's grades lie above people's. For marked errors, a lower "
            "penalty counts as a higher grade."
        ),
    ]
    return Table(_("Agreement of models with people"), columns, rows, list(map(Note, notes)))


def ranking_table(found: Sequence[tuple[ModelLabel, RunScores]], note: str) -> Table:
    columns = [
        Column("model", _("Model"), numeric=False),
        Column("measure", _("Measure"), numeric=False),
        Column("runs", _("Runs")),
        Column("tau", _("Kendall's tau")),
        Column("pearson", _("Pearson's r")),
        Column("accuracy", _("Pairs of runs in the same order")),
        _label_column(),
    ]
    rows = []
    for label, each in found:
        names = Cell(label.name), Cell(each.label), Cell(len(each.scores))
        rows.append(Row([*names, *_coefficients(each), Cell(str(label))]))
    return Table(_("Do models rank the runs as people do?"), columns, rows, [Note(note)])


def runs_table(label: ModelLabel, found: RunScores, names: Mapping[int, str], note: str) -> Table:
    sides = {"people": _("Assessors"), "model": str(label)}
    columns = [Column("run", _("Run"), numeric=False)]
    for key, heading in sides.items():
        columns += [Column(key, found.label, (heading,))]
        columns += [Column(f"{key}-rank", _("Rank"), (heading,))]
    scores = found.scores.values()
    places = (ranks([pair[side] for pair in scores], found.higher_is_better) for side in (0, 1))
    listed = sorted(zip(*places, map(names.__getitem__, found.scores), scores, strict=True))
    rows = [
        Row([Cell(name), Cell(people), Cell(people_rank), Cell(model), Cell(model_rank)])
        for people_rank, model_rank, name, (people, model) in listed
    ]
    title = _("The runs by people and by the model: {measure}").format(measure=found.label)
    return Table(title, columns, rows, [Note(note)])


def _coefficients(found: RunScores) -> Iterator[Cell]:
    both = np.array(list(found.scores.values()), float).reshape(-1, 2).round(TIE_DECIMALS)
    for coefficient in (kendall, pearson, pairwise_accuracy):
        if len(both) < 2:
            yield ABSENT
        else:
            yield _number(coefficient(both[:, :1], both[:, 1:], np.ones((1, len(both))))[0, 0])


def _alpha(grades: GradeList, ratings: Ratings) -> float:
    if ratings.interval:
        return interval_alpha(grades)
    return krippendorff_alpha(grades, ordinal=ratings.ordinal)


def _label_column() -> Column:
    """Return the column that says exactly which model it is. CSV has no notes for that."""
    return Column("label", _("Model and prompt"), numeric=False)


def _mean(values: Iterable[float]) -> float:
    defined = [value for value in values if not math.isnan(value)]
    return fmean(defined) if defined else math.nan


def _number(value: float) -> Cell:
    return ABSENT if math.isnan(value) else Cell(float(value))
