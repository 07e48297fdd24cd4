from django.urls import path

from portal.organize.conduct import dashboard
from portal.teams.access import CAMPAIGN

ORGANIZE = f"{CAMPAIGN}organize/"

urlpatterns = [
    path(ORGANIZE, dashboard.page, name="organize"),
]
