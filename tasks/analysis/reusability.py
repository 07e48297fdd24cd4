"""Whether qrels that were made from a pool are fair to a run that was not in it.

This is TREC's test of leaving out uniques: take away the documents that only one team gave to the
pool, score all runs again, and see how far that team's runs fall.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from scoring.ranks import TIE_DECIMALS, ranks
from scoring.statistics.coefficients import kendall
from tasks.i18n import gettext as _
from tasks.judging.pools import AnyPooling, Pair, Qrels, pair_unit
from tasks.tables.model import Cell, Column, Note, Row, Table

DECIMALS = 4


class TeamNumbers(NamedTuple):
    team: int
    pooled: int  # the judged pairs that it gave to the pool
    unique: int
    unique_relevant: int


class RunNumbers(NamedTuple):
    run: int
    team: int
    judged: Sequence[float | None]  # its judged share at each cut-off
    score: float | None
    without: Sequence[float | None]  # its score without each team's unique documents, in order


@dataclass(frozen=True)
class Reusability:
    """The numbers of a report. They are stored as JSON, and have ids in place of names."""

    cutoffs: Sequence[int | None]  # `None` is the whole ranking
    relevant: int
    teams: Sequence[TeamNumbers]
    runs: Sequence[RunNumbers]

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> "Reusability":
        teams = list(map(TeamNumbers._make, stored["teams"]))
        runs = list(map(RunNumbers._make, stored["runs"]))
        return cls(stored["cutoffs"], stored["relevant"], teams, runs)


class LeaveOut:
    """The qrels without each team's unique documents, on which it scores run after run."""

    def __init__(
        self,
        pooling: AnyPooling,
        gold: Any,
        given: Mapping[int, Collection[Pair]],
        teams: Sequence[int],
        from_rounds: Collection[Pair],
    ) -> None:
        """`given` has every team's pooled pairs. Only a pair `from_rounds` owes them its grade."""
        self._pooling, self._gold, self._qrels = pooling, gold, pooling.qrels(gold)
        givers = Counter(pair for pairs in given.values() for pair in pairs)
        self._teams, self._golds = list[TeamNumbers](), list[Any]()
        for team in teams:
            judged = [(i, name) for i, name in given[team] if name in self._qrels.get(i, ())]
            unique = [pair for pair in judged if givers[pair] == 1 and pair in from_rounds]
            relevant = sum(self._qrels[item][name] > 0 for item, name in unique)
            self._teams.append(TeamNumbers(team, len(judged), len(unique), relevant))
            self._golds.append(pooling.gold_without([pair_unit(*pair) for pair in unique], gold))

    def numbers(
        self,
        runs: Iterable[tuple[int, int, Any]],
        measure: str,
        part: str,
        cutoffs: Sequence[int | None],
    ) -> Reusability:
        """Score each run, which is its id, its team's and its answers. One is read at a time."""
        found, pooling = [], self._pooling
        for run, team, answers in runs:
            rankings = pooling.rankings(answers)
            judged = [_judged_share(rankings, self._qrels, cutoff) for cutoff in cutoffs]
            score = pooling.score(answers, self._gold, measure, part)
            without = [
                pooling.score(answers, gold, measure, part) if numbers.unique else score
                for numbers, gold in zip(self._teams, self._golds, strict=True)
            ]
            found.append(RunNumbers(run, team, judged, score, without))
        relevant = sum(grade > 0 for grades in self._qrels.values() for grade in grades.values())
        return Reusability(cutoffs, relevant, self._teams, found)


def _judged_share(
    rankings: Mapping[str, Sequence[str]], qrels: Qrels, cutoff: int | None
) -> float | None:
    flags = [name in qrels[item] for item in qrels for name in rankings.get(item, ())[:cutoff]]
    return sum(flags) / len(flags) if flags else None


class _Move(NamedTuple):
    """What becomes of a run without its own team's unique documents."""

    score: float | None
    rank: int | None
    score_drop: float | None
    rank_drop: int | None


