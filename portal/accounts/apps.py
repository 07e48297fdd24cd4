from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "portal.accounts"

    def ready(self) -> None:
        from allauth.mfa.signals import authenticator_added

        from portal.accounts.two_factor import on_authenticator_added

        authenticator_added.connect(on_authenticator_added)
