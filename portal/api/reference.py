"""The OpenAPI schema, and the page that shows it."""

from functools import cache
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils import translation
from drf_spectacular.generators import SchemaGenerator
from rest_framework.request import Request
from rest_framework.response import Response

from portal.api.base import PublicRoute


@login_not_required
def page(request: HttpRequest) -> HttpResponse:
    return TemplateResponse(request, "api/docs.html")


class Schema(PublicRoute):
    schema = None  # it does not list itself

    def get(self, request: Request) -> Response:
        return Response(_generated())


@cache
def _generated() -> Any:
    """Once a process: it is slow to make, and anyone may ask for it."""
    with translation.override("en"):
        return SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]
