import numpy as np
import pytest

from storyline.counts.identities import NO_TIME
from storyline.processors.log_coverage import covers

DAY_MS, TODAY = 86_400_000, 20_000
UNDATED = None


@pytest.mark.parametrize(
    ("batches", "retention", "expected"),
    [
        ([(TODAY - 4, [TODAY - 4]), (TODAY, [TODAY])], 0, True),
        ([(TODAY - 2, [TODAY - 2]), (TODAY, [TODAY])], 0, False),
        ([(TODAY, [TODAY])], 7, True),  # the stream was idle when the start was dropped
        ([(TODAY, [TODAY])], 2, False),
        ([(TODAY, [UNDATED])], 7, True),
        ([(TODAY, [UNDATED, TODAY + 900])], 2, False),
        ([], 7, True),
        ([], 0, False),
        ([(TODAY - 6, [100, 101]), (TODAY, [105])], 7, True),  # an archive
        ([(TODAY - 6, [100, 101]), (TODAY, [102])], 7, False),
        ([(TODAY - 6, [1, *[100] * 20, 900])], 7, False),  # stray dates prove nothing
    ],
)
def test_whether_a_log_covers_three_days(batches, retention, expected):
    in_ms = [
        (arrival * DAY_MS, np.array([NO_TIME if day is UNDATED else day * DAY_MS for day in days]))
        for arrival, days in batches
    ]
    assert covers(in_ms, 3 * DAY_MS, now_ms=TODAY * DAY_MS, retention_ms=retention * DAY_MS) == expected
