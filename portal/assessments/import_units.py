"""Finding the unit that a row of a spreadsheet is about, and the run that it counts for."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Generic, NamedTuple, TypeVar

from django.utils.translation import gettext_noop

from portal.assessments.exporting import response_id
from portal.assessments.models import Round
from portal.assessments.pairs import Response, Sides, add_pairs, in_stored_order, responses_of
from portal.assessments.subjects import Subject
from portal.assessments.units import accept_spans, parsed_task, runs_by_unit
from portal.runs.lookup import runs_by_name
from tasks.judging.base import Unit
from tasks.judging.files import SAME_RUN, JudgmentLine, name_key
from tasks.judging.preferences import turned
from tasks.problems import Fault, Refused, quoted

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

T = TypeVar("T")
Found = tuple[JudgmentLine, int, Subject]  # a row, the id of its unit, and what it counts for


class _Listed(NamedTuple):
    pk: int
    item: str
    text: str
    key: str


class _Finder(Generic[T]):
    """Finds a run's responses to an item, by the names that a row has for the two."""

    def __init__(self, round: Round, responses: Iterable[tuple[int, str, T]]) -> None:
        self._task_type, self._sheet, _ = parsed_task(round.task)
        named, judged = runs_by_name(round.task), set(round.runs.values_list("pk", flat=True))
        self._runs = {name_key(name): run.pk for name, run in named.items() if run.pk in judged}
        self._responses: dict[tuple[int, str], list[T]] = defaultdict(list)
        for run, item, response in responses:
            self._responses[run, " ".join(item.split())].append(response)

    def _of_run(self, line: JudgmentLine, column: str) -> tuple[int, list[T]]:
        name = getattr(line, column)
        if (run := self._runs.get(name_key(name))) is None:
            raise Refused(UNKNOWN_RUN(line.place.at(column), value=quoted(name)))
        found = self._responses[run, line.item]
        found = found or self._responses[run, self._task_type.find_item(line.item, self._sheet)]
        if not found:
            raise Refused(NO_UNIT(line.place.at("item"), run=name, value=quoted(line.item)))
        return run, found


class UnitFinder(_Finder[_Listed]):
    def __init__(self, round: Round) -> None:
        runs = runs_by_unit(round)
        units = map(_Listed._make, round.units.values_list(*_Listed._fields))
        super().__init__(round, ((run, u.item, u) for u in units for run in runs[u.pk]))
        self._round, self._has_spans = round, round.form.has_spans

    def find(self, line: JudgmentLine) -> Found:
        """Return the row's unit and run. Refuse a span outside the unit's texts."""
        run, found = self._of_run(line, "run")
        if len(found) > 1:
            named = [each for each in found if response_id(each.key) == line.response_id]
            found = named or [each for each in found if each.text.strip() == line.response]
        if len(found) != 1:
            raise Refused(SEVERAL_UNITS(line.place.at("item"), run=line.run))
        (unit,) = found
        if self._has_spans:
            accept_spans(self._round, Unit(unit.item, unit.key, unit.text), line.grades, line.place)
        return line, unit.pk, run


class PairFinder(_Finder[Response]):
    def __init__(self, round: Round, lines: Iterable[JudgmentLine]) -> None:
        """Add the pairs that the rows name to the round, also those that it has not drawn."""
        responses, named = responses_of(round), []
        own = (each for by_run in responses.values() for each in by_run.items())
        super().__init__(round, ((run, response.item, response) for run, response in own))
        for line in lines:
            with suppress(Refused):  # `find` reports it
                named.append(self._ordered(line)[1])
        self._ids = add_pairs(round, named, responses)

    def find(self, line: JudgmentLine) -> Found:
        """Return the row with its two runs in their stored order, its pair, and those runs."""
        line, sides, runs = self._ordered(line)
        return line, self._ids[sides], runs

    def _ordered(self, line: JudgmentLine) -> tuple[JudgmentLine, Sides, tuple[int, int]]:
        run, (one,) = self._of_run(line, "run")
        other_run, (other,) = self._of_run(line, "other_run")
        if run == other_run:  # under two of its names
            raise Refused(SAME_RUN(line.place.at("other_run"), run=line.run))
        sides = in_stored_order(one, other)
        is_in_order = run < other_run if one == other else sides[0] == one
        if is_in_order:
            return line, sides, (run, other_run)
        line = replace(line, run=line.other_run, other_run=line.run, grades=turned(line.grades))
        return line, sides, (other_run, run)
