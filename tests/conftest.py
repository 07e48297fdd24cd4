import pytest
from django.utils import translation
from hypothesis import settings

from tests.needs import SHARED, lacking

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# These test code that may not import Django.
NO_DATABASE = ("tests/scoring/", "tests/tasks/", "tests/test_conformance.py")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        module = item.nodeid.partition("::")[0]
        # Tests that share a started site stay in one process.
        item.add_marker(pytest.mark.xdist_group("demo" if "demo" in item.fixturenames else module))
        if module.startswith(NO_DATABASE):
            item.add_marker(pytest.mark.no_database)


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
