"""Classification's four questions, and how annotators' votes become counts and measures."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from scoring.measures import Formula, Measure, divide, harmonic_mean, ratio
from scoring.tallies import Numbers, Tallies, Tally
from tasks.i18n import gettext as _
from tasks.i18n import gettext_noop
from tasks.scheme import Shown

NO_LABEL = "none"

Case = tuple[str, tuple[str, ...]] | None  # the run's label and the votes, if it has answered

LABEL_TITLES = {
    "existence": gettext_noop("Existence"),
    "absence": gettext_noop("Absence"),
    "agree": gettext_noop("Agree"),
    "disagree": gettext_noop("Disagree"),
    "support": gettext_noop("Support"),
    "against": gettext_noop("Against"),
    "other": gettext_noop("Other"),
    NO_LABEL: gettext_noop("No label"),
}


@dataclass(frozen=True, eq=False)
class Question:
    field: str
    name: str
    title: str
    labels: Mapping[int, str]

    @property
    def choices(self) -> list[str]:
        return [*self.labels.values(), NO_LABEL]

    def confusion(self, truth: str, chosen: str) -> str:
        return f"{self.name}.{truth}>{chosen}"

    def instances(self, chosen: str) -> str:
        """The column of the gold instances to which the run gave this label."""
        return f"{self.name}.{chosen}"

    def columns(self) -> list[str]:
        cells = [self.confusion(t, chosen) for t in self.labels.values() for chosen in self.choices]
        return [*cells, *map(self.instances, self.choices)]

    def rows(self, cases: Iterable[Case], policy: str) -> Numbers:
        """Each item's tallies. Thousands of items share a few cases, which are counted once."""
        distinct: dict[Case, int] = {}
        numbers = [distinct.setdefault(case, len(distinct)) for case in cases]
        counted = (Tally("", self._count(*case, policy) if case else None) for case in distinct)
        return Tallies.of(self.columns(), counted).values[numbers]

    def _count(self, chosen: str, votes: Sequence[str], policy: str) -> dict[str, int]:
        truths = dict(Counter(votes))
        instances = len(votes)
        if policy.startswith("N"):
            truths = {label: 1 for label, count in truths.items() if count >= int(policy[1:])}
            instances = 1 if truths else 0
        cells = {self.confusion(truth, chosen): count for truth, count in truths.items()}
        return {**cells, self.instances(chosen): instances}

    def measures(self) -> list[Measure]:
        hits = [self.confusion(label, label) for label in self.labels.values()]
        accuracy = _share(hits, [self.instances(chosen) for chosen in self.choices])
        measures = [Measure(f"{self.name}.accuracy", f"{_(self.title)}: {_('Accuracy')}", accuracy)]
        for label in self.labels.values():
            hit = self.confusion(label, label)
            recall = _share([hit], [self.confusion(label, chosen) for chosen in self.choices])
            precision = ratio(hit, self.instances(label))
            name, title = f"{self.name}.{label}", f"{_(self.title)}, {_(LABEL_TITLES[label])}"
            measures += [
                Measure(f"{name}.recall", f"{title}: {_('Recall')}", recall),
                Measure(f"{name}.precision", f"{title}: {_('Precision')}", precision),
                Measure(f"{name}.f", f"{title}: F", harmonic_mean(recall, precision)),
            ]
        return measures

    def shown(self, group: tuple[str, ...] = ()) -> list[Shown]:
        return [
            Shown(f"{self.name}.accuracy", _("Accuracy"), group and (*group, "")),
            *(
                Shown(f"{self.name}.{label}.{name}", letter, (*group, _(LABEL_TITLES[label])))
                for label in self.labels.values()
                for name, letter in (("recall", "R"), ("precision", "P"), ("f", "F"))
            ),
        ]


def _share(part: list[str], whole: list[str]) -> Formula:
    return lambda sums: divide(
        sum((sums[name] for name in part[1:]), sums[part[0]]),
        sum((sums[name] for name in whole[1:]), sums[whole[0]]),
    )


_PRESENCE = {1: "existence", 0: "absence"}

RELEVANCE = Question("Relevance", "relevance", gettext_noop("Relevance"), _PRESENCE)
FACT_CHECKABILITY = Question(
    "Fact-checkability", "fact_checkability", gettext_noop("Fact-checkability"), _PRESENCE
)
STANCE = Question(
    "Stance", "stance", gettext_noop("Stance"), {1: "agree", 2: "disagree", 0: "other"}
)
CLASS = Question("Class", "class", gettext_noop("Class"), {1: "support", 2: "against", 0: "other"})
