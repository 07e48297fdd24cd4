"""The table notes that say how an interval or a test was computed."""

from collections import defaultdict
from collections.abc import Iterable

from django.utils.translation import gettext as _

from portal.results.columns import label_of
from portal.statistics.significance import Analysis
from portal.statistics.significance_input import Method, SignificanceInput
from scoring.statistics.bootstrap import MOST_UNDEFINED
from scoring.statistics.sample import FEWEST_GROUPS
from tasks.judging.head_to_head import strength_caveats
from tasks.tables.model import Note


def listed_runs(study: SignificanceInput, name: str) -> list[int]:
    """Return the covered runs, best first. With no direction they go by name, as in the results."""
    if study.results.scheme.is_directed(name):
        return study.ordered(name)
    return sorted(study.covered(name), key=lambda run: study.results.entries[run].run)


def method_notes(analysis: Analysis, name: str) -> list[Note]:
    study = analysis.study
    runs = [study.results.entries[run].run for run in listed_runs(study, name)]
    if study.method is Method.TUKEY:
        wording = _(
            "Randomised Tukey HSD test of {measure}, at the 5% level. "
            "Its p-values hold for this set of {count} runs alone: {runs}."
        )
    else:
        wording = _(
            "Paired max-t bootstrap test of {measure}, two-sided, at the 5% level for all pairs "
            "of {count} complete runs together."
        )
    label = label_of(study.results.scheme, name)
    text = wording.format(measure=label, count=len(runs), runs=", ".join(runs))
    notes = [Note(text)]
    if study.measures[name].is_geometric:
        wording = _(
            "{measure} is a geometric mean, so its logarithm is tested, and a difference has no "
            "interval."
        )
        notes.append(Note(wording.format(measure=label)))
    return [*notes, *design_notes(analysis, [name]), *without_tallies(study, [name])]


def design_notes(analysis: Analysis, names: Iterable[str]) -> list[Note]:
    """Return notes on what was resampled, how often and with which seed, and what was left out."""
    study = analysis.study
    labels, remarks = defaultdict(list), []
    for name in names:
        found, label = analysis.by_measure[name], label_of(study.results.scheme, name)
        labels[analysis.design(name)].append(label)
        if (named := study.resampled(name)).by_group and not found.by_group:
            wording = _(
                "Items are resampled because there are fewer than {count} {unit}, "
                "so the result says nothing about other {unit}."
            )
            remarks.append(wording.format(count=FEWEST_GROUPS, unit=named.label))
        if given := study.results.comparisons(name):
            remarks.append(_("The strengths are fitted again in each trial."))
            remarks += strength_caveats(given, label)
        if most := max(found.undefined, default=0):
            wording = _(
                "{measure} is undefined in up to {count:,} of a run's trials, which are left out. "
                "A run with more than {share:.0%} of those has no interval and no test."
            )
            remarks.append(wording.format(measure=label, count=most, share=MOST_UNDEFINED))
    wording = (
        _("Resampled for {measures}: {unit} (n = {units:,}); {trials:,} trials; seed {seed}.")
        if len(labels) > 1
        else _("Resampled: {unit} (n = {units:,}); {trials:,} trials; seed {seed}.")
    )
    designs = [wording.format(measures=", ".join(of), **d._asdict()) for d, of in labels.items()]
    remarks += [study.results.scheme.sample_note, study.results.scheme.gold_note]
    return [Note(text) for text in dict.fromkeys([*designs, *remarks]) if text]


def without_tallies(study: SignificanceInput, names: Iterable[str]) -> list[Note]:
    """Return notes on the values that cannot be resampled."""
    notes, whole = [], []
    for name in names:
        label, runs = label_of(study.results.scheme, name), study.without_tallies(name)
        if runs and study.covered(name):
            wording = _("{measure} of these runs does not follow from item values: {runs}.")
            names = ", ".join(study.results.entries[run].run for run in runs)
            notes.append(Note(wording.format(measure=label, runs=names)))
        elif runs:
            whole.append(label)
    wording = _(
        "These measures do not follow from item values, so they cannot be resampled: {measures}."
    )
    return [*notes, Note(wording.format(measures=", ".join(whole)))] if whole else notes


def verdict(analysis: Analysis, name: str) -> str:
    """Return whether the winner beats the trivial baseline, as a sentence; "" if not tested."""
    study = analysis.study
    beats = analysis.winner_beats_baseline(name)
    winner, baseline = study.winner(name), study.baseline(name)
    if beats is None or winner is None or baseline is None:
        return ""
    wording = (
        _("The leader, {winner}, is significantly better than the baseline, {baseline}.")
        if beats
        else _("The leader, {winner}, is not significantly better than the baseline, {baseline}.")
    )
    entries = study.results.entries
    return wording.format(winner=entries[winner].run, baseline=entries[baseline].run)
