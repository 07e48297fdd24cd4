"""From a study's tallies to its findings. This is the slow part."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from django.utils.translation import gettext_noop

from portal.significance.models import Finding
from portal.significance.studies import Method, Study
from scoring.measures import Measure
from scoring.resampling.bootstrap import bootstrap
from scoring.resampling.max_t import max_t
from scoring.resampling.sample import Sample
from scoring.resampling.tukey import tukey
from scoring.tallies import Numbers
from tasks.problems import Fault, Refused

MOST_TALLIES = 60_000_000  # runs × items × columns; a worker holds them twice, at 8 bytes each

TOO_LARGE = Fault(
    "too-large-to-resample",
    gettext_noop(
        "These runs have {count} tallies between them, and at most {limit} can be resampled. "
        "Choose a part or a subset."
    ),
)


def find(study: Study, names: Iterable[str]) -> Iterator[Finding]:
    """Measures of the same runs and rows share one pass."""
    alike = defaultdict(list)
    for name in names:
        rows = study.is_human(name), study.results.scheme.subset_of(name)
        alike[rows, tuple(study.covered(name))].append(name)
    for (_, runs), together in alike.items():
        measures = [study.measures[name] for name in together]
        sample = _sample(study, together[0], runs, measures)
        for name, numbers in zip(together, _numbers(study, sample, measures), strict=True):
            yield Finding(
                task=study.results.task,
                digest=study.digest(name),
                seed=study.seed,
                trials=study.trials,
                by_group=sample.by_group,
                units=len(sample.units),
                runs=list(runs),
                **numbers,
            )


def _sample(study: Study, name: str, runs: Sequence[int], measures: Sequence[Measure]) -> Sample:
    first = study.tallies(runs[0], name)
    if (count := first.values.size * len(runs)) > MOST_TALLIES:
        raise Refused(TOO_LARGE(count=f"{count:,}", limit=f"{MOST_TALLIES:,}"))
    tallies = [first, *(study.tallies(run, name) for run in runs[1:])]
    return Sample.of(tallies, measures, study.resampled(name).by_group)


def _numbers(study: Study, sample: Sample, measures: Sequence[Measure]) -> Iterator[dict[str, Any]]:
    if study.method is Method.TUKEY:
        yield from ({"p": _plain(tukey(sample, m, study.trials, study.seed))} for m in measures)
        return
    for resamples in bootstrap(sample, measures, study.trials, study.seed):
        pairs = max_t(resamples)
        yield {
            "p": _plain(pairs.p),
            "margins": _plain(pairs.margins),
            "intervals": _plain(resamples.intervals()),
            "undefined": resamples.undefined,
        }


def _plain(numbers: Numbers) -> Any:
    """JSON has no NaN."""
    plain = numbers.astype(object)
    plain[~np.isfinite(numbers)] = None
    return plain.tolist()
