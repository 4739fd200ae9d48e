"""Finds the posts that have left the retention window. `retention` has the window's rules."""

import numpy as np

from storyline.arrays.interner import grow
from storyline.arrays.ops import distinct
from storyline.arrays.types import Ids, Longs, Mask
from storyline.counts.retention import ExpiryQueue, Window, WindowTracker, is_dated
from storyline.counts.segment import Segment, Stamps
from storyline.counts.versions import Versions
from storyline.counts.window_state import WindowState


class Expiry:
    """Tracks each post's retention time, or stamp, and expires posts as the window moves."""

    def __init__(self, versions: Versions, state: WindowState) -> None:
        self.window = WindowTracker(state)
        self._versions, self._due = versions, ExpiryQueue()
        self._stamps: Longs = np.empty(0, np.int64)  # by slot

    def load(self, segment: Segment) -> None:
        """Takes in a stored segment's stamps."""
        self._stamps = grow(self._stamps, self._versions.keys.size)
        self._stamps[segment.stamps.slots] = segment.stamps.stamps

    def advance(
        self, slots: Ids, times: Longs, new: Mask, deleted: Ids, window: Window
    ) -> tuple[Stamps, Ids]:
        """Moves the window for a batch. Returns the new stamps of its copies and deletions, and what expired.

        `new` tells which of the copies' posts had never come before.
        """
        versions, stamps = self._versions, window.retention_stamps(times)
        self._stamps = grow(self._stamps, versions.keys.size)
        redated = bool((stamps != self._stamps[slots])[~new].any())
        self._stamps[slots] = stamps
        self._stamps[deleted[~is_dated(self._stamps[deleted])]] = window.arrival
        self.window.advance(stamps[new], lambda: self._stamps[versions.seen()], window, redated=redated)
        touched, horizon = distinct(np.concatenate([slots, deleted])), self.window.horizon(window)
        passed = self._due.passed(self._stamps[: versions.keys.size], touched, horizon, window)
        return Stamps(touched, self._stamps[touched]), passed[versions.is_stored(passed)]
