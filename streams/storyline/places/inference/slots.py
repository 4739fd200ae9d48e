"""The six time slots of the thesis's paper III: weekday or weekend, by night, day or evening."""

import numpy as np

from storyline.arrays.types import Floats, Ids, Longs
from storyline.posts.times import DAY_MS

SLOTS = (
    *(f"{days}_{part}" for days in ("weekday", "weekend") for part in ("night", "day", "evening")),
    "any_time",
)
ANY_TIME = len(SLOTS) - 1

_HOUR_MS = DAY_MS // 24
_PART_OF_HOUR = np.repeat([0, 1, 2], [8, 11, 5])
_EPOCH_WEEKDAY = 3  # a Thursday


def time_slots(times: Longs, lons: Floats) -> Ids:
    """Returns the time slot of the week for each time, in solar time at its longitude."""
    days, hours = np.divmod(times // _HOUR_MS + np.rint(lons / 15).astype(np.int64), 24)
    slots: Ids = (3 * ((days + _EPOCH_WEEKDAY) % 7 >= 5) + _PART_OF_HOUR[hours]).astype(np.int32)
    return slots
