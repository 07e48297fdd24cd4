"""What happens to every request before its body is read."""

from collections.abc import Callable
from datetime import datetime

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils import timezone

from tasks.reading import limits
from tasks.reading.files import too_large

Handler = Callable[[HttpRequest], HttpResponse]
_RECEIVED = "formalrun.received"
_ROOM_FOR_FIELDS = limits.MEGABYTE


def receive(get_response: Handler) -> Handler:
    """Notes the time of receipt, which decides a deadline, and turns away what is too large."""

    def middleware(request: HttpRequest) -> HttpResponse:
        request.META[_RECEIVED] = timezone.now()
        length = str(request.META.get("CONTENT_LENGTH", ""))
        if not length.isdecimal() or int(length) <= limits.UPLOAD_BYTES + _ROOM_FOR_FIELDS:
            return get_response(request)
        problems = too_large("", limits.UPLOAD_BYTES).problems
        if request.path.startswith("/api/"):
            return JsonResponse({"problems": [p.as_json() for p in problems]}, status=413)
        return render(request, "413.html", {"problems": problems}, status=413)

    return middleware


def received_at(request: HttpRequest) -> datetime:
    received: datetime = request.META[_RECEIVED]
    return received
