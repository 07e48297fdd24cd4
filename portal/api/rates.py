"""Rate limits: for each account, or each address that sends no token."""

from typing import TYPE_CHECKING

from django.core.cache import caches
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.throttling import UserRateThrottle

if TYPE_CHECKING:
    from rest_framework.views import APIView


class Rate(UserRateThrottle):
    """Each web process counts for itself, so that polling writes nothing to the database."""

    cache = caches["process"]


class RequestRate(Rate):
    scope = "requests"


class ChangeRate(Rate):
    """Uploads and checks cost the site far more than polling does."""

    scope = "changes"

    def allow_request(self, request: Request, view: "APIView") -> bool:
        return request.method in SAFE_METHODS or super().allow_request(request, view)
