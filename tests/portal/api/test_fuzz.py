"""Requests that schemathesis makes from our own schema, valid and not, sent in this process.

FORMALRUN_FUZZ_SECONDS=60 goes on with other seeds for that much CPU time in each role.
"""

import os
import time
from itertools import count

import pytest
import schemathesis
from django.core.handlers.wsgi import WSGIHandler
from django.core.signals import request_finished, request_started
from django.db import close_old_connections, transaction
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode

from portal.accounts.models import Token
from tests.portal.api.calls import API
from tests.portal.world import shifted

pytestmark = pytest.mark.both_databases

SECONDS = float(os.environ.get("FORMALRUN_FUZZ_SECONDS", 0))
CHECKS = ["not_a_server_error", "status_code_conformance", "response_schema_conformance"]


@pytest.fixture
def site(world):
    """As with Django's test client, a request must leave the test's connection open."""
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield schemathesis.openapi.from_wsgi(f"{API}schema/", WSGIHandler())
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


@pytest.mark.parametrize("who", ["teammate", "organizer"])
def test_every_answer_is_one_that_the_schema_allows(world, site, who):
    schemathesis.checks.load_all_checks()
    checks = schemathesis.checks.CHECKS.get_by_names(CHECKS)
    headers = {"Authorization": f"Token {Token.objects.issue(world.users[who], 'fuzz')}"}
    real = {"campaign": "made-up", "phase": "formal", "task": "spans"}
    real["run_id"] = world.send(shifted(1)).pk
    statuses = set()

    def send(case, is_aimed):
        if is_aimed:  # or nearly all would end at 404
            case.path_parameters.update({k: v for k, v in real.items() if f"{{{k}}}" in case.path})
        with transaction.atomic():  # so that no request takes the token or the team away
            response = case.call(headers=headers)
            transaction.set_rollback(True)
        statuses.add(response.status_code)
        case.validate_response(response, checks=checks)

    deadline = time.process_time() + SECONDS
    for number in count():
        for operation in (found.ok() for found in site.get_all_operations()):
            has_body = bool(operation.body)
            modes = list(GenerationMode) if has_body or SECONDS else [GenerationMode.POSITIVE]
            cases = st.one_of([operation.as_strategy(generation_mode=mode) for mode in modes])
            limits = settings(
                max_examples=15 if SECONDS else 4 if has_body else 1,
                phases=[Phase.generate],
                suppress_health_check=list(HealthCheck),
            )
            aimed = st.sampled_from([True, True, True, False])
            seed(number)(limits(given(cases, aimed)(send)))()
        if time.process_time() > deadline:
            break
    assert {200, 400, 404} <= statuses
