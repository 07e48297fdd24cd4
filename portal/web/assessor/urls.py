from django.urls import path

from portal.teams.access import CAMPAIGN
from portal.web.assessor import classes, links, screen

ASSESS = f"{CAMPAIGN}assess/<int:round_id>/"
LINK = "assess/<slug:handle>/"

urlpatterns = [
    path(f"{CAMPAIGN}assess/", screen.my_rounds, name="assess"),
    path(ASSESS, screen.screen, name="assess-round"),
    path(f"{ASSESS}units/<uuid:token>/", screen.unit, name="assess-unit"),
    path(f"{ASSESS}classes/", classes.page, name="assess-classes"),
    path(f"{ASSESS}grades/", screen.save, name="assess-save"),
    path("link/<str:secret>/", links.enter, name="link"),
    path(LINK, links.screen, name="link-screen"),
    path(f"{LINK}units/<uuid:token>/", links.unit, name="link-unit"),
    path(f"{LINK}classes/", links.classes, name="link-classes"),
    path(f"{LINK}grades/", links.save, name="link-save"),
]
