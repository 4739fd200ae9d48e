"""Decides what each batch changes in the store.

tombstones ─▶ dedupe ─▶ delete ─▶ reposts ─▶ expire ─▶ count ─▶ profiles, follows ─▶ reread ─▶ topics
deletions.py  versions.py         reposts.py expiry.py post_counter.py  sightings.py
locations.py
"""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

import numpy as np
from msgspec.structs import replace

from storyline.arrays.ops import distinct
from storyline.arrays.types import Ids, Longs
from storyline.counts.batch import Batch, DeadLetter, Observation, PostColumns
from storyline.counts.bodies import Bodies
from storyline.counts.deletions import Deletions
from storyline.counts.expiry import Expiry
from storyline.counts.identities import Identities
from storyline.counts.locations import LocationDeletions
from storyline.counts.marks import find_aliases, mark_deletions, mark_follow, mark_profile
from storyline.counts.post_counter import PostCounter
from storyline.counts.reposts import RepostIndex
from storyline.counts.reread import lay_out_rereads
from storyline.counts.retention import Cutoff, Window
from storyline.counts.segment import LocationLimits, Segment, Tombstones, merge_segments
from storyline.counts.sightings import SightingIndex
from storyline.counts.topic_queue import TopicQueue
from storyline.counts.versions import Versions
from storyline.counts.window_state import WindowState
from storyline.posts.records import Reread
from storyline.tallies import Tallies
from storyline.topics.model import TopicModelState

T = TypeVar("T")


class Change(NamedTuple):
    """All that one batch changes in the store, to be written at once."""

    segment: Segment | None  # None if the batch left the corpus as it was
    bodies: dict[int, bytes]  # by slot
    rejected: list[DeadLetter]
    tallies: Tallies
    digest: int  # to add, modulo 2⁶⁴
    needs_purge: bool  # whether the store may now hold something that has been deleted
    topic_memory: TopicModelState | None  # if it changed


class _Outcome(NamedTuple):
    segment: Segment
    tallies: Tallies = Tallies()
    digest: int = 0
    deletes: bool = False  # whether it removes anything that was stored, but for what expires


