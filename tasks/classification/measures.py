"""Tallies, measures and result tables."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count

import numpy as np

from scoring.classification import (
    AVERAGES,
    COUNTS,
    ITEMS,
    STATISTICS,
    averaged,
    count_column,
    hamming_loss,
    mean_of,
)
from scoring.measures import Measure, ratio
from scoring.tallies import Tallies
from tasks.classification.labels import ANY, Labels
from tasks.general.parts import part_layouts
from tasks.general.tabular import Gold, Names, tallies_of
from tasks.i18n import gettext as _
from tasks.i18n import gettext_noop
from tasks.scheme import Layout, Scheme, Shown, Subset

PRIMARY = "macro.f"
MOST_LABELS_SHOWN = 40

STATISTIC_LABELS = {
    "precision": gettext_noop("Precision"),
    "recall": gettext_noop("Recall"),
    "f": gettext_noop("F1"),
}
AVERAGE_LABELS = {
    "macro": gettext_noop("Macro"),
    "micro": gettext_noop("Micro"),
    "weighted": gettext_noop("Weighted"),
}

Numbered = Mapping[str, Mapping[str, int]]  # each question's labels, with their numbers


def measured_labels(gold: Gold[Labels]) -> Names:
    """The whole gold's labels. One that is only allowed is a miss, and has no measures."""
    used = frozenset().union(*set(gold.answers.values()))
    return {q: [x for x in labels if (q, x) in used] for q, labels in gold.sheet.labels.items()}


def numbered(labels: Names) -> Numbered:
    numbers = count()
    return {q: {label: next(numbers) for label in found} for q, found in labels.items()}


def tally_labels(answers: Mapping[str, Labels], gold: Gold[Labels], labels: Names) -> Tallies:
    """Items with the same gold and the same answer have the same row, which is made once."""
    numbers = numbered(labels)
    size = sum(map(len, labels.values()))
    columns = [count_column(kind, label) for kind in COUNTS for label in range(size)]
    columns += [*(f"right.{index}" for index in range(len(labels))), ITEMS]

    kinds: dict[tuple[Labels, Labels], int] = {}
    rows = [
        kinds.setdefault((truth, answers.get(item, frozenset())), len(kinds))
        for item, truth in gold.answers.items()
    ]
    distinct = np.zeros((len(kinds), len(columns)), dtype=np.int8)
    for row, (truth, given) in zip(distinct, kinds, strict=True):
        for block, found in enumerate((truth & given, truth, given)):
            for question, label in found:
                if label in numbers.get(question, ()):
                    row[block * size + numbers[question][label]] = 1
        missed = {question for question, _label in truth ^ given}
        row[len(COUNTS) * size :] = [*(question not in missed for question in labels), 1]
    answered = [item in answers for item in gold.answers]
    return tallies_of(gold.sheet.catalog, columns, distinct[rows].astype(float), answered)


def make_scheme(labels: Names, subsets: Sequence[Subset]) -> Scheme:
    """With several questions, each has its own measures, and the plain names are their means."""
    numbers = numbered(labels)
    each = [list(_summary(list(numbers[q].values()), index)) for index, q in enumerate(labels)]
    measures = [
        Measure(same[0].name, same[0].label, mean_of([measure.formula for measure in same]))
        for same in zip(*each, strict=True)
    ]
    layouts = [
        _main_layout(),
        *part_layouts(subsets, PRIMARY, _title("macro", "f")),
        _averages_layout(),
    ]
    several = len(labels) > 1
    if several:
        for question, found in zip(labels, each, strict=True):
            measures += [
                Measure(f"{question}.{m.name}", f"{question}: {m.label}", m.formula) for m in found
            ]
        layouts.append(_fields_layout(list(labels)))

    by_label = []
    for question, found_numbers in numbers.items():
        group = (question,) if several else ()
        for label, number in found_numbers.items():
            name = ".".join((*group, _label_name(label)))
            measures += [
                Measure(f"{name}.{key}", f"{label}: {_(text)}", averaged("macro", key, [number]))
                for key, text in STATISTIC_LABELS.items()
            ]
            by_label.append(Shown(f"{name}.f", label, group))
    if by_label:
        layouts.append(Layout("labels", _("F1 by label"), by_label[:MOST_LABELS_SHOWN]))

    item_measures = ["accuracy"]
    if ANY in numbers:
        loss = hamming_loss(list(numbers[ANY].values()))
        measures.append(Measure("hamming_loss", _("Hamming loss"), loss, higher_is_better=False))
        item_measures.insert(0, "hamming_loss")
    return Scheme(measures, PRIMARY, layouts, subsets, item_measures=item_measures)


def _summary(labels: Sequence[int], question: int) -> Iterator[Measure]:
    for average in AVERAGES:
        for statistic in reversed(list(STATISTICS)):
            formula = averaged(average, statistic, labels)
            yield Measure(f"{average}.{statistic}", _title(average, statistic), formula)
    yield Measure("accuracy", _("Accuracy"), ratio(f"right.{question}", ITEMS))


def _title(average: str, statistic: str) -> str:
    names = {"average": _(AVERAGE_LABELS[average]), "statistic": _(STATISTIC_LABELS[statistic])}
    return _("{average} {statistic}").format(**names)


def _label_name(label: str) -> str:
    """A label called `macro` must not take the name of an average."""
    return f"label.{label}" if label in AVERAGES or label.startswith("label.") else label


def _main_layout() -> Layout:
    columns = [Shown(f"{average}.f", _title(average, "f")) for average in AVERAGES]
    columns.append(Shown("accuracy", _("Accuracy")))
    return Layout("scores", _("F1 and accuracy"), columns, [PRIMARY, "accuracy"])


def _averages_layout() -> Layout:
    columns = [
        Shown(f"{average}.{statistic}", _(label), (_(AVERAGE_LABELS[average]),))
        for average in AVERAGES
        for statistic, label in STATISTIC_LABELS.items()
    ]
    charted = [f"macro.{statistic}" for statistic in STATISTICS]
    return Layout("averages", _("Precision, recall and F1"), columns, charted)


def _fields_layout(questions: Sequence[str]) -> Layout:
    columns = [
        Shown(f"{question}.{name}", label, (question,))
        for question in questions
        for name, label in ((PRIMARY, _title("macro", "f")), ("accuracy", _("Accuracy")))
    ]
    return Layout("fields", _("By field"), columns, [f"{q}.{PRIMARY}" for q in questions])
