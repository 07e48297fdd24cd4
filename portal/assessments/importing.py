"""Judgments that were made in a spreadsheet. An import is whole or nothing, and safe to repeat."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from django.db import transaction
from django.utils.translation import gettext_noop

from portal.accounts.models import User
from portal.assessments.models import Adjudication, Assessor, Assignment, Duty, Judgment, Round
from portal.assessments.pooling import materials, runs_by_unit
from portal.assessments.staffing import share_out, teams_by_unit, teams_of_people
from tasks.judging_files import ADJUDICATION, LEFT_OUT, JudgmentLine, read_judgments
from tasks.problems import Fault, Findings, Refused, quoted
from tasks.reading.files import File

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
    gettext_noop("{run} has several responses to this item. Name one in a column “response”."),
)
CONFLICT = Fault(
    "conflicting-rows",
    gettext_noop(
        "{assessor} gives this same response other grades for {run} ({place}). "
        "Make the two rows agree, or remove one."
    ),
)
OWN_TEAM = Fault(
    "own-team", gettext_noop("{assessor} is in a team that gave this response. Remove the row.")
)


class Imported(NamedTuple):
    added: int
    changed: int
    unchanged: int


def import_file(round: Round, file: File, organizer: User | None) -> Imported:
    findings = Findings()
    return import_lines(round, read_judgments(file, round.form, findings), findings, organizer)


@transaction.atomic
def import_lines(
    round: Round, lines: Iterable[JudgmentLine], findings: Findings, organizer: User | None
) -> Imported:
    """`findings` holds what reading the lines found, so that all problems are named at once."""
    round.lock()
    finder, people = _UnitFinder(round), _People(round)
    # By unit and assessor; an adjudication has no assessor.
    distinct: dict[tuple[int, Assessor | None], JudgmentLine] = {}
    for line in map(people.without_the_erased, lines):
        try:
            unit = finder.unit_of(line)
            assessor = None if line.status == ADJUDICATION else people.assessor_of(line, unit)
        except Refused as refusal:
            findings.refuse(*refusal.problems)
            continue
        first = distinct.setdefault((unit, assessor), line)
        if first.grades != line.grades:
            findings.refuse(
                CONFLICT(line.place, assessor=first.assessor, run=first.run, place=first.place)
            )
    findings.raise_if_refused()

    judged = {(unit, who): line for (unit, who), line in distinct.items() if who}
    ruled = {unit: line for (unit, who), line in distinct.items() if not who}
    replaced = [*_store_judgments(round, judged), *_store_adjudications(round, ruled)]
    done = Imported(replaced.count(False), replaced.count(True), len(distinct) - len(replaced))
    if replaced:
        action = gettext_noop("Imported {count} judgments into round {round} of {task}")
        round.log(organizer, action, count=len(replaced))
    share_out(round, afresh=bool(replaced))
    return done


def _store_judgments(
    round: Round, lines: Mapping[tuple[int, Assessor], JudgmentLine]
) -> list[bool]:
    """For each that is news, whether it replaces another."""
    known = Judgment.objects.filter(assessor__round=round, is_current=True)
    current = {(judgment.unit_id, judgment.assessor_id): judgment for judgment in known}
    new, old = [], []
    for (unit, assessor), line in lines.items():
        before = current.get((unit, assessor.pk))
        comment = line.comment or (before.comment if before else "")
        if not before or (before.grades, before.comment.strip()) != (line.grades, comment.strip()):
            fields = {"grades": line.grades, "comment": comment, "is_complete": True}
            new.append(Judgment(assessor=assessor, unit_id=unit, **fields))
            old.append(before)
    known.filter(pk__in=[before.pk for before in old if before]).update(is_current=False)
    Judgment.objects.bulk_create(new)
    held = (Assignment(assessor=judgment.assessor, unit_id=judgment.unit_id) for judgment in new)
    Assignment.objects.bulk_create(held, ignore_conflicts=True)
    left_out = {assessor.pk for (_, assessor), line in lines.items() if line.status == LEFT_OUT}
    round.assessors.filter(pk__in=left_out).update(left_out=True)
    return [before is not None for before in old]


def _store_adjudications(round: Round, lines: Mapping[int, JudgmentLine]) -> list[bool]:
    current = dict(round.adjudications.values_list("unit", "grades"))
    news = {unit: line for unit, line in lines.items() if current.get(unit) != line.grades}
    round.adjudications.filter(unit__in=news).delete()
    Adjudication.objects.bulk_create(
        Adjudication(
            round=round, unit_id=unit, name=line.assessor, grades=line.grades, comment=line.comment
        )
        for unit, line in news.items()
    )
    return [unit in current for unit in news]


class _UnitFinder:
    def __init__(self, round: Round) -> None:
        self._reader, self._sheet, _ = materials(round.task)
        self._runs = {run.name.casefold(): run.pk for run in round.runs.select_related("team")}
        self._units: dict[tuple[int, str], list[tuple[int, str]]] = defaultdict(list)
        runs = runs_by_unit(round)
        for unit, item, text in round.units.values_list("pk", "item", "text"):
            for run in runs[unit]:
                self._units[run, item].append((unit, text))

    def unit_of(self, line: JudgmentLine) -> int:
        run = self._runs.get(line.run.casefold())
        if run is None:
            raise Refused(UNKNOWN_RUN(line.place.at("run"), value=quoted(line.run)))
        found = self._units[run, self._reader.find_item(line.item, self._sheet)]
        if not found:
            raise Refused(NO_UNIT(line.place.at("item"), run=line.run, value=quoted(line.item)))
        if len(found) > 1:
            found = [(unit, text) for unit, text in found if text.strip() == line.response]
        if len(found) != 1:
            raise Refused(SEVERAL_UNITS(line.place.at("item"), run=line.run))
        return found[0][0]


class _People:
    """A name in a file is the round's assessor of that name, a member of the campaign, or new."""

    def __init__(self, round: Round) -> None:
        self._round = round
        self._known = {assessor.name.casefold(): assessor for assessor in round.assessors.all()}
        self._erased = list(round.erased_names.order_by("pk"))
        members = User.objects.filter(memberships__campaign=round.task.campaign)
        self._users = {user.username.casefold(): user for user in members}
        self._team_of, self._teams = teams_of_people(round.task), teams_by_unit(round)
        held = Assignment.objects.filter(assessor__round=round)
        self._held = set(held.values_list("assessor", "unit"))

    def without_the_erased(self, line: JudgmentLine) -> JudgmentLine:
        """A file from before an erasure brings back neither the name nor the comments."""
        if line.assessor.casefold() not in self._known:
            for erased in self._erased:
                if erased.was(line.assessor):
                    return replace(line, assessor=erased.alias, comment="")
        return line

    def assessor_of(self, line: JudgmentLine, unit: int) -> Assessor:
        name = line.assessor.casefold()
        if name not in self._known:
            self._known[name] = self._enlist(line.assessor, self._users.get(name))
        assessor = self._known[name]
        is_own = self._team_of.get(assessor.user_id) in self._teams[unit]
        if is_own and (assessor.pk, unit) not in self._held:
            raise Refused(OWN_TEAM(line.place.at("assessor"), assessor=assessor.name))
        return assessor

    def _enlist(self, name: str, user: User | None) -> Assessor:
        renamed = self._round.assessors.filter(user=user).first() if user else None
        return renamed or self._round.assessors.create(name=name, user=user, duty=Duty.IMPORTED)
