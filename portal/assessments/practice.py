"""Units to warm up on."""

import uuid
from dataclasses import replace

from django.db import transaction
from django.utils.translation import gettext_noop

from portal.assessments.models import Practice, Round, Unit
from portal.assessments.pooling import materials, units_of
from portal.runs.models import Run
from tasks.judging import Grades
from tasks.judging import Unit as PlainUnit
from tasks.problems import Fault, Refused, quoted

UNKNOWN_ITEM = Fault(
    "unknown-item", gettext_noop("The task has no item {value}. Copy an id from the answer sheet.")
)
NO_RESPONSE = Fault(
    "no-response", gettext_noop("{run} has no response to judge for this item. Choose another.")
)


@transaction.atomic
def add_practice(
    round: Round, item: str, response: str | Run, grades: Grades, explanation: str
) -> Practice:
    """The response is the organizers' own text, or a copy of what a run answered."""
    reader, sheet, _ = materials(round.task)
    found = reader.find_item(item, sheet)
    if found not in reader.items(sheet):
        raise Refused(UNKNOWN_ITEM(value=quoted(item)))
    if isinstance(response, str):
        model = PlainUnit(found, "", response)
    elif given := [unit for unit in units_of(response) if unit.item == found]:
        model = given[0]
    else:
        raise Refused(NO_RESPONSE(run=response.name))
    fields = {"grades": dict(grades), "explanation": explanation}
    round.lock()
    if same := round.practice.filter(unit__item=found, unit__text=model.text, **fields).first():
        return same  # as after a double click
    # A key of its own, so that no run's unit is ever this one.
    unit = Unit.objects.create(task=round.task, **vars(replace(model, key=uuid.uuid4().hex)))
    return round.practice.create(unit=unit, **fields)
