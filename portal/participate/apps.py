from django.apps import AppConfig


class ParticipateConfig(AppConfig):
    name = "portal.participate"

    def ready(self) -> None:
        from portal.runs.intake import run_received
        from portal.runs.receipts import mail_receipt

        run_received.connect(mail_receipt)
