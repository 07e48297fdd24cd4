from django.urls import path

from portal.api import views
from portal.teams.access import TASK

urlpatterns = [
    path(f"{TASK}runs/", views.TaskRuns.as_view(), name="api-task-runs"),
    path(f"{TASK}results/", views.TaskResults.as_view(), name="api-task-results"),
    path("runs/<int:run_id>/", views.RunDetail.as_view(), name="api-run"),
]
