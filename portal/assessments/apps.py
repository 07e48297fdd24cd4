from django.apps import AppConfig


class AssessmentsConfig(AppConfig):
    name = "portal.assessments"

    def ready(self) -> None:
        from portal.accounts.sessions import signed_out_everywhere
        from portal.assessments import signals  # noqa: F401
        from portal.assessments.model_assessors import revoke_tokens

        signed_out_everywhere.connect(revoke_tokens)
