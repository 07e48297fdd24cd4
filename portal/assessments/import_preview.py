"""What an import would change, and which of its rows are older than what is stored."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from portal.assessments.import_matching import MatchedRow, RowKey
from portal.assessments.models import Adjudication, Assessor, Judgment, Round
from portal.assessments.subjects import SubjectsByUnit, named_by
from portal.assessments.versions import RowVersion
from portal.digests import short_digest
from tasks.judging.base import Grades
from tasks.judging.files import COUNTED, LEFT_OUT, JudgmentLine
from tasks.problems import Problem


class GradeChange(NamedTuple):
    key: RowKey
    line: JudgmentLine
    before: Judgment | Adjudication | None
    is_older: bool  # the round has changed since the line was written

    @property
    def comment(self) -> str:
        """The comment to store. An empty cell keeps a judgment's comment."""
        stored = self.before.comment if self.before and self.key.assessor else ""
        return self.line.comment or stored


class StatusChange(NamedTuple):
    assessor: Assessor
    line: JudgmentLine
    is_older: bool

    @property
    def leaves_out(self) -> bool:
        return self.line.status == LEFT_OUT


class ImportPlan:
    def __init__(
        self,
        round: Round,
        lines: Mapping[RowKey, MatchedRow],
        runs: SubjectsByUnit,
        is_campaign_file: bool,
        warnings: Sequence[Problem],
    ) -> None:
        self.round, self.lines, self.runs = round, lines, runs
        self.is_campaign_file, self.warnings = is_campaign_file, warnings
        self._assessors = round.assessors.in_bulk()
        self._read_stored()
        changes = (self._grade_change(key) for key in lines)
        self.grades = [change for change in changes if change]
        self.statuses = self._status_changes()

    @property
    def unchanged(self) -> int:
        return len(self.lines) - len(self.grades)

    @property
    def older(self) -> list[GradeChange | StatusChange]:
        changes: list[GradeChange | StatusChange] = [*self.statuses, *self.grades]
        return [change for change in changes if change.is_older]

    @property
    def version(self) -> str:
        """A digest that is equal only for plans that make the same changes."""
        grades = [
            (str(c.line.place), c.line.grades, c.comment, c.before and c.before.grades, c.is_older)
            for c in self.grades
        ]
        return short_digest(
            grades, [(c.assessor.name, c.leaves_out, c.is_older) for c in self.statuses]
        )

    def _read_stored(self) -> None:
        round = self.round
        self.current: dict[RowKey, Judgment | Adjudication] = {}
        self._earlier: dict[RowKey, list[tuple[Grades, str]]] = defaultdict(list)
        for judgment in Judgment.objects.filter(assessor__round=round):
            key = RowKey(judgment.unit_id, named_by(judgment), judgment.assessor_id)
            self._earlier[key].append((judgment.grades, judgment.comment))
            if judgment.is_current:
                self.current[key] = judgment
        for adjudication in round.adjudications.all():
            key = RowKey(adjudication.unit_id, named_by(adjudication), None)
            self.current[key] = adjudication
            self._earlier[key].append((adjudication.grades, ""))
        for each in round.earlier_adjudications.all():
            self._earlier[RowKey(each.unit_id, named_by(each), None)].append((each.grades, ""))

        # An earlier version stored imported rows with no run. The same file now replaces them.
        self.superseded: list[Judgment | Adjudication] = []
        for key, (line, _run) in self.lines.items():
            found = self.current.get(shared := key._replace(run=None))
            if not (isinstance(found, Judgment) and found.run_is_unknown):
                continue
            if key.run and found.grades == line.grades and not line.version:
                self.superseded.append(self.current.pop(shared))
                del self._earlier[shared]

    def _before(self, key: RowKey) -> Judgment | Adjudication | None:
        return self.current.get(key) or self.current.get(key._replace(run=None))

    def _grade_change(self, key: RowKey) -> GradeChange | None:
        before = self._before(key)  # its answers stay where the row leaves a question out
        line = self.lines[key].with_grades(before.grades if before else {}).line
        has_same_grades = before is not None and before.grades == line.grades
        if before and has_same_grades and _words(line.comment) in ("", _words(before.comment)):
            return None
        earlier = [*self._earlier[key], *self._earlier[key._replace(run=None)]]
        if versions := self._versions(key):
            is_older = versions[0].values != versions[1].values
        elif isinstance(before, Adjudication) and before.user_id:
            is_older = True  # it was made on the site, and the row has no version to compare
        elif has_same_grades:
            is_older = any(_words(comment) == _words(line.comment) for _grades, comment in earlier)
        else:
            is_older = any(grades == line.grades for grades, _comment in earlier)
        return GradeChange(key, line, before, is_older)

    def _status_changes(self) -> list[StatusChange]:
        changes: dict[int, StatusChange] = {}
        for key, (line, _run) in self.lines.items():
            if key.assessor is None or line.status not in (COUNTED, LEFT_OUT):
                continue
            assessor, leaves_out = self._assessors[key.assessor], line.status == LEFT_OUT
            if leaves_out == assessor.left_out or key.assessor in changes:
                continue
            if versions := self._versions(key):
                is_older = versions[0].left_out != versions[1].left_out
            else:
                is_repeated = leaves_out == assessor.left_out_in_campaign_file
                is_older = self.is_campaign_file and is_repeated
            changes[key.assessor] = StatusChange(assessor, line, is_older)
        return list(changes.values())

    def _versions(self, key: RowKey) -> tuple[RowVersion, RowVersion] | None:
        """Return the row's version and the stored one, if this round exported this very row."""
        line, run = self.lines[key]
        if (exported := RowVersion.read(line.version)) is None:
            return None
        before = self._before(key)
        is_partial = isinstance(before, Judgment) and not before.is_complete  # exported as empty
        grades, comment = (before.grades, before.comment) if before and not is_partial else ({}, "")
        left_out = key.assessor is not None and self._assessors[key.assessor].left_out
        stored = RowVersion.of(self.round, (key.unit, run, key.assessor), grades, comment, left_out)
        return (exported, stored) if exported.subject == stored.subject else None


def _words(comment: str) -> str:
    """Return the comment without what spreadsheets change: spacing, and a formula's quote."""
    return " ".join(comment.split()).lstrip("' ")
