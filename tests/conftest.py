import gc

import pytest
from django.utils import translation
from hypothesis import settings

from portal import garbage
from tests.needs import SHARED, lacking

pytest_plugins = ["tests.queries"]

garbage.collect_less_often()
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        module, fixtures = item.nodeid.partition("::")[0], set(item.fixturenames)
        # Tests that share a started site stay in one process.
        item.add_marker(pytest.mark.xdist_group("demo" if "demo" in fixtures else module))
        if fixtures & {"db", "transactional_db"} or item.get_closest_marker("django_db"):
            item.add_marker(pytest.mark.database)
        elif fixtures & {"demo", "small_site"} or hasattr(item.module, "Site"):
            item.add_marker(pytest.mark.site)


def pytest_collection_finish():
    gc.freeze()  # or each full collection walks through every module that the tests import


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
