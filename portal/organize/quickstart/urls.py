from django.urls import path

from portal.organize.quickstart import views
from portal.teams.access import CAMPAIGN

urlpatterns = [
    path(f"{CAMPAIGN}quickstart/", views.drop, name="quickstart"),
    path(f"{CAMPAIGN}quickstart/<str:key>/", views.review, name="quickstart-review"),
]
