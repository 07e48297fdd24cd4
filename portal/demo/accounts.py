"""How to tell the demo from a real site, without loading it."""

from portal.accounts.models import User
from portal.campaigns.models import Role
from portal.demo import DEMO_DOMAIN


def holds_demo() -> bool:
    """Anybody can sign up with an address like the demo's, but not as staff."""
    return User.objects.filter(email=f"{Role.ORGANIZER}@{DEMO_DOMAIN}", is_staff=True).exists()
