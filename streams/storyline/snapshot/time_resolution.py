"""How exact the times of some posts are. A date without a time of day is stored as midnight."""

import numpy as np

from storyline.arrays.types import Longs
from storyline.counts.identities import NO_TIME
from storyline.posts.times import DAY_MS

_STEPS_MS = (DAY_MS, 60_000, 1000)
_SAMPLE = 1000


def dated(times: Longs) -> Longs:
    """Returns ascending times without those of undated posts, which come first."""
    return times[times.searchsorted(NO_TIME, "right") :]


def time_resolution(times: Longs) -> int:
    """Returns a day, a minute, a second or a millisecond: the longest that divides most of some times."""
    sample = times[:: len(times) // _SAMPLE + 1]
    return next((step for step in _STEPS_MS if 2 * np.count_nonzero(sample % step) < len(sample)), 1)


def are_dates(times: Longs) -> bool:
    """Tells whether most of some times have no time of day."""
    return time_resolution(times) == DAY_MS
