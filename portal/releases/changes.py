"""Compares a release with the previous one. It reads their records, and no current data.

The changes are stored when a release is created: two records are too much for a request.
"""

import json
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import chain, islice
from sys import intern
from typing import Any

from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext as _

from portal.campaigns import storage
from portal.releases.archive.record import Ranking, Record, Run, Task
from portal.results.what_moved import Move, changed_scores, moves_table
from scoring.ranks import ranks
from tasks.judging.base import Form
from tasks.judging.model_scores import gold_note
from tasks.judging.questions import Reading
from tasks.judging.scores import answered_readings
from tasks.scheme import WHOLE
from tasks.tables.csv import csv_file, inert_text
from tasks.tables.model import Cell, Table
from tasks.tables.results import ABSENT
from tasks.tables.serialization import from_data, to_data

DECIMALS = 4
EXACT_DECIMALS = 12
MOST_EXTERNAL_TABLES = 10  # a script may have hundreds of measures, and the CSV has them all
RANK_COLUMNS = ("run", "rank-before", "rank-after", "score-before", "score-after")
SCORE_COLUMNS = ("run", "score-before", "score-after")
NO_RANKS = (None, None)
CSV_HEADER = ("Task", "Run", "Variant", "Measure", "Before", "After")


@dataclass(frozen=True)
class Section:
    """What the page says of one task. Releases keep it for ever, so a new field needs a default."""

    title: str
    remark: str
    sentences: Sequence[str] = ()
    tables: Sequence[Table] = ()


class CompactTask:
    """A recorded task with its bulk compressed, since memory cannot hold two whole records."""

    def __init__(self, task: Task) -> None:
        """This empties the given task's rounds and breakdowns."""
        self.task, self.judgments = task, _grades(task)
        self._runs = {r.name: zlib.compress(r.model_dump_json().encode(), 1) for r in task.runs}
        self.form = Form.joint(r.form for r in task.rounds if r.outcome == "measures")
        self.models = set(task.model_labels())
        task.rounds = []
        for scoring in (scoring for run in task.runs for scoring in run.scorings):
            scoring.breakdowns = {}

    def scores(self, name: str) -> dict[tuple[str, str], float | None]:
        """Return a run's scores by variant and measure. The primary variant has no name."""
        run = Run.model_validate_json(zlib.decompress(self._runs[name]))
        own = (run.scorings[0].breakdowns if run.scorings else {}) | run.scores
        variants = {"": own} | {s.variant: s.breakdowns | s.measures for s in run.scorings[1:]}
        return {(v, name): x for v, values in variants.items() for name, x in values.items()}


CompactRecord = Mapping[object, CompactTask]  # by the task's id


def compact(record: Record, task_ids: Mapping[str, int]) -> CompactRecord:
    """Return the record in the form that is compared. The record cannot be used afterwards."""
    return {task_ids.get(task.name, task.name): CompactTask(task) for task in record.tasks}


def read_compact(record_digest: str, task_ids: Mapping[str, int]) -> CompactRecord:
    with storage.opened(record_digest) as stream:
        return compact(Record.read(stream), task_ids)


def store_changes(before: CompactRecord, after: CompactRecord) -> tuple[str, str]:
    """Store the page's sections in every language, and the CSV. Return the digests of the two."""
    tasks = [_TaskChanges(before[key], after[key]) for key in after if key in before]
    added = [_title(each.task) for key, each in after.items() if key not in before]
    gone = [_title(each.task) for key, each in before.items() if key not in after]
    by_language = {}
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            sections = [task.section() for task in tasks]
            sections += [Section(title, _("This task is new in this release.")) for title in added]
            sections += [Section(title, _("This task is not in this release.")) for title in gone]
        by_language[language] = to_data(sections)
    scores = csv_file(chain([CSV_HEADER], *(task.csv_rows() for task in tasks)))
    return storage.put(json.dumps(by_language).encode()), storage.put(scores)


def stored_sections(digest: str) -> list[Section]:
    """Return the sections that `store_changes` stored, in the reader's language."""
    by_language = json.loads(storage.get(digest))
    data = by_language.get(translation.get_language(), by_language["en"])
    return [from_data(Section, section) for section in data]


