"""Each annotator's own votes, which scoring only needs as distributions."""

from collections.abc import Sequence

from tasks.annotations import Annotations, Ratings
from tasks.i18n import gettext as _
from tasks.reading.files import File
from tasks.stc3.dialogues import CRITERIA, CUSTOMER, HELPDESK, LABELS
from tasks.stc3.gold import read_ballots


def read_annotations(files: Sequence[File]) -> Annotations:
    sheet, ballots = read_ballots(files)
    units: dict[str, list[dict[str, float]]] = {name: [] for name in (*CRITERIA, *LABELS)}
    for name, turns in sheet.items():
        votes = {f"#{number}": ballot for number, ballot in enumerate(ballots[name], start=1)}
        for criterion in CRITERIA:
            units[criterion].append({who: int(v.grades[criterion]) for who, v in votes.items()})
        for index, turn in enumerate(turns):
            units[turn.sender].append(
                {who: turn.labels.index(v.labels[index]) for who, v in votes.items()}
            )

    qualities = {name: _("Quality {letter}").format(letter=name) for name in CRITERIA}
    # The senders have different labels. Pooled, knowing who speaks would pass for agreement.
    senders = {CUSTOMER: _("Nuggets: customer"), HELPDESK: _("Nuggets: helpdesk")}
    return Annotations(
        [
            *(Ratings(label, units[name], ordinal=True) for name, label in qualities.items()),
            *(Ratings(label, units[name], ordinal=False) for name, label in senders.items()),
        ],
        note=_(
            "The gold names no annotators, so they are numbered by their place in each dialogue. "
            "Alpha holds in any case; kappa and leniency only if that order is always the same."
        ),
    )
