"""The choice of the tests that CI repeats on PostgreSQL."""

import pytest
from django.db import IntegrityError, connection, transaction
from hypothesis import given
from hypothesis import strategies as st

from portal.campaigns.models import Campaign
from portal.ops.migrate import holds_site
from tests.queries import Sent, spare_tests

QUERIES = st.dictionaries(st.sampled_from("abcdef"), st.integers(1, 9))


@given(st.dictionaries(st.text(max_size=2), QUERIES))
def test_the_remaining_tests_send_every_query_and_each_is_needed(queries_of):
    def sent_by(tests):
        return {query for test in tests for query in queries_of[test]}

    remaining = queries_of.keys() - spare_tests(queries_of)
    assert sent_by(remaining) == sent_by(queries_of)
    assert all(sent_by(remaining - {test}) != sent_by(remaining) for test in remaining)


def test_the_portals_queries_and_broken_constraints_count_but_not_a_tests_own(db):
    sent = Sent("made-up")
    with connection.execute_wrapper(sent):
        Campaign.objects.create(slug="twice")
        assert not sent.queries
        with pytest.raises(IntegrityError), transaction.atomic():
            Campaign.objects.create(slug="twice")
        assert len(sent.queries) == 1
        holds_site()
        assert len(sent.queries) > 1
