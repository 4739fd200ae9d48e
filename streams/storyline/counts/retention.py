"""The rules of the retention window: which posts it keeps, and how it moves.

A post's *stamp* is its time. If it has none, or claims one that was still to come when it arrived, its stamp
is its arrival, set apart in a range of its own:

    … ├── window ──┤ ·   ·  strays            … ├── window ──┤
    horizon       end                         horizon        the log's time
    ─────────────── post times ───┼──────────────── arrivals ─────────────────
                               _ARRIVED

The window of an archive ends where its posts do. That of a live stream ends at the log's time. Both depend on
the log alone, so nodes at one offset agree.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from storyline.arrays.ops import distinct
from storyline.arrays.types import NO_IDS, Ids, Longs, Mask
from storyline.counts.identities import NO_TIME
from storyline.counts.window_state import WindowState

_ARRIVED = 2**60
_LOOKS = 100  # at every stamp, while the window moves by its own width
_SKEW_MS = 300_000
_WITNESSES = 3  # the fewest posts that can move a window
_MOVERS = 3  # one in so many of a window's posts can move it by its whole width
_STRAYS = 10  # up to one post in so many is a stray, if it comes after a gap wider than the window
_LIVE_LAG = 100  # a stream is live if it is less than one part in so many of the window behind the log
_FEW = 500  # posts, which an archive outweighs however slowly it comes


class Window(NamedTuple):
    """The retention window's width, and the log's present time."""

    now_ms: int = 0  # the log's time, which every node reads alike
    width_ms: int | None = None  # None keeps everything

    @property
    def arrival(self) -> int:
        """The stamp of an undated post that arrives now."""
        return _ARRIVED + self.now_ms

    def retention_stamps(self, times: Longs) -> Longs:
        """Returns the time by which each post expires: its own, or now if that is missing or future."""
        return np.where((times == NO_TIME) | (times > self.now_ms + _SKEW_MS), self.arrival, times)


class Cutoff(NamedTuple):
    """The earliest post time, and the earliest arrival, that the window keeps."""

    post_ms: int
    arrival: int

    def passed(self, stamps: Longs) -> Mask:
        """Returns whether each stamp is too old to keep."""
        return stamps < np.where(is_dated(stamps), self.post_ms, self.arrival)


class ExpiryQueue:
    """The slots that are soon to expire, so that a batch needn't look at every stamp."""

    def __init__(self) -> None:
        self._reach: Cutoff | None = None
        self._slots = NO_IDS

    def passed(self, stamps: Longs, changed: Ids, horizon: Cutoff | None, window: Window) -> Ids:
        """Returns the slots that have expired since the last call, ascending, and perhaps earlier ones."""
        if horizon is None or window.width_ms is None:
            self._reach = None
            return NO_IDS
        if self._reach is None or any(np.greater(horizon, self._reach)):
            self._reach = Cutoff(*(edge + window.width_ms // _LOOKS for edge in horizon))
            self._slots = np.flatnonzero(self._reach.passed(stamps)).astype(np.int32)
        else:
            self._slots = np.append(self._slots, changed[self._reach.passed(stamps[changed])])
        gone = horizon.passed(stamps[self._slots])
        passed, self._slots = distinct(self._slots[gone]), self._slots[~gone]
        return passed


def is_dated(stamps: Longs) -> Mask:
    """Returns whether each stamp is a post's own time, and not its arrival."""
    return stamps < _ARRIVED


class WindowTracker:
    """Moves the retention window as posts come. It goes back only if all its posts prove misdated."""

    def __init__(self, state: WindowState) -> None:
        self.state = state
        self._times: Longs | None = None  # those from the window's start on, ascending

    def horizon(self, window: Window) -> Cutoff | None:
        """Returns the times before which posts have expired, or None without a window."""
        if window.width_ms is None:
            return None
        start_ms = NO_TIME if self.state.start_ms is None else self.state.start_ms
        return Cutoff(start_ms, window.arrival - window.width_ms)

    def advance(self, arrived: Longs, every: Callable[[], Longs], window: Window, *, redated: bool) -> None:
        """Moves the window by the stamps of a batch's new posts.

        `every` gives all stamps, theirs included.
        """
        if (width_ms := window.width_ms) is None:
            self.state, self._times = WindowState(), None
            return
        if width_ms != self.state.width_ms:
            self.state, arrived = WindowState(width_ms), every()
        arrived = np.sort(arrived[is_dated(arrived)])
        self.state = state = _weigh(self.state, arrived, width_ms)
        starts = [] if state.start_ms is None else [state.start_ms]
        if not state.live:
            if self._times is None or redated or not starts:
                times = np.sort((stamps := every())[is_dated(stamps)])
            else:
                times = np.insert(self._times, self._times.searchsorted(arrived), arrived)
            times = times[times.searchsorted(max(starts, default=NO_TIME)) :]
            if len(times):
                end_ms, newest_ms = _find_end(times, width_ms, max(state.support // _STRAYS, state.strays))
                starts += [] if end_ms is None else [end_ms - width_ms]
                state = replace(state, live=window.now_ms - newest_ms <= max(_SKEW_MS, width_ms // _LIVE_LAG))
            self._times = None if state.live else times
        if state.live:
            starts.append(window.now_ms - width_ms)
        self.state = replace(state, start_ms=max(starts, default=None))


def _weigh(state: WindowState, arrived: Longs, width_ms: int) -> WindowState:
    """Counts ascending new times for or against the window, and frees it if an archive outweighs it.

    That happens when stray dates come before the archive does. Posts that lead up to the known ones, as in a
    file that is sent again or has its newest posts first, never count against them.
    """
    if not len(arrived):
        return state
    late = 0 if state.start_ms is None else int(arrived.searchsorted(state.start_ms))
    first_ms = min(state.first_ms, int(arrived[0])) if state.support else int(arrived[0])
    if not late or arrived[late - 1] >= state.first_ms - width_ms:
        earlier = int(arrived[:late].searchsorted(state.first_ms))
        return replace(state, support=state.support + earlier + len(arrived) - late, first_ms=first_ms)
    against = late + state.refused * (state.support < _FEW)
    if state.support < _WITNESSES or against > (_MOVERS - 1) * state.support:
        support, strays = state.support + len(arrived), min(state.support, _FEW)
        return WindowState(width_ms, support=support, first_ms=first_ms, strays=strays)
    return replace(state, support=state.support + len(arrived) - late, refused=state.refused + late)


def _find_end(times: Longs, width_ms: int, strays: int) -> tuple[int | None, int]:
    """Returns where an archive with these ascending times ends, if it has enough, and its newest true time.

    Up to `strays` are dropped if they follow a gap wider than the window. Of the n that a window then holds,
    each can carry its end 3 · width / n further. An even stream needs a third of that, so it is followed
    exactly, while m stray dates move it by 3m / n of its width at most.
    """
    tail = max(len(times) - strays - 1, 0)
    if len(gaps := np.flatnonzero(np.diff(times[tail:]) > width_ms)):
        times = times[: tail + gaps[0] + 1]
    if len(times) < _WITNESSES:
        return None, int(times[-1])
    start = 0
    while True:
        movers = max(-(-(len(times) - start) // _MOVERS), _WITNESSES)
        reach = (times[::-1][:movers] + np.arange(movers) * (width_ms / movers)).min()
        believed = int(times.searchsorted(int(reach), "right"))
        end_ms = int(times[max(believed - _WITNESSES, len(times) - movers)])
        start, last_start = int(times.searchsorted(end_ms - width_ms)), start
        if start <= last_start:
            return end_ms, int(times[believed - 1])
