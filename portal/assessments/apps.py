from django.apps import AppConfig


class AssessmentsConfig(AppConfig):
    name = "portal.assessments"

    def ready(self) -> None:
        from portal.assessments.arrivals import on_run_received
        from portal.runs.intake import run_received

        run_received.connect(on_run_received)
