"""Guessing the options from a gold file."""

import re
from collections.abc import Iterator, Sequence
from statistics import median
from typing import Any

from tasks.common.options import join_names
from tasks.common.proposals import CERTAIN, LIKELY, ColumnSurvey, Proposal, survey
from tasks.problems import Place, Refused
from tasks.reading.files import File
from tasks.reading.records import fold
from tasks.types.short_answers.sheet import nesting_of
from tasks.types.short_answers.texts import read_references

# Other types are certain of a field called `answer` too, and know nothing of questions.
BEYOND_DOUBT = (1 + CERTAIN) / 2

_ANSWER_FIELD = re.compile(r"(gold(en)?|reference|short)?answer(s|texts?|[0-9]+)?")
_QUESTIONS = ("question", "query")
_PASSAGES = ("context", "passage", "paragraph")
_LONGEST_USUAL = 40  # characters of the median answer


def proposals_for(files: Sequence[File]) -> Iterator[Proposal]:
    """Yield the options that may read the gold, the likeliest first."""
    if nesting_of(files):
        yield Proposal({}, BEYOND_DOUBT)
        yield Proposal({"id": "qid"}, BEYOND_DOUBT)
    elif found := survey(files):
        yield from _proposals_for_rows(found)


def _proposals_for_rows(found: ColumnSurvey) -> Iterator[Proposal]:
    names = [name for name in found.columns if _ANSWER_FIELD.fullmatch(fold(name))]
    if not names or not _are_short_answers(found.columns[names[0]]):
        return
    options: dict[str, Any] = found.options(names) | {"references": join_names(names)}
    question = found.named(*_QUESTIONS)
    if fold(found.id) in (*_QUESTIONS, *_PASSAGES):  # the first column, since no field is an id
        inputs = [found.id, found.named(*_PASSAGES), question]
        options |= {"id": "id", "aligned": True, "inputs": join_names(filter(None, inputs))}
    elif question:
        options["inputs"] = join_names(filter(None, [found.named(*_PASSAGES), question]))
    has_question = bool(question) or fold(found.id) in _QUESTIONS
    yield Proposal(options, BEYOND_DOUBT if has_question else LIKELY)


def _are_short_answers(values: Sequence[Any]) -> bool:
    """Return whether the values are short and mostly different, unlike summaries and labels."""
    try:
        first = [texts[0] for value in values if (texts := read_references(value, Place()))]
    except Refused:
        return False
    is_varied = 2 * len(set(first)) > len(first)
    return is_varied and median(map(len, first)) <= _LONGEST_USUAL
