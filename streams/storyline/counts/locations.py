"""Applies deletions of locations, which leave the posts themselves as they are."""

import numpy as np
from msgspec.structs import replace

from storyline.arrays.interner import Interner, grow
from storyline.arrays.ops import distinct
from storyline.arrays.types import NO_IDS, Hashes, Ids, Longs
from storyline.counts.batch import (
    LOCATION_MASK,
    Observation,
    PostColumns,
    encode_observation,
    read_observation,
    without_location,
)
from storyline.counts.bodies import Bodies
from storyline.counts.deletions import Deletions
from storyline.counts.marks import UNLOCATED, Aliases, Marks, mark_locations
from storyline.counts.segment import LocationLimits, Segment
from storyline.counts.versions import Versions
from storyline.posts.records import LocationDeletion


class LocationDeletions:
    """Keeps the id up to which each account's posts may have no location: its *limit*, or 0 for none."""

    def __init__(self, versions: Versions, bodies: Bodies, deletions: Deletions) -> None:
        self._versions, self._bodies, self._deletions = versions, bodies, deletions
        self._marks = Interner()
        self._by_mark: Longs = np.zeros(1, np.int64)  # after a 0, for the marks that have no limit
        self._by_slot: Longs = np.empty(0, np.int64)

    def load(self, segment: Segment) -> None:
        """Takes in a stored segment's limits, once `Versions` has its posts."""
        self._raise(segment.location_limits)
        self._reach(segment.location_limits, segment.marks)

    def add(self, requested: list[LocationDeletion], aliases: Aliases, stamp: int) -> LocationLimits:
        """Notes the limits of deletions, and those that any alias leads to. Returns those that rose."""
        marks, ids = mark_locations(requested)
        asked, effects = self._deletions.follow_aliases(marks)
        marks = np.concatenate([marks, effects, aliases.effects])
        ids = np.concatenate([ids, ids[asked], self._find(aliases.causes)])
        higher = ids > self._find(marks)
        limits = LocationLimits(marks[higher], ids[higher], np.full(higher.sum(), stamp, np.int64))
        self._raise(limits)
        self._deletions.tombstones.number(limits.marks ^ np.uint64(UNLOCATED))
        return limits

    def strip_stored(self, limits: LocationLimits, marks: Marks) -> tuple[Segment, bool]:
        """Takes the location from the stored posts that a batch's new limits or new marks reach.

        Also returns whether any post was reached, for a version that it replaced may have had a location.
        """
        reached = self._versions.stored_among(self._reach(limits, marks))
        located = reached[self._versions.contents[reached] & LOCATION_MASK > 0]
        bodies = {
            slot: body
            for slot in located.tolist()
            if (body := self._strip(slot, *self._bodies.read(np.array([slot], np.int32))))
        }
        slots = np.array(list(bodies), np.int32)
        self._bodies.put(slots, list(bodies.values()))
        return Segment(copies=self._versions.drop_locations(slots), unlocated=slots), len(reached) > 0

    def strip_arriving(self, posts: PostColumns, slots: Ids) -> PostColumns:
        """Returns a batch's posts as they would be had they come without the locations that are deleted."""
        if not self._marks.size:
            return posts
        bodies, contents, places = list(posts.bodies), posts.contents.copy(), []
        for row, place in posts.places:
            limited = (slot := slots[row]) >= 0 and self._by_slot[slot]
            if limited and (body := self._strip(slot, read_observation(bodies[row]))):
                bodies[row], contents[row] = body, contents[row] & ~LOCATION_MASK
            else:
                places.append((row, place))
        return replace(posts, bodies=bodies, contents=contents, places=places)

    def _find(self, marks: Hashes) -> Longs:
        return self._by_mark[self._marks.find(marks) + 1]

    def _raise(self, limits: LocationLimits) -> None:
        numbers = self._marks.number(limits.marks) + 1
        self._by_mark = grow(self._by_mark, self._marks.size + 1)
        np.maximum.at(self._by_mark, numbers, limits.ids)

    def _strip(self, slot: int, stored: Observation) -> bytes | None:
        """Encodes the post without its location, unless its id shows it to be later than the limit."""
        id, limit = (stored.post.id or "").lstrip("0"), str(self._by_slot[slot])
        if id.isdecimal() and (len(id), id) > (len(limit), limit):
            return None
        return encode_observation(replace(stored, post=without_location(stored.post)))

    def _reach(self, limits: LocationLimits, marks: Marks) -> Ids:
        """Passes new limits on to posts, and known ones to new marks. Returns the slots whose limit rose."""
        if not self._marks.size:
            return NO_IDS
        self._by_slot = grow(self._by_slot, self._versions.keys.size)
        asked, slots = self._versions.find(limits.marks)
        slots, ids = np.append(slots, marks.owners), np.append(limits.ids[asked], self._find(marks.hashes))
        raised: Ids = distinct(slots[ids > self._by_slot[slots]])
        np.maximum.at(self._by_slot, slots, ids)
        return raised
