"""A pytest plug-in that repeats on PostgreSQL only enough tests to send every query.

With `--queries=FOLDER`, a run on SQLite notes there which queries each test sends. A run on
PostgreSQL then leaves out each test whose queries the remaining tests also send. Two queries are
the same if they have the same SQL, come from the same line of the portal, and end the same way.
"""

import hashlib
import json
import os
import re
import sys
from collections import Counter
from functools import cache
from pathlib import Path

import pytest
from django.db import connection

from tests.databases import ON_POSTGRESQL
from tests.needs import ROOT

PORTAL = f"{ROOT / 'portal'}{os.sep}"
# Numbers, and the lengths of lists of values.
_INCIDENTAL = re.compile(r"\b\d+\b|\"s\d+_x\d+\"|(?<=%s)(, %s)+|, \(%s(, %s)*\)")


def pytest_addoption(parser):
    parser.addoption("--queries", metavar="FOLDER", help="where to note each test's queries")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    folder = item.config.option.queries
    if not folder or ON_POSTGRESQL or not may_be_left_out(item):
        return (yield)
    sent = Sent(item.nodeid)
    with connection.execute_wrapper(sent):
        result = yield
    Path(folder).mkdir(parents=True, exist_ok=True)
    with Path(folder, f"{os.getpid()}.jsonl").open("a") as notes:
        print(json.dumps([item.nodeid, sent.queries]), file=notes)
    return result


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    if not (config.option.queries and ON_POSTGRESQL):
        return
    files = Path(config.option.queries).glob("*.jsonl")
    noted = dict(json.loads(line) for file in files for line in file.read_text().splitlines())
    spare = spare_tests({item.nodeid: noted[item.nodeid] for item in items if item.nodeid in noted})
    config.hook.pytest_deselected(items=[item for item in items if item.nodeid in spare])
    items[:] = [item for item in items if item.nodeid not in spare]


def may_be_left_out(item):
    """Not a test that commits: its other threads and processes send queries that nobody notes."""
    django_db = item.get_closest_marker("django_db")
    return (
        item.get_closest_marker("database")
        and not item.get_closest_marker("both_databases")
        and "transactional_db" not in item.fixturenames
        and not (django_db and django_db.kwargs.get("transaction"))
    )


def spare_tests(queries_of):
    """Tests without which every query is still sent. Those that send the most go first."""
    senders = Counter(query for queries in queries_of.values() for query in queries)
    spare = set()
    for test in sorted(queries_of, key=lambda test: (-sum(queries_of[test].values()), test)):
        if all(senders[query] > 1 for query in queries_of[test]):
            senders.subtract(set(queries_of[test]))
            spare.add(test)
    return spare


class Sent:
    """Counts one test's queries, as a wrapper in Django's `execute_wrapper`."""

    def __init__(self, test):
        self.test, self.queries = test, Counter()

    def __call__(self, execute, sql, parameters, many, context):
        if not many and any(map(postgresql_may_refuse, parameters or ())):
            self.queries[self.test] += 1  # which no other test has
        line = line_of_the_portal()
        try:
            result = execute(sql, parameters, many, context)
        except Exception as error:
            self.queries[digest(sql, line, str(error))] += 1
            raise
        if line:
            self.queries[digest(sql, line, "")] += 1
        return result


def postgresql_may_refuse(value):
    if isinstance(value, str):
        return "\0" in value or r"\u0000" in value
    return isinstance(value, int) and abs(value) >= 2**31


def line_of_the_portal():
    """The line that sends the query. It tells a lock from a read, whose SQL SQLite shares."""
    frame = sys._getframe()
    while frame and not frame.f_code.co_filename.startswith(PORTAL):
        frame = frame.f_back
    return frame and f"{frame.f_code.co_filename}:{frame.f_lineno}"


@cache
def digest(sql, line, error):
    query = f"{_INCIDENTAL.sub('', sql)} {line} {error}"
    return hashlib.blake2b(query.encode(), digest_size=8).hexdigest()
