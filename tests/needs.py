"""What some tests need from outside the checkout. They skip without it, but never in CI."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
SHARED = Path(os.environ.get("FORMALRUN_SHARED", ROOT.parent / "shared"))


def lacking(what):
    if os.environ.get("CI"):
        pytest.fail(f"CI must have {what}")
    pytest.skip(f"needs {what}")
