import hashlib
import secrets

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.db.models.functions import Now
from django.utils import timezone


class User(AbstractUser):
    language = models.CharField(max_length=10, default="en")  # of the mail that we send
    signed_up = models.BooleanField(default=False)  # by themselves, so they verify their address


def hash_secret(secret: str) -> str:
    """A fast hash is enough: our secrets are random, so there is nothing to guess."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class TokenManager(models.Manager["Token"]):
    def issue(self, user: User, name: str) -> str:
        """Makes a token and returns its key, which is never stored."""
        key = secrets.token_hex(24)
        self.create(user=user, name=name, digest=hash_secret(key))
        return key

    def find(self, key: str) -> "Token | None":
        live = self.filter(revoked__isnull=True, user__is_active=True)
        return live.select_related("user").filter(digest=hash_secret(key)).first()


class Token(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(default=timezone.now)
    revoked = models.DateTimeField(null=True, blank=True)

    objects = TokenManager()

    def __str__(self) -> str:
        return self.name

    def revoke(self) -> None:
        self.revoked = self.revoked or timezone.now()
        self.save(update_fields=["revoked"])


class Letter(models.Model):
    """Mail in the outbox. It may hold a link to sign in with, so it is deleted once it is sent."""

    to = models.TextField()
    subject = models.TextField()
    body = models.TextField()
    created = models.DateTimeField(db_default=Now())
    due = models.DateTimeField(db_default=Now())
    awaits_recipient = models.BooleanField(db_default=False)  # their mailbox said “later”
    refusal = models.TextField(db_default="")  # why it did not go at the last try

    def __str__(self) -> str:
        return self.subject
