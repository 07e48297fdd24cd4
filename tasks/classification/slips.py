"""Labels in a gold that may be slips. Each would count as a class, and lower every macro average.

The option `labels` says which labels are meant.
"""

import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping

from tasks.classification.labels import ANY, Labels, in_any_format
from tasks.general.catalog import place_of
from tasks.general.tabular import Names
from tasks.i18n import gettext_noop
from tasks.problems import Fault, Place, Problem, quoted
from tasks.reading.records import Record

TWIN_LABELS = Fault(
    "twin-labels",
    gettext_noop(
        "{label} and {other} may be one label or two. Spell it one way. "
        "If they are two, list all the labels in the option “labels”."
    ),
)
JOINED_LABELS = Fault(
    "joined-labels",
    gettext_noop(
        "{label} may be one label or a list of several. For a list, set the option form to list "
        "and the option separator to {separator}. "
        "For one label, list all the labels in the option “labels”."
    ),
)
ERROR_AS_LABEL = Fault(
    "error-as-label",
    gettext_noop(
        "{label} is a spreadsheet's error. Write the label that was meant. "
        "If it is a label, list all the labels in the option “labels”."
    ),
)

_ERROR = re.compile(r"#(N/A|NAME\?|(DIV/0|NULL|NUM|REF|SPILL|VALUE)!)")
_BETWEEN_WORDS = re.compile(r"(?<=\w)[\s_-]+(?=\w)")


def find_slips(
    labels: Names, answers: Mapping[str, Labels], rows: Mapping[str, Record]
) -> Iterator[Problem]:
    """Each with the first row that has it. Of two spellings, the rarer one is taken as the slip."""

    def items_with(question: str, label: str) -> list[str]:
        return [item for item, found in answers.items() if (question, label) in found]

    def place(question: str, label: str) -> Place:
        item = items_with(question, label)[0]
        return place_of(rows[item], item, question)

    for question, found in labels.items():
        spellings: dict[str, str] = {}
        for label in found:
            if (other := spellings.setdefault(_loosely(label), label)) != label:
                rare, usual = sorted((label, other), key=lambda x: len(items_with(question, x)))
                yield TWIN_LABELS(place(question, rare), label=quoted(rare), other=quoted(usual))
            elif _ERROR.fullmatch(label):
                yield ERROR_AS_LABEL(place(question, label), label=quoted(label))
        if joined := _first_joined(found, ",;| " if question == ANY else ",;|"):
            label, mark = joined
            separator = quoted(mark.strip())
            yield JOINED_LABELS(place(question, label), label=quoted(label), separator=separator)


def _loosely(label: str) -> str:
    """A label without its case, width, invisible characters, quotation marks and final stop."""
    text = unicodedata.normalize("NFKC", in_any_format(label)).casefold()
    visible = "".join(c for c in text if unicodedata.category(c) != "Cf")
    return _BETWEEN_WORDS.sub(" ", visible).strip("\"'").removesuffix(".") or label


def _first_joined(labels: Collection[str], separators: str) -> tuple[str, str] | None:
    """A label that is made of other labels, and what joins them."""
    known = set(labels)
    for label in labels:
        for mark in separators:
            members = [member.strip() for member in label.split(mark)]
            if len(members) > 1 and known.issuperset(members):
                return label, mark
    return None
