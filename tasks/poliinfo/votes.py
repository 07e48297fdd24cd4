"""Classification's gold: each annotator's labels for each sentence."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from scoring.tallies import Numbers
from tasks.annotations import Ratings
from tasks.i18n import gettext as _
from tasks.poliinfo.base import Gold
from tasks.poliinfo.labels import Question

Labels = Mapping[Question, str]
Votes = Mapping[str, Labels]  # by annotator


@lru_cache(maxsize=4)  # a worker scores run after run against the same gold
def count_votes(
    gold: Gold[Votes], questions: tuple[Question, ...], sole_annotator: str
) -> dict[Question, Numbers]:
    """For each question, a row an item and a column a label."""
    heard = [
        [vote for who, vote in votes.items() if sole_annotator in ("", who)]
        for votes in gold.truths.values()
    ]

    def counted(question: Question) -> Numbers:
        cast = ([vote[question] for vote in votes] for votes in heard)
        rows = [[votes.count(label) for label in question.labels.values()] for votes in cast]
        return np.array(rows, dtype=float)

    return {question: counted(question) for question in questions}


def ratings(question: Question, gold: Gold[Votes]) -> Ratings:
    codes = {label: code for code, label in question.labels.items()}
    units = [
        {annotator: codes[labels[question]] for annotator, labels in votes.items()}
        for votes in gold.truths.values()
    ]
    # Two values give the same alpha on any scale, and in order they also give a leniency.
    return Ratings(_(question.title), units, ordinal=len(codes) == 2)
