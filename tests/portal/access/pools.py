from portal.assessments.rounds import close_round
from portal.statistics.reusability import PoolStudy
from tests.portal.access import ORGANIZER, Route
from tests.portal.pooled import Pooled


def routes(world):
    pooled = Pooled.example(world)
    pooled.judge(round := pooled.open(1))
    close_round(round, None)
    task = pooled.results().task
    PoolStudy(task).computed()
    return [
        Route(round.url("round-pool"), ORGANIZER),
        Route(round.url("round-pool-ids"), ORGANIZER),
        Route(task.url("reusability"), ORGANIZER),
        Route(task.url("reusability"), ORGANIZER, "post"),
        Route(task.url("reusability-file", name="teams", extension="csv"), ORGANIZER),
    ]
