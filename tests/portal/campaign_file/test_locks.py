from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from django.db import connection

from portal.campaign_file import task_importer
from portal.campaign_file.importer import import_campaign
from portal.campaign_file.paths import Bundle
from tasks.reading.files import File
from tests.live import wait_for
from tests.portal.world import World, shifted

CAMPAIGN = b"""
slug = "made-up"
title = "Made up"

[[phases]]
slug = "formal"

[[phases.tasks]]
slug = "spans"
type = "poliinfo-segmentation"
runs = ["runs/*"]
"""


def somebody_waits():
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT 1 FROM pg_locks WHERE NOT granted"
            " AND pg_backend_pid() = ANY(pg_blocking_pids(pid))"
        )
        return cursor.fetchone()


@pytest.mark.postgresql
def test_an_upload_during_an_import_waits_and_both_succeed(transactional_db, monkeypatch):
    if connection.vendor != "postgresql":
        pytest.skip("SQLite has one lock")
    world, uploads, load_runs = World(), [], task_importer.load_runs

    def upload():
        with closing(connection):
            return world.send(shifted(1))

    def after_an_upload_has_begun(*arguments):
        uploads.append(pool.submit(upload))
        wait_for(somebody_waits, "the upload to wait")
        load_runs(*arguments)

    monkeypatch.setattr(task_importer, "load_runs", after_an_upload_has_begun)
    files = Bundle([File("runs/OURS-07.json", shifted(5).data)])
    with ThreadPoolExecutor(1) as pool:
        import_campaign(File("campaign.toml", CAMPAIGN), files)
    assert uploads[0].result().name == "OURS-08"
