"""Judgments that were made in a spreadsheet. An import is whole or nothing, and safe to repeat."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from django.db import transaction
from django.utils.translation import gettext_noop

from portal.accounts.models import User
from portal.assessments.models import Adjudication, Assessor, Assignment, Duty, Judgment, Round
from portal.assessments.pooling import materials, runs_by_unit
from portal.assessments.staffing import share_out, teams_by_unit, teams_of_people
from tasks.judging_files import ADJUDICATION, LEFT_OUT, JudgmentLine, name_key, read_judgments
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


class Imported(NamedTuple):
    added: int
    changed: int
    unchanged: int


class _Key(NamedTuple):
    """What a line grades, and who grades it."""

    unit: int
    run: int | None  # none where the round makes gold, which has one verdict for all runs
    assessor: int | None  # none for an adjudication


def import_file(round: Round, file: File, organizer: User | None) -> Imported:
    findings = Findings()
    return import_lines(round, read_judgments(file, round.form, findings), findings, organizer)


@transaction.atomic
def import_lines(
    round: Round, lines: Iterable[JudgmentLine], findings: Findings, organizer: User | None
) -> Imported:
    """`findings` holds what reading the lines found, so that all problems are named at once."""
    round.lock()
    runs = runs_by_unit(round)
    finder, people = _UnitFinder(round, runs), _People(round)
    distinct: dict[_Key, JudgmentLine] = {}
    for line in map(people.without_the_erased, lines):
        try:
            unit, run = finder.find(line)
            assessor = None if line.status == ADJUDICATION else people.assessor_of(line, unit).pk
        except Refused as refusal:
            findings.refuse(*refusal.problems)
            continue
        first = distinct.setdefault(_Key(unit, None if round.makes_gold else run, assessor), line)
        if first.grades != line.grades:
            fault = CONFLICT if round.makes_gold else REPEATED
            findings.refuse(
                fault(line.place, assessor=first.assessor, run=first.run, place=first.place)
            )
    findings.raise_if_refused()

    judged = {key: line for key, line in distinct.items() if key.assessor}
    ruled = {key: line for key, line in distinct.items() if not key.assessor}
    if not round.makes_gold:
        _retire_unknown_runs(round, judged)
    replaced = [*_store_judgments(round, judged, runs), *_store_adjudications(round, ruled)]
    done = Imported(replaced.count(False), replaced.count(True), len(distinct) - len(replaced))
    if replaced:
        action = gettext_noop("Imported {count} judgments into round {round} of {task}")
        round.log(organizer, action, count=len(replaced))
    share_out(round, afresh=bool(replaced))
    return done


def _retire_unknown_runs(round: Round, lines: Mapping[_Key, JudgmentLine]) -> None:
    """Where a file comes again whose judgments were stored with no run, its lines replace them."""
    given = defaultdict(list)
    for key, line in lines.items():
        given[key.unit, key.assessor].append(line.grades)
    unknown = round.judgments().filter(run_is_unknown=True)
    again = [j.pk for j in unknown if j.grades in given[j.unit_id, j.assessor_id]]
    Judgment.objects.filter(pk__in=again).update(is_current=False)


def _store_judgments(
    round: Round, lines: Mapping[_Key, JudgmentLine], runs: Mapping[int, Sequence[int]]
) -> list[bool]:
    """Stores the lines that change something. Returns, for each, whether it replaces another."""
    known = Judgment.objects.filter(assessor__round=round, is_current=True)
    current = {_Key(j.unit_id, j.run_id, j.assessor_id): j for j in known}
    new, replaces = {}, []
    for key, line in lines.items():
        before = current.get(key) or current.get(key._replace(run=None))
        comment = line.comment or (before.comment if before else "")
        if not before or (before.grades, before.comment.strip()) != (line.grades, comment.strip()):
            ids = {"unit_id": key.unit, "run_id": key.run, "assessor_id": key.assessor}
            new[key] = Judgment(**ids, grades=line.grades, comment=comment, is_complete=True)
            replaces.append(before is not None)

    old, stored = {current[key].pk for key in new if key in current}, current.keys() | new.keys()
    for key in new:
        # A judgment for all runs stays current while it still counts for one of them.
        shared = current.get(key._replace(run=None))
        if shared and all(key._replace(run=run) in stored for run in runs[key.unit]):
            old.add(shared.pk)
    known.filter(pk__in=old).update(is_current=False)
    Judgment.objects.bulk_create(new.values())
    held = (Assignment(assessor_id=j.assessor_id, unit_id=j.unit_id) for j in new.values())
    Assignment.objects.bulk_create(held, ignore_conflicts=True)
    left_out = {k.assessor for k, line in lines.items() if k.assessor and line.status == LEFT_OUT}
    round.assessors.filter(pk__in=left_out).update(left_out=True)
    return replaces


def _store_adjudications(round: Round, lines: Mapping[_Key, JudgmentLine]) -> list[bool]:
    current = {
        _Key(found.unit_id, found.run_id, None): found for found in round.adjudications.all()
    }
    new, replaces = {}, []
    for key, line in lines.items():
        before = current.get(key) or current.get(key._replace(run=None))
        if not before or before.grades != line.grades:
            fields = {"name": line.assessor, "grades": line.grades, "comment": line.comment}
            new[key] = Adjudication(round=round, unit_id=key.unit, run_id=key.run, **fields)
            replaces.append(before is not None)
    round.adjudications.filter(pk__in=[current[key].pk for key in new if key in current]).delete()
    Adjudication.objects.bulk_create(new.values())
    return replaces


class _UnitFinder:
    def __init__(self, round: Round, runs: Mapping[int, Sequence[int]]) -> None:
        self._reader, self._sheet, _ = materials(round.task)
        self._runs = {name_key(run.name): run.pk for run in round.runs.select_related("team")}
        self._units: dict[tuple[int, str], list[tuple[int, str]]] = defaultdict(list)
        for unit, item, text in round.units.values_list("pk", "item", "text"):
            for run in runs[unit]:
                self._units[run, item].append((unit, text))

    def find(self, line: JudgmentLine) -> tuple[int, int]:
        """The ids of the line's unit and of its run."""
        run = self._runs.get(name_key(line.run))
        if run is None:
            raise Refused(UNKNOWN_RUN(line.place.at("run"), value=quoted(line.run)))
        found = self._units[run, self._reader.find_item(line.item, self._sheet)]
        if not found:
            raise Refused(NO_UNIT(line.place.at("item"), run=line.run, value=quoted(line.item)))
        if len(found) > 1:
            found = [(unit, text) for unit, text in found if text.strip() == line.response]
        if len(found) != 1:
            raise Refused(SEVERAL_UNITS(line.place.at("item"), run=line.run))
        return found[0][0], run


class _People:
    """A name in a file is the round's assessor of that name, a member of the campaign, or new."""

    def __init__(self, round: Round) -> None:
        self._round = round
        self._known = {name_key(assessor.name): assessor for assessor in round.assessors.all()}
        self._erased = list(round.erased_names.order_by("pk"))
        members = User.objects.filter(memberships__campaign=round.task.campaign)
        self._users = {name_key(user.username): user for user in members}
        self._team_of, self._teams = teams_of_people(round.task), teams_by_unit(round)
        held = Assignment.objects.filter(assessor__round=round)
        self._held = set(held.values_list("assessor", "unit"))

    def without_the_erased(self, line: JudgmentLine) -> JudgmentLine:
        """A file from before an erasure brings back neither the name nor the comments."""
        if name_key(line.assessor) not in self._known:
            for erased in self._erased:
                if erased.was(line.assessor):
                    return replace(line, assessor=erased.alias, comment="")
        return line

    def assessor_of(self, line: JudgmentLine, unit: int) -> Assessor:
        name = name_key(line.assessor)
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
