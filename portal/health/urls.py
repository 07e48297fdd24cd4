from django.urls import path

from portal.health import views

urlpatterns = [path("readyz", views.ready, name="ready")]
