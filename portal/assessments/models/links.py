"""Personal links, and the data agreements that their holders have accepted."""

from django.db import models
from django.utils import timezone

from portal.assessments.models.assessors import Assessor

HANDLE_LENGTH = 16


def handle_of(digest: str) -> str:
    """Return the part of a secret's hash that names the link in its pages' addresses."""
    return digest[:HANDLE_LENGTH]


class PersonalLink(models.Model):
    """Lets one assessor work without an account. Only the hash of its secret is stored."""

    assessor = models.OneToOneField(Assessor, models.CASCADE, related_name="link")
    digest = models.CharField(max_length=64, unique=True, null=True, blank=True)  # none if revoked
    email = models.EmailField(blank=True)
    language = models.CharField(max_length=10)  # of the mail that we send

    def __str__(self) -> str:
        return str(self.assessor)


class LinkAcceptance(models.Model):
    """Which text of the data agreement a link's holder has accepted."""

    link = models.ForeignKey(PersonalLink, models.CASCADE, related_name="acceptances")
    text = models.TextField()
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.link} at {self.at}"