class IngestState:
    """Count's in-memory state, which turns each batch into a `Change`.

    The same batches in any order give the same counts.
    """

    def __init__(
        self,
        history: Iterable[Segment],
        read: Callable[[Ids], list[Observation]],
        topic_memory: TopicModelState,
        window_state: WindowState,
    ) -> None:
        """`read` gives the stored posts of some slots; each change must be stored before the next."""
        self._bodies, self._topics = Bodies(read), TopicQueue(topic_memory)
        self._versions, self._deletions, self._sightings = Versions(), Deletions(), SightingIndex()
        self._counter, self._expiry = PostCounter(self._bodies.read), Expiry(self._versions, window_state)
        self._reposts = RepostIndex(self._versions, self._counter, self._deletions)
        self._locations = LocationDeletions(self._versions, self._bodies, self._deletions)
        self.window = self._expiry.window
        for segment in history:
            for part in (
                self._versions,
                self._counter,
                self._deletions,
                self._locations,
                self._reposts,
                self._sightings,
                self._expiry,
            ):
                part.load(segment)
            self._topics.note(segment)
        self._reposts.settle(np.arange(self._versions.keys.size, dtype=np.int32))

    def horizon(self, window: Window) -> Cutoff | None:
        """Returns the times before which posts have expired, or None without a window."""
        return self.window.horizon(window)

    def apply(self, batch: Batch, *, after: int, window: Window) -> Change:
        """Takes in the records of a batch whose offsets are past `after`, and returns the change to store."""
        versions, deletions = self._versions, self._deletions
        known_slots, known_tombstones = versions.keys.size, deletions.tombstones.size
        aliases = deletions.add(
            mark_deletions(_fresh(batch.deletions, after), _fresh(batch.account_deletions, after)),
            find_aliases([*batch.posts.identities.sighted, *_fresh(batch.profiles, after)]),
        )
        limits = self._locations.add(_fresh(batch.location_deletions, after), aliases, window.arrival)
        posts = self._add_posts(
            batch.posts, np.flatnonzero(batch.post_offsets > after), known_tombstones, limits, window
        )
        others, reread = self._add_others(batch, after), self._reread(_fresh(batch.rereads, after))
        vocabulary, spellings = self._counter.take_vocabulary(versions.keys.since(known_slots))
        tombstones = deletions.tombstones.since(known_tombstones)
        segment = replace(
            merge_segments([posts.segment, others.segment, reread.segment]),
            vocabulary=vocabulary,
            spellings=spellings,
            labels=versions.labels[known_slots : versions.keys.size].copy(),
            aliases=aliases,
            location_limits=limits,
            tombstones=Tombstones(tombstones, np.full(len(tombstones), window.arrival, np.int64)),
        )
        versions.forget(segment.expired)
        self._topics.note(segment)
        segment = replace(segment, topics=self._topics.advance(self._counter.words.hashes))
        return Change(
            segment=None if segment.is_empty else segment,
            bodies=self._bodies.take_pending(),
            rejected=deletions.redact(_fresh(batch.rejected, after)),
            tallies=posts.tallies + others.tallies,
            digest=posts.digest + reread.digest,
            needs_purge=len(tombstones) > 0 or len(limits.marks) > 0 or posts.deletes,
            topic_memory=self._topics.memory if len(segment.topics.slots) else None,
        )

    def _add_posts(
        self, posts: PostColumns, fresh: Longs, known_tombstones: int, limits: LocationLimits, window: Window
    ) -> _Outcome:
        versions, identities = self._versions, posts.identities
        rows = self._reposts.drop_retracted_copies(identities, fresh)
        slots = versions.assign_slots(identities, rows)
        was_stored = versions.stored_among(distinct(slots[rows]))
        marks, echoes = versions.add_marks(identities, slots)
        unlocated, reached = self._locations.strip_stored(limits, marks)
        posts = self._locations.strip_arriving(posts, slots)
        traits, originals = versions.add_traits(identities, slots, rows)
        winners = versions.add_copies(posts, slots, rows)
        deleted = self._deletions.delete_posts(versions, marks, echoes, known_tombstones)
        reposts = self._reposts.add(posts, slots, known_tombstones)
        removed = np.concatenate([deleted, reposts.orphans])
        stamps, expired = self._expiry.advance(
            winners.copies.slots, winners.times, winners.new, removed, window
        )
        expired_reposts = self._reposts.tally(expired)
        versions.deleted[expired] = True

        gone, touched = np.concatenate([removed, expired]), slots[rows]
        added = winners.changed[versions.is_stored(slots[winners.changed])]
        lost = np.union1d(np.setdiff1d(gone, touched), np.intersect1d(gone, was_stored))
        retired = np.union1d(lost, np.intersect1d(slots[added], was_stored))
        counted, digest = self._counter.count_rows(posts, added, slots[added], retired, versions.labels)
        self._bodies.put(slots[added], [posts.bodies[row] for row in added.tolist()])
        detailed = winners.detailed[versions.is_stored(slots[winners.detailed])]
        self._bodies.add_details(slots[detailed], [posts.bodies[row] for row in detailed.tolist()])
        self._bodies.drop_reposters(versions.stored_among(reposts.retracted_from))
        reposts_moved, reposts_digest = self._reposts.settle(
            np.concatenate([touched, gone, reposts.retracted_from])
        )

        segment = replace(
            merge_segments(
                [counted, reposts.segment, self._add_sightings(identities, slots, reposts.numbers)]
            ),
            copies=winners.copies,
            traits=traits,
            engagement=versions.add_engagement(identities.engagement, slots),
            deleted=gone,
            expired=np.concatenate([expired, reposts.orphans]),
            stamps=stamps,
            marks=marks,
            echoes=echoes,
        )
        distinct_records = originals + reposts.arrived + len(fresh) - len(rows)
        stored, out_of_window = len(added) - len(retired), len(expired) + expired_reposts
        tallies = Tallies(
            stored=stored,
            reposts=reposts_moved,
            duplicate=len(fresh) - distinct_records,
            expired=out_of_window,
            deleted=distinct_records - stored - reposts_moved - out_of_window,
        )
        return _Outcome(
            merge_segments([unlocated, segment]),
            tallies,
            digest + reposts_digest,
            bool(reached or len(reposts.retracted_from) or np.isin(lost, removed).any()),
        )

    def _add_sightings(self, identities: Identities, slots: Ids, repost_of_row: Ids) -> Segment:
        given = identities.sightings
        if not len(given.rows):
            return Segment()
        own, reposts = slots[given.rows], np.where(given.of_reposter, repost_of_row[given.rows], np.int32(-1))
        wanted = (own >= 0) & ~self._deletions.reaches(identities.sighted, mark_profile)[given.profiles]
        wanted[wanted] = self._versions.is_stored(own[wanted])
        wanted[reposts >= 0] &= self._reposts.standing[reposts[reposts >= 0]]
        sighted, sightings = self._sightings.add_sightings(identities, wanted, own, reposts)
        return Segment(sighted=sighted, sightings=sightings)

    def _add_others(self, batch: Batch, after: int) -> _Outcome:
        """Takes in the records that are not posts."""
        profiles, follows = _fresh(batch.profiles, after), _fresh(batch.follows, after)
        pages = batch.posts.pages.take(np.flatnonzero(batch.posts.pages.owners > after))
        segment = Segment(
            pages=self._counter.number_pages(batch.posts, pages),
            profiles=self._sightings.add_records(self._deletions.survivors(profiles, mark_profile)),
            follows=self._sightings.add_records(self._deletions.survivors(follows, mark_follow)),
            corrections=_fresh(batch.corrections, after),
        )
        notices = Counter(notice.kind for notice in _fresh(batch.notices, after))
        private, unreadable = notices.pop("private", 0), notices.pop("unreadable_value", 0)
        orders: list[tuple[int, object]] = [
            *batch.deletions,
            *batch.account_deletions,
            *batch.location_deletions,
            *batch.rereads,
            *batch.corrections,
        ]
        tallies = Tallies(
            notice=len(profiles)
            + len(follows)
            + len(pages.links)
            + len(_fresh(orders, after))
            + notices.total(),
            rejected=len(_fresh(batch.rejected, after)),
            private=private,
            unreadable_values=unreadable,
        )
        return _Outcome(segment, tallies)

    def _reread(self, rereads: list[Reread]) -> _Outcome:
        if not rereads:
            return _Outcome(Segment())
        slots, posts = lay_out_rereads(rereads, self._versions, self._bodies.read)
        segment, digest = self._counter.count_rows(
            posts, np.arange(len(slots)), slots, slots, self._versions.labels
        )
        self._bodies.put(slots, posts.bodies)
        return _Outcome(segment, digest=digest)


def _fresh(records: list[tuple[int, T]], after: int) -> list[T]:
    return [record for offset, record in records if offset > after]
