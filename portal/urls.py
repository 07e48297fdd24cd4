from django.contrib.auth.decorators import login_not_required
from django.urls import include, path
from django.views.i18n import set_language

urlpatterns = [
    path("", include("portal.pages.urls")),
    path("", include("portal.participate.urls")),
    path("", include("portal.organize.setup.urls")),
    path("", include("portal.organize.conduct.urls")),
    path("", include("portal.assessments.urls")),
    path("", include("portal.reports.analysis.urls")),
    path("accounts/", include("allauth.account.urls")),
    path("api/v1/", include("portal.api.urls")),
    path("language/", login_not_required(set_language), name="set_language"),
]
