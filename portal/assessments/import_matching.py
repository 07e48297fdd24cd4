"""Finding the unit, the run and the assessor of each row of a spreadsheet."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from django.utils.translation import gettext_noop

from portal.accounts.models import User
from portal.assessments.assignments import teams_by_unit, teams_of_people
from portal.assessments.exporting import response_id
from portal.assessments.models import Assessor, Assignment, Duty, Round
from portal.assessments.pool_matching import TWO_GRADES, DocumentFinder
from portal.assessments.units import RunsByUnit, parsed_task
from tasks.judging.base import Grades
from tasks.judging.files import ADJUDICATION, JudgmentLine, name_key
from tasks.problems import Fault, Findings, Refused, quoted

UNKNOWN_RUN = Fault(
    "unknown-run",
    gettext_noop("{value} is not one of the runs to be judged. Correct it, or add that run first."),
)
NO_UNIT = Fault(
    "no-unit",
    gettext_noop(
        "{run} has nothing to judge for the item {value} here. Correct or remove the row."
    ),
)
SEVERAL_UNITS = Fault(
    "several-units",
    gettext_noop(
        "{run} has several responses to this item. Name one in a column “response”, or copy its "
        "“response_id” from the round's export."
    ),
)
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


class RowKey(NamedTuple):
    """The ids of what a row grades, and of who grades it."""

    unit: int
    run: int | None  # none where the round makes gold, which has one verdict for all runs
    assessor: int | None  # none for an adjudication


class MatchedRow(NamedTuple):
    line: JudgmentLine
    run: int  # the one that the line names

    def with_grades(self, others: Grades) -> "MatchedRow":
        """Return the row, with these answers to the questions that it leaves out."""
        if others.keys() <= self.line.grades.keys():
            return self
        return self._replace(line=replace(self.line, grades={**others, **self.line.grades}))


def match_lines(
    round: Round, lines: Iterable[JudgmentLine], runs: RunsByUnit, findings: Findings
) -> dict[RowKey, MatchedRow]:
    """Return the distinct rows by key, and add new assessors. Refuse if there are any problems."""
    units = DocumentFinder(round) if round.depth else _UnitFinder(round, runs)
    assessors = _AssessorFinder(round)
    distinct: dict[RowKey, MatchedRow] = {}
    for line in map(assessors.anonymize, lines):
        try:
            unit, run = units.find(line)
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


class _Listed(NamedTuple):
    pk: int
    item: str
    text: str
    key: str


class _UnitFinder:
    def __init__(self, round: Round, runs: RunsByUnit) -> None:
        self._task_type, self._sheet, _ = parsed_task(round.task)
        self._form, self._judging = round.form, round.judging
        self._runs = {name_key(run.name): run.pk for run in round.runs.select_related("team")}
        self._units: dict[tuple[int, str], list[_Listed]] = defaultdict(list)
        for unit in map(_Listed._make, round.units.values_list(*_Listed._fields)):
            for run in runs[unit.pk]:
                self._units[run, " ".join(unit.item.split())].append(unit)

    def find(self, line: JudgmentLine) -> tuple[int, int]:
        """Return the ids of the row's unit and run. Refuse a span outside the unit's texts."""
        run = self._runs.get(name_key(line.run))
        if run is None:
            raise Refused(UNKNOWN_RUN(line.place.at("run"), value=quoted(line.run)))
        found = self._units[run, line.item]
        found = found or self._units[run, self._task_type.find_item(line.item, self._sheet)]
        if not found:
            raise Refused(NO_UNIT(line.place.at("item"), run=line.run, value=quoted(line.item)))
        if len(found) > 1:
            named = [each for each in found if response_id(each.key) == line.response_id]
            found = named or [each for each in found if each.text.strip() == line.response]
        if len(found) != 1:
            raise Refused(SEVERAL_UNITS(line.place.at("item"), run=line.run))
        (unit,) = found
        if self._form.has_spans:
            texts = self._judging.texts(unit.item, unit.text, self._sheet)
            self._form.check(line.grades, texts, line.place)
        return unit.pk, run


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
            self._known[name] = self._add(line.assessor, self._users.get(name))
        assessor = self._known[name]
        is_own = self._team_of.get(assessor.user_id) in self._teams[unit]
        if is_own and (assessor.pk, unit) not in self._held:
            raise Refused(OWN_TEAM(line.place.at("assessor"), assessor=assessor.name))
        return assessor

    def _add(self, name: str, user: User | None) -> Assessor:
        renamed = self._round.assessors.filter(user=user).first() if user else None
        return renamed or self._round.assessors.create(name=name, user=user, duty=Duty.IMPORTED)
