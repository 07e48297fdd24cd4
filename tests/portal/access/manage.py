from django.urls import reverse
from django.utils import timezone

from portal.runs.rescoring import set_gold
from portal.web.organizer.manage.replay import keep_upload
from tests.portal.access import ORGANIZER, Route
from tests.portal.world import shifted


def routes(world):
    def url(name, *more):
        return reverse(name, args=[world.campaign.slug, *more])

    task, team = world.task, world.team
    set_gold(task, [shifted(1)], None)
    proposed = {"basis_id": task.proposed_basis.pk}
    registration = team.registrations.get()
    extension = team.extensions.create(task=task, closes=timezone.now())
    announcement = world.campaign.announcements.create(title="News", body="Made up.")
    forms = [
        url("organize-teams"),
        url("organize-team", team.pk),
        url("enter-run"),
        url("enter-runs"),
        task.url("review-runs", key=keep_upload(task, [shifted(1)])),
        url("announcements"),
        url("edit-announcement", announcement.pk),
        url("preview"),
    ]
    pages = [
        url("organize"),
        url("organize-live"),
        url("organize-acceptances"),
        url("organize-runs"),
        url("runs-zip"),
        task.url("rescoring"),
        task.url("rescoring-progress"),
        task.url("earlier-scores", basis_id=task.basis.pk),
    ]
    actions = [
        url("score-again"),
        url("organize-member", team.pk),
        url("organize-register", team.pk),
        url("extend", team.pk),
        url("end-extension", team.pk, extension.pk),
        url("approve-registration", registration.pk),
        url("decline-registration", registration.pk),
        url("mark-run", world.run.pk),
        url("delete-announcement", announcement.pk),
        url("end-preview"),
        task.url("rescoring-upgrade"),
        task.url("rescoring-accept", **proposed),
        task.url("rescoring-discard", **proposed),
    ]
    return [
        *(Route(page, ORGANIZER) for page in pages + forms),
        *(Route(action, ORGANIZER, "post") for action in actions + forms),
    ]
