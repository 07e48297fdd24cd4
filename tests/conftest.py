import pytest
from django.utils import translation
from hypothesis import settings

from tests.needs import SHARED, lacking

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """The campaigns' real files and official values, which may not be passed on."""
    if not (SHARED / "data").is_dir():
        lacking(f"the campaigns' data in {SHARED}")
    return SHARED / "data"


@pytest.fixture(autouse=True)
def _english():
    """A request in Japanese leaves its language on the thread, and so to the next test."""
    translation.deactivate()
