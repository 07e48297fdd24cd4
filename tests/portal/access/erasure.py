from django.urls import reverse

from tests.portal.access import SIGNED_IN, Route


def routes(world):
    return [Route(reverse("erase-account"), SIGNED_IN, method) for method in ("get", "post")]
