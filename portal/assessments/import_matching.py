"""Finding the unit, the run and the assessor of each row of a spreadsheet."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from django.utils.translation import gettext_noop

from portal.accounts.models import User
from portal.assessments.assignments import teams_by_unit, teams_of_people
from portal.assessments.import_units import PairFinder, UnitFinder
from portal.assessments.models import Assessor, Assignment, Duty, Round
from portal.assessments.pool_matching import TWO_GRADES, DocumentFinder
from portal.assessments.subjects import Subject
from tasks.judging.base import Grades
from tasks.judging.files import ADJUDICATION, JudgmentLine, name_key
from tasks.judging.model_scores import MODEL_PREFIX
from tasks.problems import Fault, Findings, Refused

CONFLICT = Fault(
    "conflicting-rows",
    gettext_noop(
        "{assessor} gives this same response other grades for {run} ({place}). "
        "Make the two rows agree, or remove one."
    ),
)
REPEATED = Fault(
    "conflicting-rows",
    gettext_noop(
        "{assessor} has other grades for this run and item in an earlier row ({place}). "
        "Remove one of the rows."
    ),
)
OWN_TEAM = Fault(
    "own-team", gettext_noop("{assessor} is in a team that gave this response. Remove the row.")
)

MODELS_ROW = Fault(
    "models-row",
    gettext_noop("{assessor} is a model, and no person. Import its grades on the page Models."),
)


class RowKey(NamedTuple):
    """The ids of what a row grades, and of who grades it."""

    unit: int
    run: Subject | None  # none where the round makes gold, which has one verdict for all runs
    assessor: int | None  # none for an adjudication


class MatchedRow(NamedTuple):
    line: JudgmentLine
    run: Subject  # the one that the line names

    def with_grades(self, others: Grades) -> "MatchedRow":
        """Return the row, with these answers to the questions that it leaves out."""
        if others.keys() <= self.line.grades.keys():
            return self
        return self._replace(line=replace(self.line, grades={**others, **self.line.grades}))


def match_lines(
    round: Round, lines: Iterable[JudgmentLine], findings: Findings
) -> dict[RowKey, MatchedRow]:
    """Return the distinct rows by key, and add new assessors. Refuse if there are any problems."""
    lines = list(lines)
    units = unit_finder(round, lines)
    assessors = _AssessorFinder(round)
    distinct: dict[RowKey, MatchedRow] = {}
    for typed in map(assessors.anonymize, lines):
        try:
            line, unit, run = units.find(typed)
            assessor = None if line.status == ADJUDICATION else assessors.find(line, unit).pk
        except Refused as refusal:
            findings.refuse(*refusal.problems)
            continue
        key = RowKey(unit, None if round.makes_gold else run, assessor)
        first = distinct.setdefault(key, MatchedRow(line, run)).line
        if first.grades.items() <= {**first.grades, **line.grades}.items():
            # Another sheet of a workbook may answer other questions.
            distinct[key] = distinct[key].with_grades(line.grades)
        else:
            fault = TWO_GRADES if round.depth else CONFLICT if round.makes_gold else REPEATED
            findings.refuse(
                fault(line.place, assessor=first.assessor, run=first.run, place=first.place)
            )
    findings.raise_if_refused()
    return distinct


def unit_finder(
    round: Round, lines: Iterable[JudgmentLine]
) -> DocumentFinder | PairFinder | UnitFinder:
    if round.depth:
        return DocumentFinder(round)
    return PairFinder(round, lines) if round.form.is_pairwise else UnitFinder(round)


class _AssessorFinder:
    """Finds the assessor for a name: one of the round, a member of the campaign, or a new one."""

    def __init__(self, round: Round) -> None:
        self._round = round
        self._known = {name_key(assessor.name): assessor for assessor in round.assessors.all()}
        self._erased = list(round.erased_names.order_by("pk"))
        members = User.objects.filter(memberships__campaign=round.task.campaign)
        self._users = {name_key(user.username): user for user in members}
        self._team_of, self._teams = teams_of_people(round.task), teams_by_unit(round)
        held = Assignment.objects.filter(assessor__round=round)
        self._held = set(held.values_list("assessor", "unit"))

    def anonymize(self, line: JudgmentLine) -> JudgmentLine:
        """Return the row without the name and comment of a person who has been erased since."""
        if name_key(line.assessor) not in self._known:
            for erased in self._erased:
                if erased.was(line.assessor):
                    return replace(line, assessor=erased.alias, comment="")
        return line

    def find(self, line: JudgmentLine, unit: int) -> Assessor:
        name = name_key(line.assessor)
        if name not in self._known:
            if name.startswith(MODEL_PREFIX) and name not in self._users:
                raise Refused(MODELS_ROW(line.place.at("assessor"), assessor=line.assessor))
            self._known[name] = self._add(line.assessor, self._users.get(name))
        assessor = self._known[name]
        is_own = self._team_of.get(assessor.user_id) in self._teams[unit]
        if is_own and (assessor.pk, unit) not in self._held:
            raise Refused(OWN_TEAM(line.place.at("assessor"), assessor=assessor.name))
        return assessor

    def _add(self, name: str, user: User | None) -> Assessor:
        renamed = self._round.assessors.filter(user=user).first() if user else None
        return renamed or self._round.assessors.create(name=name, user=user, duty=Duty.IMPORTED)
