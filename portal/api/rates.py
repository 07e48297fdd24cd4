"""Rate limits: for each account, or each address that sends no token."""

from typing import TYPE_CHECKING

from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.throttling import UserRateThrottle

if TYPE_CHECKING:
    from rest_framework.views import APIView


class RequestRate(UserRateThrottle):
    scope = "requests"


class ChangeRate(UserRateThrottle):
    """Uploads and checks cost the site far more than polling does."""

    scope = "changes"

    def allow_request(self, request: Request, view: "APIView") -> bool:
        return request.method in SAFE_METHODS or super().allow_request(request, view)
