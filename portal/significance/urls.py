from django.urls import path

from portal.significance import comparison_page, views
from portal.teams.access import TASK

HERE = f"{TASK}significance/"

urlpatterns = [
    path(HERE, views.page, name="significance"),
    path(f"{HERE}<slug:name>.<slug:extension>", views.as_file, name="significance-file"),
    path(f"{HERE}compute/", views.request_bootstrap, name="significance-compute"),
    path(f"{HERE}tukey/", views.request_tukey, name="significance-tukey"),
    path(f"{HERE}compare/", comparison_page.page, name="compare-runs"),
]