class _TaskChanges:
    """The differences in a task that both releases have."""

    def __init__(self, before: CompactTask, after: CompactTask) -> None:
        self._before, self._after, self.old, self.new = before, after, before.task, after.task
        self.pairs = _pair_runs(self.old.runs, self.new.runs)

    def section(self) -> Section:
        sentences = [*self._basis(), *self._external(), *self._runs(), *self._judgments()]
        sentences += [*self._models(), *self._scores()]
        tables = [*self._rank_tables(), *islice(self._external_tables(), MOST_EXTERNAL_TABLES)]
        if not (sentences or tables):
            remark = _("Its gold, runs, judgments, scores and ranks are the same.")
            return Section(_title(self.new), remark)
        return Section(_title(self.new), "", sentences, tables)

    def csv_rows(self) -> Iterator[list[str]]:
        """Yield a row for each changed score. New gold may change a million."""
        for old, new in self.pairs:
            both = self._before.scores(old.name), self._after.scores(new.name)
            for key in changed_scores(*both):
                labels = map(inert_text, (self.new.name, new.name, *key))
                yield [*labels, *(_cell(scores, key, EXACT_DECIMALS).text for scores in both)]

    @cached_property
    def _changed_by_run(self) -> Counter[str]:
        return Counter(run for _task, run, *_rest in self.csv_rows())

    def _rank_tables(self) -> Iterator[Table]:
        """Yield a table for each ranking, with the runs whose rank or score in it has moved."""
        earlier = {ranking.measure: ranking.ranks for ranking in self.old.rankings}
        primary = self.old.rankings[0].ranks if self.old.rankings else {}
        rankings = list(self.new.rankings)
        # The form's last question ranks the table of human scores.
        scores = [run.human for run in (*self.old.runs, *self.new.runs)]
        readings = answered_readings(self._after.form, scores)
        readings = readings or answered_readings(self._before.form, scores)
        for reading in [reading for reading in readings if reading.role == "main"][-1:]:
            if reading.name not in earlier:
                earlier[reading.name] = _human_ranking(self.old, reading).ranks
            if all(ranking.measure != reading.name for ranking in rankings):
                rankings.append(_human_ranking(self.new, reading))
        for ranking in rankings:
            if moves := list(self._moves(earlier.get(ranking.measure, primary), ranking)):
                yield moves_table(ranking.label, ranking.label, moves).with_columns(RANK_COLUMNS)

    def _external_tables(self) -> Iterator[Table]:
        """Yield a table for each external measure that ranks no table above, and has moved."""
        earlier = _external_labels(self.old).keys() - {r.measure for r in self.new.rankings}
        scores = [(new.name, old.scores, new.scores) for old, new in self.pairs]
        changed = [(run, old, new, set(changed_scores(old, new))) for run, old, new in scores]
        for name, label in _external_labels(self.new).items():
            moves = [
                Move(Cell(run), (_cell(old, name, DECIMALS), _cell(new, name, DECIMALS)), NO_RANKS)
                for run, old, new, names in changed
                if name in names
            ]
            if moves and name in earlier:
                yield moves_table(label, label, moves).with_columns(SCORE_COLUMNS)

    def _moves(self, old_ranks: Mapping[str, int], ranking: Ranking) -> Iterator[Move]:
        name, last = ranking.measure, len(self.new.runs) + 1
        for old, new in sorted(self.pairs, key=lambda pair: ranking.ranks.get(pair[1].name, last)):
            places = old_ranks.get(old.name), ranking.ranks.get(new.name)
            if places[0] != places[1] or name in changed_scores(old.scores, new.scores):
                scores = _cell(old.scores, name, DECIMALS), _cell(new.scores, name, DECIMALS)
                yield Move(Cell(new.name), scores, places)

    def _basis(self) -> Iterator[str]:
        old, new = (task.basis.gold_version if task.basis else "–" for task in (self.old, self.new))
        if old != new:
            yield _("The gold went from version {old} to version {new}.").format(old=old, new=new)
        before, after = (
            _settings(task.basis.signature) if task.basis else set()
            for task in (self.old, self.new)
        )
        if before and after and before != after:
            wording = _("The scorer or its options changed: {old} became {new}.")
            yield wording.format(old=_join(before - after), new=_join(after - before))
        old, new = (_join(r.label for r in task.rankings) for task in (self.old, self.new))
        if old != new:
            yield _("Runs are ranked by {new}, and were ranked by {old}.").format(old=old, new=new)

    def _external(self) -> Iterator[str]:
        before, after = _script_settings(self.old), _script_settings(self.new)
        for script in (name for name in after if before.get(name, after[name]) != after[name]):
            old, new = before[script] - after[script], after[script] - before[script]
            wording = _("The script {script} changed: {old} became {new}.")
            yield wording.format(script=script, old=_join(old), new=_join(new))
        earlier, later = _external_labels(self.old).keys(), _external_labels(self.new).keys()
        if added := later - earlier:
            yield _("External measures added: {measures}").format(measures=_join(added))
        if gone := earlier - later:
            yield _("External measures that are gone: {measures}").format(measures=_join(gone))

    def _runs(self) -> Iterator[str]:
        added = {run.name for run in self.new.runs} - {new.name for _old, new in self.pairs}
        gone = {run.name for run in self.old.runs} - {old.name for old, _new in self.pairs}
        renamed = [f"{old.name} → {new.name}" for old, new in self.pairs if old.name != new.name]
        wordings = {
            _("Runs added: {runs}"): added,
            _("Runs that are gone: {runs}"): gone,
            _("Runs renamed: {runs}"): renamed,
        }
        yield from (text.format(runs=_join(runs)) for text, runs in wordings.items() if runs)

    def _judgments(self) -> Iterator[str]:
        before, after = self._before.judgments, self._after.judgments
        counts = Counter(
            "added" if key not in before else "gone" if key not in after else "changed"
            for key in before | after
            if before.get(key) != after.get(key)
        )
        if self.old.average_over != self.new.average_over:
            wording = _("The tag that human scores are averaged over changed: {old} became {new}.")
            yield wording.format(old=self.old.average_over or "–", new=self.new.average_over or "–")
        if counts:
            wording = _("Judgments: {added} added, {changed} changed, {gone} gone.")
            yield wording.format_map(counts)

    def _models(self) -> Iterator[str]:
        before, after = self._before.models, self._after.models
        if added := [str(label) for label in after - before]:
            yield _("Grades added that are not people's: {models}").format(models=_join(added))
        old, new = (task.basis.models if task.basis else [] for task in (self.old, self.new))
        if new and old != new:
            yield gold_note([(each.label, each.grades) for each in new])

    def _scores(self) -> Iterator[str]:
        if counts := self._changed_by_run:
            wording = _("Scores that changed: {count}. Runs affected: {runs}.")
            yield wording.format(count=counts.total(), runs=len(counts))


