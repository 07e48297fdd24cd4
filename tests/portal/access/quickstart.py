from django.urls import reverse

from portal.jobs import background
from portal.runs.score_check import check
from portal.web.organizer.setup.quickstart_draft import keep_draft
from tasks.reading.files import File
from tests.portal.access import ORGANIZER, Route


def routes(world):
    key = keep_draft(world.campaign, [File("gold.csv", b"id,label\n1,yes\n2,no\n")])
    urls = [
        reverse("quickstart", args=[world.campaign.slug]),
        reverse("quickstart-review", args=[world.campaign.slug, key]),
        reverse("quickstart-fields", args=[world.campaign.slug, key]),
        world.task.url("score-check"),
    ]
    job = background.start(world.campaign, check, type_name="regression", options={}, digests={})
    progress = reverse("score-check-progress", args=[world.campaign.slug, job.ticket])
    routes = [Route(url, ORGANIZER, method) for url in urls for method in ("get", "post")]
    return [*routes, Route(progress, ORGANIZER)]
