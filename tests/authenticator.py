"""An authenticator app for tests. Its codes come from `cryptography`, and not from allauth."""

import time
from base64 import b32decode

from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP


def code_of(secret):
    app = TOTP(b32decode(secret), 6, SHA1(), 30)
    return app.generate(time.time()).decode()
