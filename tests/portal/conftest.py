import pytest

from tests.portal.judged import Judged
from tests.portal.translated import Translated
from tests.portal.world import World


@pytest.fixture
def world(db):
    return World()


@pytest.fixture
def judged(world):
    return Judged(world)


@pytest.fixture
def translated(db):
    return Translated()
