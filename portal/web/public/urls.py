from django.urls import path

from portal.runs import downloads
from portal.teams.access import CAMPAIGN, TASK, View, public, signed_in
from portal.web.public import (
    campaign,
    health,
    job,
    releases,
    results,
    reusability,
    significance,
    task,
)

SIGNIFICANCE = f"{TASK}significance/"
RELEASE = f"{CAMPAIGN}releases/<int:number>/"


def _view(download: View) -> View:
    """Return a view for a download. The download itself checks what the viewer may get."""
    return lambda request, viewer, **route: download(viewer, **route)


urlpatterns = [
    path("jobs/<uuid:ticket>/", job.poll, name="job"),
    path("", campaign.home, name="home"),
    path(CAMPAIGN, campaign.overview, name="campaign"),
    path(f"{CAMPAIGN}pages/<slug:slug>/", campaign.page, name="campaign-page"),
    path(f"{CAMPAIGN}data/<int:resource_id>/", public(_view(downloads.resource)), name="resource"),
    path(TASK, task.overview, name="task"),
    path(f"{TASK}upload/", task.upload, name="upload"),
    path(f"{TASK}sheet/", public(_view(downloads.sheet)), name="sheet"),
    path(f"{TASK}sample/", public(_view(downloads.sample)), name="sample"),
    path(f"{TASK}questions/", public(_view(downloads.questions)), name="questions"),
    path(f"{TASK}documents/", public(_view(downloads.documents)), name="documents"),
    path(f"{TASK}gold/", public(_view(downloads.gold)), name="gold"),
    path(f"{TASK}results/", results.page, name="results"),
    path(f"{TASK}results.csv", results.as_file, {"extension": "csv"}, name="results-csv"),
    path(f"{TASK}results.tex", results.as_latex, name="results-latex"),
    path(f"{TASK}results.<slug:extension>", results.as_file, name="results-file"),
    path(f"{CAMPAIGN}runs/<int:run_id>/files/", signed_in(_view(downloads.run)), name="run-files"),
    path(SIGNIFICANCE, significance.page, name="significance"),
    path(
        f"{SIGNIFICANCE}<slug:name>.<slug:extension>",
        significance.as_file,
        name="significance-file",
    ),
    path(f"{SIGNIFICANCE}compute/", significance.request_bootstrap, name="significance-compute"),
    path(f"{SIGNIFICANCE}tukey/", significance.request_tukey, name="significance-tukey"),
    path(f"{TASK}reusability/", reusability.page, name="reusability"),
    path(
        f"{TASK}reusability/<slug:name>.<slug:extension>",
        reusability.as_file,
        name="reusability-file",
    ),
    path("healthz", health.alive, name="health"),
    path("readyz", health.ready, name="ready"),
    path(f"{TASK}check/", task.check, name="check"),
    path(f"{CAMPAIGN}releases/", releases.index, name="releases"),
    path(RELEASE, releases.page, name="release-page"),
    path(f"{RELEASE}kit.zip", releases.kit, name="release-kit"),
    path(f"{RELEASE}changes/", releases.changes, name="release-changes"),
    path(f"{RELEASE}changes.csv", releases.changed_scores, name="release-changed-scores"),
]