class ReusabilityReport:
    def __init__(
        self, numbers: Reusability, label: str, runs: Mapping[int, str], teams: Mapping[int, str]
    ) -> None:
        """`label` is the measure's. `runs` and `teams` have the names, by id."""
        self._numbers, self._label, self._runs, self._teams = numbers, label, runs, teams
        self._scores = [run.score for run in numbers.runs]
        self._ranks = ranks(self._scores, higher_is_better=True)
        self._moves, self._taus = dict[int, _Move](), dict[int, float | None]()
        for index, team in enumerate(each.team for each in numbers.teams):
            scores = [run.without[index] for run in numbers.runs]
            self._taus[team] = _tau(self._scores, scores)
            after = zip(scores, ranks(scores, higher_is_better=True), strict=True)
            for run, was, (score, rank) in zip(numbers.runs, self._ranks, after, strict=True):
                if run.team == team and run.score is not None and score is not None:
                    drop = (rank or 0) - (was or 0)
                    self._moves[run.run] = _Move(score, rank, run.score - score, drop)

    def tables(self) -> dict[str, Table]:
        return {"teams": self._team_table(), "runs": self._run_table()}

    def _team_table(self) -> Table:
        documents, without = (_("Documents"),), (_("Without its unique documents"),)
        columns = [
            Column("team", _("Team"), numeric=False),
            Column("pooled", _("Pooled"), documents),
            Column("unique", _("Unique"), documents),
            Column("unique-relevant", _("Unique relevant"), documents),
            Column("tau", _("Kendall's tau"), without),
            Column(
                "score-drop", _("Largest drop in {measure}").format(measure=self._label), without
            ),
            Column("rank-drop", _("Largest drop in rank"), without),
        ]
        moves = defaultdict[int, list[_Move]](list)
        for run in self._numbers.runs:
            moves[run.team] += [self._moves[run.run]] if run.run in self._moves else []
        rows = []
        for team, *counts in sorted(
            self._numbers.teams, key=lambda each: (-each.unique_relevant, self._teams[each.team])
        ):
            score_drop = max((move.score_drop or 0.0 for move in moves[team]), default=None)
            rank_drop = max((move.rank_drop or 0 for move in moves[team]), default=None)
            drops = Cell(score_drop, DECIMALS), Cell(rank_drop)
            name, tau = Cell(self._teams[team]), Cell(self._taus[team])
            rows.append(Row([name, *map(Cell, counts), tau, *drops]))
        notes = [
            _(
                "A judged document is unique to a team if no other team gave it to that topic's "
                "pool. The qrels have {count} relevant documents, with a grade of 1 or more."
            ).format(count=Cell(self._numbers.relevant).text),
            _(
                "Kendall's tau compares the order of all runs by {measure} with their order "
                "without the team's unique documents. The drops are those of its own runs."
            ).format(measure=self._label),
        ]
        return Table(_("Reusability by team"), columns, rows, list(map(Note, notes)))

    def _run_table(self) -> Table:
        share, full = (_("Judged share"),), (_("With all qrels"),)
        without = (_("Without its team's unique documents"),)
        columns = [
            Column("run", _("Run"), numeric=False),
            *(
                Column(f"judged-{cutoff or 'all'}", f"@{cutoff}" if cutoff else _("All"), share)
                for cutoff in self._numbers.cutoffs
            ),
            Column("score", self._label, full),
            Column("place", _("Rank"), full),
            Column("score-without", self._label, without),
            Column("place-without", _("Rank"), without),
        ]
        rows = []
        for rank, run in sorted(
            zip(self._ranks, self._numbers.runs, strict=True),
            key=lambda pair: (pair[0] or math.inf, self._runs[pair[1].run]),
        ):
            move = self._moves.get(run.run, _Move(run.score, rank, 0, 0))  # if it was not pooled
            scores = (
                Cell(run.score, DECIMALS),
                Cell(rank),
                Cell(move.score, DECIMALS),
                Cell(move.rank),
            )
            rows.append(Row([Cell(self._runs[run.run]), *map(Cell, run.judged), *scores]))
        note = _(
            "The judged share is that of the run's documents, down to this rank, which the qrels "
            "have. It is over the judged topics."
        )
        return Table(_("Reusability by run"), columns, rows, [Note(note)])


def _tau(first: Sequence[float | None], second: Sequence[float | None]) -> float | None:
    x, y = (np.array(scores, float).round(TIE_DECIMALS)[:, None] for scores in (first, second))
    tau = float(kendall(x, y, np.ones((1, len(first))))[0, 0])
    return tau if math.isfinite(tau) else None
