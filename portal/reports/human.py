"""Human scores as columns of the results."""

from portal.reports.results import Results


def with_human_scores(results: Results) -> Results:
    return results
