from django.urls import path

from portal.external import api
from portal.organize.external import views
from portal.teams.access import TASK

CLAIM = "api/v1/scorer/claims/<int:scoring_id>/<int:claim>/"

urlpatterns = [
    path(f"{TASK}external/", views.page, name="external-scores"),
    path(f"{TASK}external/upload/", views.upload, name="external-upload"),
    path(f"{TASK}external/token/", views.token, name="external-token"),
    path("api/v1/scorer/claims/", api.claim, name="scorer-claim"),
    path(f"{CLAIM}run/", api.run_files, name="scorer-run"),
    path(f"{CLAIM}gold/", api.gold_files, name="scorer-gold"),
    path(f"{CLAIM}renew/", api.renew, name="scorer-renew"),
    path(f"{CLAIM}give-back/", api.give_back, name="scorer-give-back"),
    path(f"{CLAIM}report/", api.report, name="scorer-report"),
]
