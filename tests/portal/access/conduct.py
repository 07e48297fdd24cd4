from django.urls import reverse

from tests.portal.access import ORGANIZER, Route


def routes(world):
    return [Route(reverse("organize", args=[world.campaign.slug]), ORGANIZER)]
