from uuid import uuid4

from tests.portal.access import EVERYONE, Route


def routes(world):
    return [Route(f"/jobs/{uuid4()}/", EVERYONE), Route("/readyz", EVERYONE)]
