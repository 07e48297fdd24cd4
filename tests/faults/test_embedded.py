"""`formalrun serve`: SQLite, the embedded broker, and its own workers."""

import pytest

from tests.faults.common import CommonFaults
from tests.faults.stack import Stack

pytestmark = pytest.mark.faults


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with Stack(tmp_path_factory.mktemp("embedded"), {"web": "serve --port 0"}) as stack:
        yield stack


class TestCommon(CommonFaults):
    pass
