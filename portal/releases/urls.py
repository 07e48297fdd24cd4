from django.urls import path

from portal.releases import organizing, views
from portal.teams.access import CAMPAIGN

RELEASE = f"{CAMPAIGN}releases/<int:number>/"
ORGANIZE = f"{CAMPAIGN}organize/releases/"

urlpatterns = [
    path(f"{CAMPAIGN}releases/", views.index, name="releases"),
    path(RELEASE, views.page, name="release-page"),
    path(f"{RELEASE}kit.zip", views.kit, name="release-kit"),
    path(f"{RELEASE}changes/", views.changes, name="release-changes"),
    path(f"{RELEASE}changes.csv", views.changed_scores, name="release-changed-scores"),
    path(ORGANIZE, organizing.page, name="publish"),
    path(f"{ORGANIZE}archive/", organizing.start_archive, name="start-archive"),
    path(f"{ORGANIZE}archive/<int:job_id>.zip", organizing.archive, name="archive"),
]
