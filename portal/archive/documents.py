"""Which numbers need a task's documents, so that the others can be verified without them."""

from contextlib import suppress

from portal.archive import record
from portal.archive.scorer import Scorer, numbers_of
from portal.campaigns import storage
from tasks.problems import Refused


def rest_on_documents(task: record.Task) -> list[str]:
    """No type declares them, so each run is scored both ways."""
    resting: set[str] = set()
    if not (task.documents and task.basis):
        return []
    for_both = (task, lambda file: storage.get(file.sha256))
    with suppress(Refused):  # the type is not installed
        whole, bare = Scorer(*for_both), Scorer(*for_both, with_documents=False)
        for run in task.runs:
            with suppress(Refused):  # scored elsewhere, or no longer readable: `verify` says so
                resting |= _differing(run, whole, bare)
    return sorted(resting)


def _differing(run: record.Run, *scorers: Scorer) -> set[str]:
    variants = [s.variant for s in run.scorings if s.variant in scorers[0].variants]
    numbers = []
    for scorer in scorers:
        answers = scorer.answers(run)
        numbers.append({(v, *n) for v in variants for n in numbers_of(scorer.scores(answers, v))})
    return {name for _, name, _ in numbers[0] ^ numbers[1]}
