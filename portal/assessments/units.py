"""Making units from runs."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext_noop

from portal.assessments.models import Judgment, Round, Unit, UnitRun
from portal.assessments.pairs import draw_pairs, require_one_response
from portal.campaigns.models import Task
from portal.campaigns.parse_cache import parsed_gold, parsed_sheet
from portal.runs.intake import NO_SHEET
from portal.runs.models import Run
from portal.runs.scorer import read_answers
from scoring.assignment import sample_items
from tasks.base import AnyTaskType
from tasks.judging.base import Unit as PlainUnit
from tasks.judging.base import key_of
from tasks.judging.pools import Pair, pair_unit
from tasks.judging.questions import OUTPUT, SOURCE, Grades, Texts
from tasks.problems import NOWHERE, Fault, Place, Refused

UNREADABLE_RUN = Fault(
    "unreadable-run",
    gettext_noop("The run {run} no longer passes the task's check, so leave it out: {reason}"),
)

RunsByUnit = Mapping[int, Sequence[int]]  # ids; see `runs_by_unit`
# By a unit's item, key and context, the ids of its runs, each with its rank or 0.
_Found = dict[tuple[str, str, str], dict[int, int]]


def judgeable_runs(task: Task) -> QuerySet[Run]:
    runs = task.runs.not_failed().filter(withdrawn__isnull=True)
    return runs.select_related("team").order_by("team__code", "number")


def parsed_task(task: Task) -> tuple[AnyTaskType, Any, Any]:
    """Return the task's type, its parsed sheet, and its parsed gold or `None`."""
    if task.sheet is None:
        raise Refused(NO_SHEET())
    task_type = task.task_type()
    basis = task.proposed_basis or task.basis  # so that a round keeps gold that awaits review
    gold = parsed_gold(task_type, basis.gold.files) if basis else None
    return task_type, parsed_sheet(task_type, task.sheet, task.documents), gold


def texts_of(round: Round, unit: Unit | PlainUnit) -> Texts:
    """Return the texts that the round's spans in this unit refer to."""
    texts = round.judging.texts(unit.item, unit.text, parsed_task(round.task)[1])
    marked = round.marked_sources.filter(item=unit.item).first() if round.form.has_spans else None
    return {**texts, SOURCE: marked.text} if marked else texts


def accept_spans(
    round: Round, unit: Unit | PlainUnit, grades: Grades, place: Place = NOWHERE
) -> None:
    """Refuse a span outside its text. Keep a marked source, so that no correction moves a span."""
    form = round.form
    if not form.marks_source(grades):
        form.check(grades, {OUTPUT: unit.text}, place)
        return
    texts = texts_of(round, unit)
    form.check(grades, texts, place)
    if SOURCE in texts:
        round.marked_sources.get_or_create(item=unit.item, defaults={"text": texts[SOURCE]})


def answers_of(run: Run) -> Any:
    try:
        return read_answers(run, run.task.task_type())
    except Refused as refusal:
        raise Refused(UNREADABLE_RUN(run=run.name, reason=refusal.problems[0])) from refusal


def units_of(run: Run) -> Iterable[PlainUnit]:
    task_type, sheet, gold = parsed_task(run.task)
    judging = task_type.judging()
    return judging.units(answers_of(run), sheet, gold) if judging else []


def draw_sample(round: Round) -> None:
    round.items = []
    if round.sample and round.task.sheet:  # without one, the round has no runs yet
        task_type, sheet, _ = parsed_task(round.task)
        round.items = sample_items(task_type.items(sheet), round.sample, round.seed)
    round.save(update_fields=["items"])


def documents_of(task: Task) -> Mapping[str, str]:
    """Return each segment's document, if the task's human scores can be given in context."""
    judging = task.task_type().judging()
    if judging is None or judging.outcome != "measures" or task.sheet is None:
        return {}
    return judging.documents(*parsed_task(task)[1:])


