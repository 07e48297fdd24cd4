from datetime import UTC, datetime

import pytest

from portal.campaigns.times import show_time


@pytest.mark.parametrize(
    ("zone", "shown"),
    [
        ("America/Los_Angeles", "04:00 PST (UTC-08:00)"),
        ("Asia/Manila", "20:00 PST (UTC+08:00)"),
        ("America/Chicago", "06:00 CST (UTC-06:00)"),
        ("Asia/Shanghai", "20:00 CST (UTC+08:00)"),
        ("Asia/Kathmandu", "17:45 UTC+05:45"),
        ("UTC", "12:00 UTC"),
        ("AoE", "00:00 AoE"),
    ],
)
def test_a_time_names_one_zone_only(zone, shown):
    assert show_time(datetime(2025, 1, 15, 12, tzinfo=UTC), zone) == f"2025-01-15 {shown}"
