"""A short seeded run of the fuzzer, and what longer ones have found."""

from random import Random

import pytest

from tests.files.fuzz import TARGETS, make_case, take_through

CASES = 12


@pytest.mark.parametrize(("name", "role"), TARGETS)
def test_a_damaged_file_gives_a_result_or_problems(name, role):
    for number in range(CASES):
        take_through(name, role, make_case(name, role, Random(number)))
