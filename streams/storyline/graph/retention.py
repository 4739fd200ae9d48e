"""Which posts a window keeps.

A post's *stamp* is its time. If it has none, or claims one that was still to come when it arrived, its stamp
is its arrival, set apart in a range of its own:

    … ├── window ──┤ ·  ·                     … ├── window ──┤
    horizon      third-newest post          horizon        the log's time
    ─────────────── post times ───┼──────────────── arrivals ─────────────────
                               _ARRIVED
"""

from typing import NamedTuple

import numpy as np

from storyline.arrays import NO_IDS, Ids, Longs, Mask, distinct
from storyline.graph.observations import NO_TIME

_ARRIVED = 2**60
_LOOKS = 100  # at every stamp, while the window moves by its own width
_SKEW_MS = 300_000
_WITNESSES = 3  # so that a stray date or two can't move the window


class Window(NamedTuple):
    now_ms: int = 0  # the log's time, which every node reads alike
    width_ms: int | None = None  # None keeps everything

    @property
    def arrival(self) -> int:
        return _ARRIVED + self.now_ms

    def stamps_of(self, times: Longs) -> Longs:
        return np.where((times == NO_TIME) | (times > self.now_ms + _SKEW_MS), self.arrival, times)


class Horizon(NamedTuple):
    """The earliest stamps that are kept."""

    post_ms: int
    arrival: int

    def passed(self, stamps: Longs) -> Mask:
        return stamps < np.where(is_dated(stamps), self.post_ms, self.arrival)


class Due:
    """The slots that are soon to pass the horizon, so that a batch needn't look at every stamp."""

    def __init__(self) -> None:
        self._reach: Horizon | None = None
        self._slots = NO_IDS

    def passed(self, stamps: Longs, changed: Ids, horizon: Horizon | None, window: Window) -> Ids:
        """Ascending. It has every slot that has passed since the last call, and may have earlier ones."""
        if horizon is None or window.width_ms is None:
            self._reach = None
            return NO_IDS
        if self._reach is None or any(np.greater(horizon, self._reach)):
            self._reach = Horizon(*(edge + window.width_ms // _LOOKS for edge in horizon))
            self._slots = np.flatnonzero(self._reach.passed(stamps)).astype(np.int32)
        else:
            self._slots = np.append(self._slots, changed[self._reach.passed(stamps[changed])])
        gone = horizon.passed(stamps[self._slots])
        passed, self._slots = distinct(self._slots[gone]), self._slots[~gone]
        return passed


def is_dated(stamps: Longs) -> Mask:
    return stamps < _ARRIVED


def newest_of(slots: Ids, stamps: Longs) -> Ids:
    """Those of some distinct slots that set the horizon."""
    slots = slots[is_dated(stamps[slots])]
    return slots[np.argsort(stamps[slots])[-_WITNESSES:]]


def horizon_of(newest: Longs, window: Window) -> Horizon | None:
    """From the stamps of `newest_of`. It depends on which posts have come, and not on their order."""
    if window.width_ms is None:
        return None
    post_ms = int(newest.min()) - window.width_ms if len(newest) == _WITNESSES else NO_TIME
    return Horizon(post_ms, window.arrival - window.width_ms)
