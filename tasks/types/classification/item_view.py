"""The item view, and a run's tables by label with its confusion matrix."""

from collections.abc import Iterator, Mapping

from scoring.classification import count_column
from scoring.tallies import Tallies
from tasks.common.labels import MOST_LABELS_SHOWN, label_table
from tasks.common.tabular import Names
from tasks.i18n import gettext as _
from tasks.item_view import Block, Piece, Text, Tokens
from tasks.tables.model import Cell, Column, Note, Row, Table
from tasks.types.classification.labels import ANY, Labels
from tasks.types.classification.measures import numbered


def explain_labels(truth: Labels, given: Labels | None, several: bool) -> Iterator[Block]:
    """Yield the gold's and the run's labels, with the shared ones highlighted."""
    for title, labels in ((_("Gold"), truth), (_("Run"), given)):
        if labels:
            pieces = [
                Piece(": ".join(pair) if several else pair[1], pair in truth & (given or set()))
                for pair in sorted(labels)
            ]
            yield Tokens(title, pieces)
        else:
            yield Text.plain(title, _("No answer") if labels is None else _("No label"))


def explain_counts(tallies: Tallies, labels: Names) -> Iterator[Block]:
    for question, numbers in numbered(labels).items():
        suffix = f" ({question})" if len(labels) > 1 else ""
        yield label_table(tallies, numbers, _("By label") + suffix)
        if question != ANY and len(numbers) <= MOST_LABELS_SHOWN:
            yield _confusion_table(tallies, numbers, _("Confusion matrix") + suffix)


def _confusion_table(tallies: Tallies, numbers: Mapping[str, int], title: str) -> Table:
    gold, run = (
        tallies.values[:, [tallies.columns.index(count_column(kind, n)) for n in numbers.values()]]
        for kind in ("gold", "run")
    )
    rows = [
        Row([Cell(label), *(Cell(int(n), best=at == own) for at, n in enumerate(counts))])
        for own, (label, counts) in enumerate(zip(numbers, gold.T @ run, strict=True))
    ]
    columns = [Column(f"run.{label}", label, (_("Run"),)) for label in numbers]
    note = Note(_("Right answers are bold."))
    return Table(title, [Column("gold", _("Gold"), numeric=False), *columns], rows, [note])
