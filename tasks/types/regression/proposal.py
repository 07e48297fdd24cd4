"""Guessing the options from a gold file's columns."""

from tasks.common.options import join_names
from tasks.common.proposals import (
    ANSWER_NAMES,
    CERTAIN,
    LIKELY,
    POSSIBLE,
    Proposal,
    guess,
    proposal_for,
)
from tasks.common.survey import ColumnSurvey, Roles
from tasks.reading.numbers import as_number
from tasks.reading.records import fold

_USUAL_NAMES = ("score", "value", "rating", "similarity", "intensity")
_MANY = 30  # more whole numbers than this are hardly a scale of grades


def propose_values(found: ColumnSurvey) -> Proposal | None:
    names = [name for name in found.columns if _numbers(found, name)]
    if (named := found.named(*ANSWER_NAMES)) in names:
        return guess(found, [named], values_for, is_named=True)
    usual = found.named(*_USUAL_NAMES)
    answers = [usual] if usual in names else [name for name in names if not found.is_constant(name)]
    proposal = guess(found, answers, values_for)
    # Some of several columns may be features.
    return proposal.in_doubt() if proposal and len(answers) > 1 else proposal


def values_for(found: ColumnSurvey, roles: Roles) -> Proposal | None:
    columns = [_numbers(found, name) for name in roles.answers]
    if not all(columns):
        return None
    values = set.union(*columns)
    if values <= {0, 1}:
        confidence = POSSIBLE / 2
    elif len(values) > _MANY or any(value % 1 for value in values):
        confidence = CERTAIN
    elif fold(roles.answers[0]) in _USUAL_NAMES:
        confidence = (LIKELY + CERTAIN) / 2
    else:
        confidence = (POSSIBLE + LIKELY) / 2
    return proposal_for(found, roles, {"value": join_names(roles.answers)}, confidence)


def _numbers(found: ColumnSurvey, field: str) -> set[float]:
    """Return a field's numbers, or none if it holds anything else."""
    numbers = set()
    for value in found.values(field):
        if (number := as_number(value)) is None:
            return set()
        numbers.add(number)
    return numbers
