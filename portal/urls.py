from django.urls import include, path

from portal.accounts.language import switch_language

urlpatterns = [
    path("", include("portal.pages.urls")),
    path("", include("portal.participate.urls")),
    path("", include("portal.organize.setup.urls")),
    path("", include("portal.organize.quickstart.urls")),
    path("", include("portal.organize.conduct.urls")),
    path("", include("portal.organize.external.urls")),
    path("", include("portal.assessments.urls")),
    path("", include("portal.reports.analysis.urls")),
    path("", include("portal.significance.urls")),
    path("", include("portal.paper.urls")),
    path("", include("portal.releases.urls")),
    path("", include("portal.health.urls")),
    path("accounts/", include("allauth.account.urls")),
    path("accounts/two-factor/", include("allauth.mfa.urls")),
    path("api/v1/", include("portal.api.urls")),
    path("language/", switch_language, name="set_language"),
]

handler500 = "portal.health.views.server_error"
