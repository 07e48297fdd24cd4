import pytest

from tests.portal.significance.field import Field


@pytest.fixture
def field(world):
    return Field(world)
