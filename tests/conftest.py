import pytest
from django.utils import translation
from hypothesis import settings

from tests.needs import SHARED, lacking

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

DATABASE_FIXTURES = {"db", "transactional_db", "demo", "small_site"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        module = item.nodeid.partition("::")[0]
        # Tests that share a started site stay in one process.
        item.add_marker(pytest.mark.xdist_group("demo" if "demo" in item.fixturenames else module))
        if not _takes_the_chosen_database(item):
            item.add_marker(pytest.mark.no_database)


def _takes_the_chosen_database(item):
    """pytest-django keeps every other test from it. The backups' tests try both by themselves."""
    starts_sites = hasattr(item.module, "Site")
    asks = item.get_closest_marker("django_db") or DATABASE_FIXTURES & set(item.fixturenames)
    return bool(asks or starts_sites)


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
