from django.urls import path

from portal.health import views

urlpatterns = [
    path("healthz", views.alive, name="health"),
    path("readyz", views.ready, name="ready"),
]
