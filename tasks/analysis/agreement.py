"""The agreement report's tables: by question, by person, and by pair of people."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from statistics import fmean

import numpy as np

from scoring.statistics.agreement import (
    GradeList,
    cohen_kappas,
    interval_alpha,
    krippendorff_alpha,
    leniency,
    pearsons,
)
from tasks.analysis.ratings import Annotations, Ratings
from tasks.i18n import gettext as _
from tasks.tables.model import Cell, Column, Note, Row, Table
from tasks.tables.results import ABSENT

Pair = tuple[int, int]


class _Question:
    def __init__(self, ratings: Ratings, people: Sequence[str]) -> None:
        grades = GradeList.of(ratings.units, people)
        self.label, self.ordinal, self.interval = ratings.label, ratings.ordinal, ratings.interval
        if self.interval:  # two people hardly ever give the same number, so kappa says nothing
            self.alpha, compare, self.scale = interval_alpha(grades), pearsons, _("interval")
        else:
            self.alpha, compare = krippendorff_alpha(grades, ordinal=self.ordinal), cohen_kappas
            self.scale = _("ordinal") if self.ordinal else _("nominal")
        self.leniency = leniency(grades)
        self.sizes = [len(unit) for unit in ratings.units if len(unit) > 1]  # of the shared units
        found = [compare(grades, person) for person in range(len(people))]
        self.overlap = np.array([both for _values, both in found])  # people × people
        values = [own.tolist() for own, _both in found]
        pairs = combinations(range(len(people)), 2)
        self.by_pair = {(a, b): values[a][b] for a, b in pairs if self.overlap[a, b]}


class AgreementReport:
    def __init__(
        self, annotations: Annotations, person: str, seconds: Mapping[str, float] | None = None
    ) -> None:
        """`person` is the header above the names. `seconds` is each person's time per unit."""
        names = {name for r in annotations.ratings for unit in r.units for name in unit}
        # By length too, so that judge2 comes before judge10.
        self._people = sorted(names, key=lambda n: (n.rstrip("0123456789").casefold(), len(n), n))
        self._questions = [_Question(ratings, self._people) for ratings in annotations.ratings]
        self._graded = [question for question in self._questions if not question.interval]
        self._measured = [question for question in self._questions if question.interval]
        self._note, self._person, self._seconds = annotations.note, person, seconds

    def tables(self) -> dict[str, Table]:
        return {
            "questions": self.by_question(),
            "people": self._by_person(),
            "pairs": self._pairs(),
        }

    def by_question(self) -> Table:
        columns = [
            Column("question", _("Question"), numeric=False),
            Column("alpha", _("Krippendorff's alpha")),
            Column("scale", _("Scale"), numeric=False),
            *([Column("kappa", _("Mean Cohen's kappa"))] if self._graded else []),
            *([Column("pearson", _("Mean Pearson's r"))] if self._measured else []),
            Column("units", _("Units")),
            Column("grades", _("Grades")),
        ]
        rows, undefined = [], False
        for question in self._questions:
            alpha, sizes = question.alpha, question.sizes
            undefined |= math.isnan(alpha)
            cells = [Cell(question.label), _number(alpha), Cell(question.scale)]
            for alike in filter(None, (self._graded, self._measured)):
                cells.append(_mean(question.by_pair.values()) if question in alike else ABSENT)
            rows.append(Row([*cells, Cell(len(sizes)), Cell(sum(sizes))]))
        notes = [
            _("1 is full agreement, and 0 is chance. Only units with two grades or more count."),
            _("A dash: no unit has two grades, or all grades are the same.") if undefined else "",
            self._note,
        ]
        return Table(_("Agreement by question"), columns, rows, [Note(n) for n in notes if n])

    def _by_person(self) -> Table:
        ordinal = [question for question in self._questions if question.ordinal]
        columns = [Column("person", self._person, numeric=False), Column("units", _("Units"))]
        columns += [Column("pace", _("Seconds per unit"))] if self._seconds else []
        columns += _question_columns("leniency", _("Leniency"), ordinal)
        columns += _question_columns("kappa", _("Mean Cohen's kappa"), self._graded)
        columns += _question_columns("pearson", _("Mean Pearson's r"), self._measured)

        rows = []
        for index, name in enumerate(self._people):
            cells = [Cell(name), self._overlap((index, index))]
            if self._seconds:
                cells.append(_number(self._seconds.get(name, math.nan), decimals=1))
            cells += [_number(question.leniency[index], decimals=2) for question in ordinal]
            cells += [
                _mean(value for pair, value in question.by_pair.items() if index in pair)
                for question in (*self._graded, *self._measured)
            ]
            rows.append(Row(cells))
        notes = []
        if ordinal:
            notes.append(
                _("Leniency is how far a person's grades lie above others' for the same units.")
            )
        if self._measured:
            notes.append(_("For marked errors, a lower penalty counts as a higher grade."))
        if self._seconds:
            notes.append(_("Seconds are a median. Imported grades have none."))
        return Table(_("Each person against the others"), columns, rows, [Note(n) for n in notes])

    def _pairs(self) -> Table:
        columns = [
            Column("first", self._person, numeric=False),
            Column("second", _("Compared with"), numeric=False),
            Column("units", _("Shared units")),
            *_question_columns("kappa", _("Cohen's kappa"), self._graded),
            *_question_columns("pearson", _("Pearson's r"), self._measured),
        ]
        rows, questions = [], [*self._graded, *self._measured]
        for pair in sorted({pair for question in questions for pair in question.by_pair}):
            names = [Cell(self._people[index]) for index in pair]
            values = [_number(question.by_pair.get(pair, math.nan)) for question in questions]
            rows.append(Row([*names, self._overlap(pair), *values]))
        note = Note(
            _("Kappa is unweighted. It is undefined where both always gave the same grade.")
        )
        return Table(_("Agreement by pair"), columns, rows, [note] if self._graded else [])

    def _overlap(self, pair: Pair) -> Cell:
        # Questions may have different units, such as turns and dialogues. The first one decides.
        return Cell(int(next(q.overlap[pair] for q in self._questions if q.overlap[pair])))


def _question_columns(key: str, heading: str, questions: Sequence[_Question]) -> list[Column]:
    return [Column(f"{key}{n}", question.label, (heading,)) for n, question in enumerate(questions)]


def _number(value: float, decimals: int = 3) -> Cell:
    return ABSENT if math.isnan(value) else Cell(float(value), decimals)


def _mean(values: Iterable[float]) -> Cell:
    defined = [value for value in values if not math.isnan(value)]
    return Cell(fmean(defined)) if defined else ABSENT
