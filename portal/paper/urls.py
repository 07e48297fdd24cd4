from django.urls import path

from portal.paper import team_views, views
from portal.teams.access import CAMPAIGN

PAPER, TEAM = f"{CAMPAIGN}organize/paper/", f"{CAMPAIGN}team/paper/"
FILE = "files/<slug:key>.<slug:extension>"

urlpatterns = [
    path(PAPER, views.page, name="paper"),
    path(f"{PAPER}kit.zip", views.kit, name="paper-kit"),
    path(f"{PAPER}{FILE}", views.as_file, name="paper-file"),
    path(f"{PAPER}<slug:key>/", views.preview, name="paper-exhibit"),
    path(f"{PAPER}<slug:key>/compute/", views.compute, name="paper-compute"),
    path(TEAM, team_views.page, name="team-paper"),
    path(f"{TEAM}kit.zip", team_views.kit, name="team-paper-kit"),
    path(f"{TEAM}{FILE}", team_views.as_file, name="team-paper-file"),
    path(f"{TEAM}<slug:key>/", team_views.preview, name="team-paper-table"),
]
