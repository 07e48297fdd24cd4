"""What an organizer should know before the numbers go into print."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from django.utils.translation import gettext as _

from portal.assessments.counting import scored_rounds
from portal.assessments.models import State
from portal.assessments.pooling import units_of
from portal.assessments.progress import progress_of
from portal.campaigns.models import Task
from portal.paper.scope import Scope
from portal.paper.significance_tables import ranked_views
from portal.reports.columns import label_of
from portal.reports.human import judged_on_fewer_items
from portal.reports.tables import ResultView
from portal.runs.models import Run, Source, Status
from portal.significance.studies import Study
from tasks import judging_scores
from tasks.problems import Refused
from tasks.tables.results import Entry, is_partial

UNJUDGED = "unjudged"  # the measure by which a type counts responses that its gold does not know


@dataclass(frozen=True)
class Caution:
    text: str
    task: Task | None = None
    url: str = ""  # of the page where it can be mended

    def __str__(self) -> str:
        return f"{self.task.full_title}: {self.text}" if self.task else self.text


def cautions(scope: Scope) -> list[Caution]:
    """Each task's come together, and the campaign's last."""
    found = [caution for task in scope.tasks for caution in _about(scope, task)]
    found += [Caution(str(problem), task) for task, problem in scope.refusals.items()]
    if silent := [scope.names.team(t) for t in scope.active_teams if not t.system.strip()]:
        text = _("These teams have written no system description: {teams}")
        found.append(Caution(text.format(teams=", ".join(silent))))
    if scope.anonymous:
        text = _(
            "Teams are anonymous, and their codes and organizations are replaced in what they "
            "wrote. Read their descriptions: other words may give them away."
        )
        found.append(Caution(text))
    return found


def _about(scope: Scope, task: Task) -> Iterator[Caution]:
    runs = scope.results(task).runs
    if not runs:
        return
    for check in (_about_runs, _about_the_task, _about_rounds):
        yield from (Caution(text, task) for text in check(scope, task))
    if any(run.source == Source.BASELINE for run in runs):
        yield from (Caution(text, task) for text in _about_the_baseline(scope, task))
    elif task.basis and task.task_type().baselines():
        text = _("There is no trivial baseline to compare with. Add one with the task's files.")
        yield Caution(text, task, task.url("task-files") + "#baselines")


def _about_runs(scope: Scope, task: Task) -> Iterator[str]:
    results = scope.results(task)
    rounds = scored_rounds(task)
    less_judged, never_pooled = judged_on_fewer_items(rounds, results.entries), _never_pooled(task)
    checks: dict[str, Callable[[Run, Entry], object]] = {
        _("These runs have no score, so no result table has them: {runs}"): lambda run, entry: (
            not entry.measures or (task.basis and run.status != Status.SCORED)
        ),
        _("These runs are partial, so they have no rank: {runs}"): lambda run, entry: (
            entry.measures and is_partial(entry, results.scheme)
        ),
        _("These runs came after the deadline: {runs}"): lambda run, entry: run.late,
        _("Nobody has judged some responses of these runs: {runs}"): lambda run, entry: (
            entry.measures.get(UNJUDGED)
            if UNJUDGED in entry.measures
            else run.pk in never_pooled and _needs_judging(run)
        ),
        _("These runs were judged on fewer items than others: {runs}"): lambda run, entry: (
            run.pk in less_judged
        ),
        _("These runs have no human scores: {runs}"): lambda run, entry: (
            rounds and run.source != Source.BASELINE and judging_scores.COUNT not in entry.measures
        ),
    }
    for wording, applies in checks.items():
        names = [scope.names.run(r) for r in results.runs if applies(r, results.entries[r.pk])]
        if names:
            yield wording.format(runs=", ".join(sorted(names)))


def _never_pooled(task: Task) -> set[int]:
    """Where judging makes the gold, the runs that no closed round holds."""
    judging = task.task_type().judging()
    if judging is None or judging.outcome != "gold":
        return set()
    runs = task.runs.exclude(rounds__state=State.CLOSED).exclude(source=Source.BASELINE)
    return set(runs.values_list("pk", flat=True))


def _needs_judging(run: Run) -> bool:
    try:
        return any(units_of(run))
    except Refused:  # it has no score then, which another note says
        return False


def _about_the_task(scope: Scope, task: Task) -> Iterator[str]:
    if not task.has_closed:
        yield _("The task still takes runs.")
    if task.proposed_basis_id:
        yield _("A re-scoring awaits your review. The tables have the scores from before it.")
    if len(scope.results(task).signatures) > 1:
        yield _("The runs were scored by different versions of the scorer. Score them again.")


def _about_rounds(scope: Scope, task: Task) -> Iterator[str]:
    for round in task.rounds.filter(in_results=True):
        if round.state != State.CLOSED:
            yield _("The round “{round}” is not closed.").format(round=round.title)
        whole = progress_of(round).whole
        if whole.left:
            text = _("The round “{round}” lacks {left} of its {total} judgments.")
            yield text.format(round=round.title, left=whole.left, total=whole.total)


def _about_the_baseline(scope: Scope, task: Task) -> Iterator[str]:
    for view, is_leading in ranked_views(scope, task):
        if is_leading:
            yield from _against_the_baseline(scope, view)


def _against_the_baseline(scope: Scope, view: ResultView) -> Iterator[str]:
    results, name, study = view.results, view.ranked_by, Study.of(view).only(view.ranked_by)
    if name not in study.measures:
        return
    winner, baseline = study.winner(name), study.baseline(name)
    if winner is None or baseline is None:
        return
    label = f"{results.entries[winner].run} ({label_of(results.scheme, name)})"
    names = {
        "winner": results.entries[winner].run if name == results.primary else label,
        "baseline": results.entries[baseline].run,
    }
    analysis = scope.analysis(study)
    if analysis is None:
        text = _(
            "{winner} has not been tested against the trivial baseline yet. The kit does that."
        )
        yield text.format(**names)
    elif not analysis.winner_beats_baseline(name):
        text = _(
            "The winner, {winner}, is not significantly better than the trivial baseline, "
            "{baseline}."
        )
        yield text.format(**names)
