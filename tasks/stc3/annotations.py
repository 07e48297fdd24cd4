"""Each annotator's own votes, which scoring only needs as distributions."""

from collections.abc import Sequence

from tasks.annotations import Annotations, Ratings
from tasks.i18n import gettext as _
from tasks.problems import Findings
from tasks.reading.files import File
from tasks.reading.records import Record
from tasks.reading.values import whole_number
from tasks.stc3.dialogues import CRITERIA, CUSTOMER, HELPDESK, LABELS, read_dialogues, read_turns


def read_annotations(files: Sequence[File]) -> Annotations:
    findings = Findings()
    units: dict[str, list[dict[str, float]]] = {name: [] for name in (*CRITERIA, *LABELS)}
    for dialogue in read_dialogues(files, findings).values():
        votes = {
            f"#{number}": Record.of(dialogue.place, fields)
            for number, fields in enumerate(dialogue.get("annotations"), start=1)
        }
        for criterion in CRITERIA:
            grades = {who: whole_number(v.get("quality")[criterion]) for who, v in votes.items()}
            units[criterion].append({who: g for who, g in grades.items() if g is not None})
        for index, turn in enumerate(read_turns(dialogue, findings)):
            units[turn.sender].append(
                {who: turn.labels.index(v.get("nugget")[index]) for who, v in votes.items()}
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
