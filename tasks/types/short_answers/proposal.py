"""Guessing the options from a gold file."""

import re
from collections.abc import Sequence
from statistics import median
from typing import Any

from tasks.common.options import join_names
from tasks.common.proposals import CERTAIN, LIKELY, POSSIBLE, Proposal, guess, proposal_for
from tasks.common.structures import structures_of
from tasks.common.survey import ColumnSurvey, Roles, survey
from tasks.i18n import gettext_noop
from tasks.problems import Place, Refused
from tasks.reading.files import File
from tasks.reading.numbers import as_number
from tasks.reading.records import fold
from tasks.types.short_answers.sheet import nesting_of
from tasks.types.short_answers.texts import read_references

AS_SQUAD = gettext_noop("Systems give a short answer to each question, as in SQuAD.")

# Other types are certain of a field called `answer` too, and know nothing of questions.
BEYOND_DOUBT = (1 + CERTAIN) / 2

_ANSWER_FIELD = re.compile(r"(gold(en)?|reference|short)?answer(s|texts?|[0-9]+)?")
_QUESTIONS = ("question", "query")
_LONGEST_USUAL = 40  # characters of the median answer


def propose_answers(files: Sequence[File]) -> Proposal | None:
    """Return the likely options. Raise `Refused` if the files are damaged."""
    # A plain list under `data` may hold any kind of item.
    if (nesting := nesting_of(files)).endswith("qas[]"):
        keys = next((s.keys for s in structures_of(files[0]) if s.records.endswith(nesting)), ())
        options = {"id": "qid"} if "qid" in keys and "id" not in keys else {}
        return Proposal(options, BEYOND_DOUBT, summary=AS_SQUAD)
    if not (found := survey(files)):
        return None
    names = [name for name in found.columns if _ANSWER_FIELD.fullmatch(fold(name))]
    return guess(found, names, answers_for, is_named=True)


def answers_for(found: ColumnSurvey, roles: Roles) -> Proposal | None:
    first = _first_answers(found.values(roles.answers[0]))
    # Summaries are longer, and labels repeat.
    if 2 * len(set(first)) <= len(first) or median(map(len, first)) > _LONGEST_USUAL:
        return None
    if any(fold(name) in _QUESTIONS for name in (*roles.ids, *roles.inputs)):
        confidence = BEYOND_DOUBT
    else:
        confidence = POSSIBLE if all(as_number(text) is not None for text in first) else LIKELY
    return proposal_for(found, roles, {"references": join_names(roles.answers)}, confidence)


def _first_answers(values: Sequence[Any]) -> list[str]:
    try:
        return [texts[0] for value in values if (texts := read_references(value, Place()))]
    except Refused:
        return []
