"""The columns that organizers add to a task's tables, or hide from them."""

from portal.reports.results import Results


def with_shaped_columns(results: Results) -> Results:
    return results
