from django.utils.translation import gettext as _
from rest_framework import authentication
from rest_framework.exceptions import AuthenticationFailed

from portal.accounts.models import Token, User


class TokenAuthentication(authentication.TokenAuthentication):
    """`Authorization: Token KEY`, against our hashed tokens."""

    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        token = Token.objects.find(key)
        if token is None:
            raise AuthenticationFailed(_("This token is unknown or revoked. Make a new one."))
        return token.user, token
