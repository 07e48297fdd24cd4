"""Apart from the adapter, which allauth's own stages import."""

from typing import Any

from allauth.account.stages import EmailVerificationStage


class VerifyIfSignedUp(EmailVerificationStage):  # type: ignore[misc]
    """Whoever runs the site vouches for the accounts that they make, which may have no address."""

    def handle(self) -> Any:
        if self.login.user and not self.login.user.signed_up:
            return None, True
        return super().handle()