def pool(round: Round, runs: Iterable[Run], again: Collection[Pair] = ()) -> None:
    """Add the runs to the round, and their responses to its units.

    Equal responses are one unit, unless they are shown in their documents. A pairwise round's
    units are pairs of them. A pool leaves out what the qrels have, unless it is judged `again`.
    """
    if round.sample and not round.items:  # it was drafted before the task had items
        draw_sample(round)
    task, runs = round.task, list(runs)
    needed, found = _top_documents(round, runs, again) if round.depth else _responses(round, runs)
    Unit.objects.bulk_create(needed, ignore_conflicts=True)
    ids = {row[1:]: row[0] for row in task.units.values_list("pk", "item", "key", "context")}
    unit_runs = (
        UnitRun(unit_id=ids[name], run_id=run, rank=rank)
        for name, ranks in found.items()
        for run, rank in ranks.items()
    )
    UnitRun.objects.bulk_create(unit_runs, ignore_conflicts=True)
    if round.form.is_pairwise:
        require_one_response(found)
        draw_pairs(round, runs)
        return
    RoundUnit = Round.units.through
    round_units = (RoundUnit(round_id=round.pk, unit_id=ids[name]) for name in found)
    RoundUnit.objects.bulk_create(round_units, ignore_conflicts=True)
    round.runs.add(*runs)


def _responses(round: Round, runs: Iterable[Run]) -> tuple[Iterable[Unit], _Found]:
    """Return the unsaved units that the round needs, and the runs of those that it judges."""
    by_document = round.in_context and not round.form.is_pairwise
    sample, documents = set(round.items), documents_of(round.task) if by_document else {}
    needed: dict[tuple[str, str, str], Unit] = {}
    found: _Found = defaultdict(dict)
    # A judged segment stays in its document, even if the gold has changed that since.
    contexts = _judged_contexts(round) if by_document else {}
    for run in runs:
        for together in _shown_together(run, documents):
            named = {(unit.item, unit.key, unit.context): unit for unit in together}
            judged = [name for name in named if not sample or name[0] in sample]
            needed |= named if judged else {}
            for item, key, context in judged:
                found[item, key, contexts.get((run.pk, item, key), context)][run.pk] = 0
    return needed.values(), found


def _judged_contexts(round: Round) -> dict[tuple[int | None, str, str], str]:
    """Return the context of each unit that the round has grades of, by their run, item and key."""
    fields = "run", "unit__item", "unit__key", "unit__context"
    rows = [
        *Judgment.objects.filter(assessor__round=round).values_list(*fields),
        *round.adjudications.values_list(*fields),
    ]
    return {(run, item, key): context for run, item, key, context in rows}


def _top_documents(
    round: Round, runs: Sequence[Run], again: Collection[Pair]
) -> tuple[Iterable[Unit], _Found]:
    """Return a pool's unsaved units, and their runs. What the round has or has judged stays."""
    pooling, sample = round.pooling, set(round.items)
    ranks: dict[Pair, dict[int, int]] = defaultdict(dict)
    for run in runs:
        for rank, (item, document) in pooling.top(answers_of(run), round.depth or 0):
            if not sample or item in sample:
                ranks[item, document][run.pk] = rank
    gold = parsed_task(round.task)[2] if runs else None
    qrels = pooling.qrels(gold) if gold else {}
    kept = {
        *round.units.values_list("item", "key"),
        *((item, key) for _run, item, key in _judged_contexts(round)),
        *((item, key_of(document)) for item, document in again),
    }
    units = [
        Unit(task_id=round.task_id, **vars(pair_unit(item, document)))
        for item, document in sorted(ranks)
        if document not in qrels.get(item, ()) or (item, key_of(document)) in kept
    ]
    return units, {(unit.item, unit.key, ""): ranks[unit.item, unit.text] for unit in units}


def _shown_together(run: Run, documents: Mapping[str, str]) -> Iterator[list[Unit]]:
    """Yield the run's unsaved units: those of each document in order, and any other alone."""
    order = {item: index for index, item in enumerate(documents)}
    by_document = defaultdict(list)
    for plain in units_of(run):
        unit = Unit(task_id=run.task_id, **vars(plain))
        if unit.item in documents:
            by_document[documents[unit.item]].append(unit)
        else:
            yield [unit]
    for units in by_document.values():
        if len(units) > 1:
            units.sort(key=lambda unit: order[unit.item])
            context = key_of(repr([run.pk, *((unit.item, unit.key) for unit in units)]))
            for position, unit in enumerate(units, start=1):
                unit.context, unit.position = context, position
        yield units


def runs_by_unit(round: Round) -> RunsByUnit:
    """Return, for each of the round's units, the ids of the round's runs that gave it."""
    unit_runs = UnitRun.objects.filter(
        unit__rounds=round, run__rounds=round, rank__lte=round.depth or 0
    )
    found = defaultdict(list)
    for unit, run in unit_runs.order_by("run").values_list("unit", "run").iterator():
        found[unit].append(run)
    return found
