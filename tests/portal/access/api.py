from django.urls import reverse

from tests.portal.access import EVERYONE, OWNERS, TEAMS, Route


def routes(world):
    return [
        Route(world.task.url("api-task-runs"), TEAMS, "post"),
        Route(world.task.url("api-task-results"), EVERYONE),
        Route(reverse("api-run", args=[world.run.pk]), OWNERS),
    ]
