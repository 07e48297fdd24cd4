"""Guessing the options from a gold file's columns."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import median
from typing import Any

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
from tasks.common.rows import as_name
from tasks.common.survey import ColumnSurvey, Roles
from tasks.reading.numbers import as_number
from tasks.reading.records import fold
from tasks.types.classification.labels import COLUMNS, LIST, SINGLE, as_flag, as_list

_USUAL_NAMES = (*ANSWER_NAMES, "class", "category", "tags", "target")
_FEW = 30  # this many distinct values can be labels, even in a small gold
_LONGEST_USUAL = 20  # characters of a label
_TINY = 10  # in a gold of fewer items, no label need repeat


def propose_labels(found: ColumnSurvey) -> Proposal | None:
    values = {name: column for name, column in found.columns.items() if column}
    if (usual := found.named(*_USUAL_NAMES)) in values:
        return guess(found, [usual], labels_for, is_named=_is_named(usual))
    # A column of zeros is a label that no item has. One of ones is more likely a version.
    flags = [n for n in values if _are_flags(values[n]) and not all(map(as_flag, values[n]))]
    if len(flags) > 1:
        proposal = guess(found, flags, labels_for)
        # If other columns hold other numbers, these 0s and 1s are more likely intensities.
        has_others = any(_are_numbers(v) and not _are_flags(v) for v in values.values())
        return replace(proposal, confidence=POSSIBLE) if proposal and has_others else proposal
    varied = [name for name in values if not found.is_constant(name)]
    names = [name for name in varied if _are_labels(values[name]) and not found.is_prose(name)]
    worded = [name for name in names if not _are_numbers(values[name]) or name in flags]
    lists = [name for name in varied if _separator(values[name], not found.is_prose(name))]
    answers = lists[:1] or worded or names
    proposal = guess(found, answers, labels_for)
    return proposal.in_doubt() if proposal and (lists or len(answers) > 1) else proposal


def labels_for(found: ColumnSurvey, roles: Roles) -> Proposal | None:
    def proposal(form: str, confidence: float, mark: str = ",") -> Proposal:
        own = {"label": join_names(roles.answers), "form": form, "separator": mark}
        return proposal_for(found, roles, own, confidence)

    first, *others = roles.answers
    columns = [found.values(name) for name in roles.answers]
    if not all(columns) or all(map(found.is_constant, roles.answers)):
        return None
    if others and all(map(_are_flags, columns)):
        return proposal(COLUMNS, CERTAIN)
    is_plain = _is_named(first) or not found.is_prose(first)
    if not others and (mark := _separator(columns[0], is_plain)):
        return proposal(LIST, CERTAIN, mark)
    if not all(map(_are_labels, columns)):
        return None
    is_long = median(len(str(value)) for value in columns[0]) > _LONGEST_USUAL
    if any(map(found.is_prose, roles.answers)) and (is_long or not _is_named(first)):
        return None
    if _is_named(first) and (len(columns[0]) < _TINY or _repeat(columns[0], 1.25)):
        return proposal(SINGLE, CERTAIN)
    # Whole numbers may be grades or intensities.
    if all(_are_numbers(values) and not _are_flags(values) for values in columns):
        return proposal(SINGLE, POSSIBLE if others else LIKELY)
    return proposal(SINGLE, CERTAIN if all(_repeat(values, 2) for values in columns) else POSSIBLE)


def _is_named(field: str) -> bool:
    return fold(field) in map(fold, ANSWER_NAMES)


def _are_flags(values: Sequence[Any]) -> bool:
    return all(as_flag(value) is not None for value in values)


def _are_numbers(values: Sequence[Any]) -> bool:
    return all(as_number(value) is not None for value in values)


def _repeat(values: Sequence[Any], times: float) -> bool:
    return len(values) >= times * len(set(map(as_name, values)))


def _are_labels(values: Sequence[Any]) -> bool:
    names = set(map(as_name, values))
    has_fractions = any(number % 1 for number in map(as_number, names) if number)
    is_printed = any(name.startswith(("['", '["', "[{", "[[", "{")) for name in names if name)
    is_few = len(names) <= max(_FEW, len(values) // 2)
    return None not in names and not has_fractions and not is_printed and is_few


def _separator(values: Sequence[Any], plain_too: bool) -> str:
    """Return the separator if the values are sets of labels, and the labels repeat, or else ""."""
    if all(isinstance(value, list) or str(value).startswith(("[", "('")) for value in values):
        return "," if _are_label_sets([as_list(value, ",") for value in values]) else ""
    texts = {value for value in values if isinstance(value, str) and as_number(value) is None}
    for mark in ";|," if plain_too else "":
        lists = [[str(label).strip() for label in as_list(text, mark)] for text in texts]
        members = [label for labels in lists for label in labels]
        if len(texts) < len(members) > len(set(members)) and _are_label_sets(lists):
            return mark
    return ""


def _are_label_sets(lists: Sequence[Sequence[Any]]) -> bool:
    """Return whether the lists hold labels, each at most once. A tag for each token repeats."""
    members = [member for labels in lists for member in labels]
    if not members or not _are_labels(members):
        return False
    return 10 * sum(len(set(labels)) < len(labels) for labels in lists) < len(lists)
