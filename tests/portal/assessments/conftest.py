import pytest

from tests.portal.judged import Judged


@pytest.fixture
def judged(world):
    return Judged(world)
