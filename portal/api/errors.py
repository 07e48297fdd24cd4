from typing import Any

from rest_framework.response import Response
from rest_framework.views import exception_handler

from portal.runs.admission import http_status
from tasks.problems import Refused


def as_problems(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Refused):
        problems = [problem.as_json() for problem in error.problems]
        return Response({"problems": problems}, http_status(error))
    return exception_handler(error, context)
