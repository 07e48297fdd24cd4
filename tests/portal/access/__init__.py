"""The table of who may see what. Each module here has `routes(world)` for one part of the site.

The world's task is open and under embargo, and `world.run` is a scored run of the team OURS.
Every route is walked again with the campaign as a draft, which only `organizer` may reach.
"""

from dataclasses import dataclass

from tests.portal.world import PEOPLE

EVERYONE = frozenset(PEOPLE)
SIGNED_IN = EVERYONE - {"anonymous"}
TEAMS = frozenset({"teammate", "rival"})
ORGANIZER = frozenset({"organizer"})
OWNERS = frozenset({"teammate", "organizer"})
NOBODY = frozenset()


@dataclass(frozen=True)
class Route:
    url: str
    allowed: frozenset
    method: str = "get"
