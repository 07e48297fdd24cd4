"""The responses that assessors judge."""

from collections.abc import Iterable

from tasks.kbp.key import Judged
from tasks.kbp.responses import Response
from tasks.kbp.runs import Run


def build_pool(runs: Iterable[Run], key: Iterable[Judged] = ()) -> dict[str, Response]:
    """The runs' distinct responses that the key does not judge yet, by their stable keys.

    They are sorted by query, document and filler, so the order tells nothing of who gave them.
    """
    distinct = {response for run in runs for response in run.responses}
    distinct.difference_update(response for response, _ in key)
    return {response.key: response for response in sorted(distinct)}
