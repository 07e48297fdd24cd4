"""The head-to-head table of a preference, and the notes that say how to read its strengths."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from scoring.bradley_terry import one_sided
from scoring.comparisons import Comparisons
from scoring.ranks import sort_key
from tasks.i18n import gettext as _
from tasks.tables.model import Cell, Column, Note, Row, Table
from tasks.tables.results import ABSENT


def strength_notes(given: Comparisons | None, label: str) -> Iterator[str]:
    if not given:
        return
    yield _(
        "A strength is a Bradley–Terry score with mean 0: the difference of two is the natural "
        "logarithm of the odds that one run is preferred. A tie is half a win for each run. "
        "Comparisons with hidden and withdrawn runs are left out."
    )
    if given.balanced_over:
        wording = _("In the strengths, each value of the tag {tag} has the same weight.")
        yield wording.format(tag=given.balanced_over)
    yield from strength_caveats(given, label)


def strength_caveats(given: Comparisons, label: str) -> Iterator[str]:
    """Yield what the comparisons cannot say."""
    inside = ~np.isnan(given.strengths)
    if not inside.all():
        yield _(
            "{measure}: the comparisons do not connect all runs. Only a group that is larger than "
            "any other has strengths, and win rates from different groups cannot be compared."
        ).format(measure=label)
    if one_sided(given.wins)[inside].any():
        yield _(
            "{measure}: some runs won or lost all their comparisons with the rest, so the gap has "
            "no finite estimate. One tie was spread over those comparisons. Do not rely on the "
            "size of that gap or on its interval."
        ).format(measure=label)


def head_to_head(
    given: Comparisons, names: Mapping[Any, str], label: str, most: int | None = None
) -> Table:
    """Return each named run's wins, ties and losses against each other, the strongest first."""
    won, tied, lost = (1.0 * (given.points == points) for points in (1, 0.5, 0))
    wins, ties = given.table(won, lost).astype(int), given.table(tied, tied).astype(int)
    named = [
        (sort_key(None if np.isnan(strength) else strength, True), names[run], position)
        for position, (run, strength) in enumerate(zip(given.runs, given.strengths, strict=True))
        if run in names
    ]
    listed = {position: name for _strength, name, position in sorted(named)[:most]}

    def cell(run: int, other: int) -> Cell:
        counts = wins[run, other], ties[run, other], wins[other, run]
        if not any(counts):
            return Cell("") if run == other else ABSENT
        return Cell("–".join(map(str, counts)), best=bool(counts[0] > counts[2]))

    rows = [
        Row([Cell(number), Cell(name), *(cell(run, other) for other in listed)])
        for number, (run, name) in enumerate(listed.items(), start=1)
    ]
    columns = [Column("number", _("No.")), Column("run", _("Run"), numeric=False)]
    columns += [Column(f"against:{n}", str(n)) for n in range(1, len(rows) + 1)]
    notes = [_("The row's wins, ties and losses against the column. Bold: more wins than losses.")]
    if len(rows) < len(named):
        wording = _("These are the first {shown} of {total} runs. The files have all of them.")
        notes.append(wording.format(shown=len(rows), total=len(named)))
    title = _("Head to head, in the order of {measure}").format(measure=label)
    return Table(title, columns, rows, list(map(Note, notes)))
