"""Expiry: each post's stamp, and which posts have left the window. `retention` has the window's rule."""

import numpy as np

from storyline.arrays.interner import grow
from storyline.arrays.ops import distinct
from storyline.arrays.types import Ids, Longs, Mask
from storyline.counts.retention import ExpiryQueue, Window, WindowTracker, is_dated
from storyline.counts.segment import Segment, Stamps
from storyline.counts.versions import Versions
from storyline.counts.window_state import WindowState


class Expiry:
    def __init__(self, versions: Versions, state: WindowState) -> None:
        self.window = WindowTracker(state)
        self._versions, self._due = versions, ExpiryQueue()
        self._stamps: Longs = np.empty(0, np.int64)  # by slot

    def load(self, segment: Segment) -> None:
        self._stamps = grow(self._stamps, self._versions.keys.size)
        self._stamps[segment.stamps.slots] = segment.stamps.stamps

    def advance(
        self, slots: Ids, times: Longs, new: Mask, deleted: Ids, window: Window
    ) -> tuple[Stamps, Ids]:
        """Stamps better copies and deletions, and moves the window. Returns the stamps, and what has expired.

        `new` tells which of the copies' posts had never come before.
        """
        versions, stamps = self._versions, window.stamps_of(times)
        self._stamps = grow(self._stamps, versions.keys.size)
        redated = bool((stamps != self._stamps[slots])[~new].any())
        self._stamps[slots] = stamps
        self._stamps[deleted[~is_dated(self._stamps[deleted])]] = window.arrival
        self.window.advance(stamps[new], lambda: self._stamps[versions.seen()], window, redated=redated)
        touched, horizon = distinct(np.concatenate([slots, deleted])), self.window.horizon(window)
        passed = self._due.passed(self._stamps[: versions.keys.size], touched, horizon, window)
        return Stamps(touched, self._stamps[touched]), passed[versions.is_stored(passed)]
