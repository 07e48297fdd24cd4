from django.apps import AppConfig


class HealthConfig(AppConfig):
    name = "portal.health"

    def ready(self) -> None:
        from portal.health.alerts import tell_organizers
        from portal.runs.sweep import swept

        swept.connect(tell_organizers)
