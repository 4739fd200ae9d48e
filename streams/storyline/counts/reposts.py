"""Reposts as events: which are new, which are retracted, and what they add to the tallies and the digest."""

from typing import NamedTuple

import numpy as np

from storyline.arrays.interner import Interner, grow
from storyline.arrays.multimap import Multimap
from storyline.arrays.ops import distinct
from storyline.arrays.types import Hashes, Ids, Longs, Mask
from storyline.counts.batch import PostColumns
from storyline.counts.deletions import Deletions
from storyline.counts.digest import dot
from storyline.counts.identities import NO_TIME, Identities, Trait
from storyline.counts.marks import mix
from storyline.counts.post_counter import PostCounter
from storyline.counts.segment import RepostEvents, Segment
from storyline.counts.versions import Versions


class RepostChange(NamedTuple):
    """The reposts that a batch added and retracted."""

    segment: Segment
    numbers: Ids  # of each row's repost, or -1
    arrived: int  # reposts that had never come before
    retracted_from: Ids  # the slots of which a repost was deleted
    orphans: Ids  # those of them that were only a copy in their reposts, and have none left


class RepostIndex:
    """Tracks every repost, numbered in order of arrival. A repost *stands* until it is retracted."""

    def __init__(self, versions: Versions, counter: PostCounter, deletions: Deletions) -> None:
        self._versions, self._names, self._deletions = versions, counter, deletions
        self._events, self._marks = Interner(), Multimap()
        self.standing: Mask = np.empty(0, np.bool_)  # by repost
        self._slots: Ids = np.empty(0, np.int32)
        self._reposters: Hashes = np.empty(0, np.uint64)  # 0 if unknown
        self._pairs = Interner()  # of a slot and a reposter
        self._pair_totals: Ids = np.empty(0, np.int32)
        self._totals: Ids = np.empty(0, np.int32)  # by slot: its standing reposts
        self._sums: Hashes = np.empty(0, np.uint64)  # and the sum of the hashes of their distinct accounts
        self._settled_tallies: Ids = np.empty(0, np.int32)
        self._settled_sums: Hashes = np.empty(0, np.uint64)

    def load(self, segment: Segment) -> None:
        """Takes in a stored segment's reposts and retractions."""
        events = segment.repost_events
        self._stand(self._number(events.keys, events.slots), events)
        self._marks.add(*segment.repost_marks)
        self._count(segment.retracted, -1)

    def drop_retracted_copies(self, identities: Identities, rows: Longs) -> Longs:
        """Returns the rows without the deleted reposts that are all that is known of their post."""
        marks, retracted = identities.reposts.marks, np.zeros(len(identities.keys), np.bool_)
        retracted[marks.owners[self._deletions.covers(marks.hashes)]] = True
        return rows[~retracted[rows] | (identities.traits[rows] > 0)]

    def add(self, posts: PostColumns, slots: Ids, known_tombstones: int) -> RepostChange:
        """Takes in the reposts among a batch's rows, and retracts those that any tombstone reaches."""
        given, known = posts.identities.reposts, self._events.size
        at = np.flatnonzero(slots[given.rows] >= 0)
        bare = self._events.find(mix(given.bare_keys[at], slots[given.rows[at]]))
        numbers = np.full(len(slots), -1, np.int32)
        numbers[given.rows[at]] = found = self._number(given.keys[at], slots[given.rows[at]])
        new, firsts = np.unique(found, return_index=True)
        new, at = new[new >= known], at[firsts[new >= known]]
        rows = given.rows[at]
        # A repost that was known without its id or time, as in a store of format 1, is now known with them.
        completed = distinct(bare[(bare >= 0) & (found >= known)])
        completed = completed[self.standing[completed]]
        self._count(completed, -1)

        first_rows = np.full(len(slots), -1, np.int32)
        first_rows[rows] = new
        marks = given.marks.moved(first_rows)
        reached = distinct(self._marks.find(self._deletions.tombstones.since(known_tombstones))[1]).astype(
            np.int32
        )
        reached = reached[self.standing[reached]]
        stillborn = np.isin(new, marks.owners[self._deletions.covers(marks.hashes)])
        blank = stillborn | self._versions.deleted[slots[rows]]
        reposters = np.where(blank, np.int32(-1), posts.reposters[rows])
        events = RepostEvents(
            keys=given.keys[at],
            slots=slots[rows],
            reposters=self._names.number_names(posts, reposters)[reposters],
            times=np.where(blank, NO_TIME, given.times[at]),
            ids=[
                None if gone else given.ids[each]
                for each, gone in zip(at.tolist(), blank.tolist(), strict=True)
            ],
        )
        self._stand(new, events)
        self._marks.add(*marks)
        retracted = np.concatenate([reached, new[stillborn]])
        self._count(retracted, -1)

        bereft = distinct(self._slots[retracted])
        orphans = self._versions.stored_among(
            bereft[(self._totals[bereft] == 0) & (self._versions.traits[bereft] == 0)]
        )
        self._versions.deleted[orphans] = True
        segment = Segment(repost_events=events, repost_marks=marks, retracted=np.append(completed, retracted))
        return RepostChange(segment, numbers, len(new) - len(completed), bereft, orphans)

    def tally(self, slots: Ids) -> int:
        """Returns how many records of these distinct posts are tallied as `reposts`."""
        return int(self._tallies(slots).sum())

    def settle(self, slots: Ids) -> tuple[int, int]:
        """Returns how far these posts' reposts have moved the tally and the digest since the last call."""
        self._make_room()
        slots = distinct(slots)
        tallies, sums = self._tallies(slots), self._sums[slots] * self._versions.is_stored(slots)
        moved = int(tallies.sum() - self._settled_tallies[slots].sum())
        digest = dot(self._versions.labels[slots], sums - self._settled_sums[slots])
        self._settled_tallies[slots], self._settled_sums[slots] = tallies, sums
        return moved, digest

    def _tallies(self, slots: Ids) -> Ids:
        """Counts each post's reposts, less the one that is tallied as `stored` if the post never came
        itself."""
        stands_in = self._versions.traits[slots] & Trait.ORIGINAL.value == 0
        tallies: Ids = np.maximum(self._totals[slots] - stands_in, 0) * self._versions.is_stored(slots)
        return tallies

    def _number(self, keys: Hashes, slots: Ids) -> Ids:
        numbers = self._events.number(mix(keys, slots))
        self._make_room()
        self._slots[numbers] = slots
        return numbers

    def _stand(self, numbers: Ids, events: RepostEvents) -> None:
        named = events.reposters >= 0
        self._reposters[numbers[named]] = self._names.names.hashes[events.reposters[named]]
        self._count(numbers, 1)

    def _count(self, numbers: Ids, step: int) -> None:
        if not len(numbers):
            return
        self.standing[numbers] = step > 0
        slots, reposters = self._slots[numbers], self._reposters[numbers]
        np.add.at(self._totals, slots, np.int32(step))
        pairs = self._pairs.number(mix(reposters, slots))
        self._pair_totals = grow(self._pair_totals, self._pairs.size)
        each, firsts = np.unique(pairs, return_index=True)
        was_there = self._pair_totals[each] > 0
        np.add.at(self._pair_totals, pairs, np.int32(step))
        moved = firsts[was_there != (self._pair_totals[each] > 0)]
        (np.add if step > 0 else np.subtract).at(self._sums, slots[moved], reposters[moved])

    def _make_room(self) -> None:
        size = self._events.size
        self._slots, self.standing = grow(self._slots, size), grow(self.standing, size)
        self._reposters = grow(self._reposters, size)
        size = self._versions.keys.size
        self._totals, self._settled_tallies = grow(self._totals, size), grow(self._settled_tallies, size)
        self._sums, self._settled_sums = grow(self._sums, size), grow(self._settled_sums, size)