def _grades(task: Task) -> dict[object, str]:
    """Return each assessor's grades of each response: several, if they differ between runs."""
    found: dict[object, str] = {}
    for round in task.rounds:
        for unit in round.units:
            for assessor, grades in {**unit.judgments, "": unit.adjudication}.items():
                if grades:
                    key = round.number, unit.item, unit.key + unit.other_key, assessor
                    given = {*found.get(key, "").splitlines(), repr(sorted(grades.items()))}
                    found[key] = intern("\n".join(sorted(given)))
    return found


def _pair_runs(olds: Sequence[Run], news: Sequence[Run]) -> list[tuple[Run, Run]]:
    """Match runs by their files and time of receipt, since a team may have another code by now."""
    pairs: list[tuple[Run, Run]] = []
    unpaired = list(olds)
    for key in (lambda run: (run.name, _identity(run)), _identity):
        paired = {new.name for _old, new in pairs}
        for new in (run for run in news if run.name not in paired):
            if old := next((run for run in unpaired if key(run) == key(new)), None):
                unpaired.remove(old)
                pairs.append((old, new))
    return pairs


def _human_ranking(task: Task, reading: Reading) -> Ranking:
    """Rank the official runs that answer the whole task. A record lacks these ranks."""
    official = task.rankings[0].ranks if task.rankings else {}
    runs = [run for run in task.runs if run.name in official and _is_complete(run)]
    found = ranks([run.human.get(reading.name) for run in runs], reading.higher_is_better)
    return Ranking(
        measure=reading.name,
        label=f"{_('Quality questions')}: {reading.label}",
        higher_is_better=reading.higher_is_better,
        ranks={run.name: rank for run, rank in zip(runs, found, strict=True) if rank},
    )


def _is_complete(run: Run) -> bool:
    answered, total = run.scorings[0].coverage.get(WHOLE, (0, 0)) if run.scorings else (0, 0)
    return answered == total


def _title(task: Task) -> str:
    return f"{task.title}, {task.settings['phase_title']}"


def _identity(run: Run) -> object:
    return datetime.fromisoformat(run.received), [file.sha256 for file in run.files]


def _cell(scores: Mapping[Any, float | None], key: object, decimals: int) -> Cell:
    return Cell(scores[key], decimals) if key in scores else ABSENT


def _settings(signature: str) -> set[str]:
    return {part for part in signature.split("|") if not part.startswith("gold:")}


def _script_settings(task: Task) -> dict[str, set[str]]:
    return {s.script: _settings(s.signature) for run in task.runs for s in run.script_scorings}


def _external_labels(task: Task) -> dict[str, str]:
    """Return the label of each external measure that some run has, by its name."""
    present = {name for run in task.runs for name in run.scores} if task.columns else set()
    return {column["name"]: column["label"] for column in task.columns if column["name"] in present}


def _join(names: Iterable[str]) -> str:
    return ", ".join(sorted(names)) or "–"
