"""Decides what each batch changes: which posts are new, which replace a copy, and how counts move."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

import numpy as np
from msgspec import msgpack
from msgspec.structs import replace
from xxhash import xxh3_64_intdigest

from storyline.arrays import Hashes, Ids, Longs, Mask, Rows, distinct, run_starts
from storyline.graph.counts import Counts, count, total
from storyline.graph.observations import Batch, Coded, Columns, Observation, Rejected, columns_of, hash_key
from storyline.graph.retention import Due, Horizon, Window, WindowTracker, is_dated
from storyline.graph.segments import Copies, Segment, Stamps, Vocabulary, positions_of
from storyline.graph.topical import TopicQueue
from storyline.graph.window_state import WindowState
from storyline.numbering import Numbering, grown
from storyline.tallies import Tallies
from storyline.topics.streaming import Memory

T = TypeVar("T")

_UNSEEN = -1
_RETIRED_AT_ONCE = 20_000


class Change(NamedTuple):
    segment: Segment | None  # None if the batch left the corpus as it was
    bodies: list[bytes]  # of `segment.slots`
    rejected: list[Rejected]
    tallies: Tallies
    digest: int  # to add, modulo 2⁶⁴
    traces: bool  # whether the store now holds something of a deleted post
    topic_memory: Memory | None  # if it changed


class _Moves(NamedTuple):
    arrived: int  # posts that had never come before
    retired: Ids  # slots whose stored copy no longer holds
    gone: Ids  # deleted or expired
    expired: Ids
    stamps: Stamps


class Ledger:
    """Remembers every post's key and best copy. The same batches in any order give the same counts.

    The digest is Σ hash(name) · hash(feature) · count, where a post's key is its tweet feature.
    """

    def __init__(
        self,
        history: Iterable[Segment],
        read: Callable[[Ids], list[Observation]],
        topic_memory: Memory,
        window_state: WindowState,
    ) -> None:
        """`read` gives the stored posts of some slots; each change must be stored before the next."""
        self._read, self._topics = read, TopicQueue(topic_memory)
        self._numberings = self._keys, self._names, self._features, self._words = [
            Numbering() for _ in range(4)
        ]
        self._reposts, self._told = Numbering(), Numbering()
        self._ranks: Longs = np.empty(0, np.int64)
        self._contents: Hashes = np.empty(0, np.uint64)
        self._deleted: Mask = np.empty(0, np.bool_)
        self._reposters: Hashes = np.empty(0, np.uint64)  # the sum of their hashes
        self._stamps: Longs = np.empty(0, np.int64)
        for segment in history:
            for numbering, hashes in zip(self._numberings, segment.vocabulary, strict=True):
                numbering.number(hashes)
            self._make_room()
            self._note_copies(segment.copies)
            self._deleted[segment.deleted] = True
            self._note_reposts(segment.reposts)
            self._news([*segment.profiles, *segment.follows])
            self._stamps[segment.stamps.slots] = segment.stamps.stamps
            self._forget(segment.expired)
            self._topics.note(segment)
        self.window, self._due = WindowTracker(window_state), Due()

    def horizon(self, window: Window) -> Horizon | None:
        return self.window.horizon(window)

    def apply(self, batch: Batch, *, after: int, window: Window) -> Change:
        """Takes in the part of a batch that came in messages past offset `after`."""

        def fresh(items: list[tuple[int, T]]) -> list[T]:
            return [item for offset, item in items if offset > after]

        posts, rows = batch.posts, np.flatnonzero(batch.post_offsets > after)
        deletions, profiles, follows = fresh(batch.deletions), fresh(batch.profiles), fresh(batch.follows)
        corrections, rejected = fresh(batch.corrections), fresh(batch.rejected)
        sizes = [numbering.size for numbering in self._numberings]
        slots = self._keys.number(posts.keys)
        doomed = self._keys.number(np.array([hash_key(deletion.id) for deletion in deletions], np.uint64))
        name_ids = self._names.number(posts.names.hashes)
        self._make_room()

        was_deleted = bool(self._deleted[slots].any())
        better = self._better_copies(posts, slots, rows)
        copies = Copies(slots[better], posts.ranks[better], posts.contents[better])
        moves = self._move(copies, posts.times[better], doomed, window)
        added = better[~self._deleted[copies.slots]]

        names = posts.names.rows.take(added).renamed(name_ids)
        features = _numbered(posts.features, self._features).take(added)
        words = _numbered(posts.words, self._words).take(added)
        new_rows = positions_of(added, len(slots))
        pages = posts.pages.take(np.flatnonzero(posts.pages.owners > after)).renamed(name_ids)
        counts, digest = self._count(slots[added], names, features)
        if len(moves.retired):
            old_counts, old_digest = self._recount(moves.retired)
            counts, digest = total([counts, old_counts.negated()]), digest - old_digest
        reposted = rows[(posts.reposters[rows] >= 0) & ~self._deleted[slots[rows]]]
        reposts = self._note_reposts(
            slots[reposted].astype(np.int64) << 32 | name_ids[posts.reposters[reposted]]
        )
        digest += _dot(self._keys.hashes[reposts >> 32], self._names.hashes[reposts & 0xFFFFFFFF])
        digest -= _dot(self._keys.hashes[moves.gone], self._reposters[moves.gone])

        vocabulary = Vocabulary(*(n.since(size) for n, size in zip(self._numberings, sizes, strict=True)))
        numbers, firsts = np.unique(name_ids, return_index=True)
        segment = Segment(
            vocabulary=vocabulary,
            spellings=[posts.spellings[i] for i in np.sort(firsts[numbers >= sizes[1]]).tolist()],
            copies=copies,
            deleted=moves.gone,
            slots=slots[added],
            times=posts.times[added],
            names=names,
            features=features,
            words=words,
            places=[(int(new_rows[row]), place) for row, place in posts.places if new_rows[row] >= 0],
            cards=posts.cards.moved(new_rows).renamed(name_ids),
            pages=pages,
            counts=counts,
            reposts=reposts,
            profiles=self._news(batch.sightings + profiles),
            follows=self._news(follows),
            corrections=corrections,
            expired=moves.expired,
            stamps=moves.stamps,
        )
        self._forget(moves.expired)
        self._topics.note(segment)
        segment = replace(segment, topics=self._topics.advance(self._words.hashes))
        kept = len(profiles) + len(follows) + len(pages.links) + len(corrections)
        changed = any(
            each.size for each in (*vocabulary, moves.stamps.slots, moves.expired, reposts, pages.links)
        )
        changed |= bool(segment.profiles or segment.follows or corrections)
        stored = len(added) - len(moves.retired)
        tallies = Tallies(
            stored=stored,
            duplicate=len(rows) - moves.arrived,
            notice=kept + len(deletions) + len(fresh(batch.notices)),
            rejected=len(rejected),
            deleted=moves.arrived - stored - len(moves.expired),
            expired=len(moves.expired),
        )
        bodies = [posts.bodies[row] for row in added.tolist()]
        memory = self._topics.memory if len(segment.topics.slots) else None
        traces = tallies.deleted > 0 or (changed and was_deleted)
        return Change(segment if changed else None, bodies, rejected, tallies, digest, traces, memory)

    def _move(self, copies: Copies, times: Longs, doomed: Ids, window: Window) -> _Moves:
        """Notes better copies and deletions, and then moves the window."""
        doomed = distinct(doomed[~self._deleted[doomed]])
        touched = distinct(np.concatenate([copies.slots, doomed]))
        replaced = touched[self._is_stored(touched)]
        new, stamps = self._ranks[copies.slots] == _UNSEEN, window.stamps_of(times)
        redated = bool((stamps != self._stamps[copies.slots])[~new].any())
        self._note_copies(copies)
        self._deleted[doomed] = True
        self._stamps[copies.slots] = stamps
        undated = (self._ranks[doomed] == _UNSEEN) | ~is_dated(self._stamps[doomed])
        self._stamps[doomed[undated]] = window.arrival
        self.window.advance(stamps[new], lambda: self._stamps[self._seen()], window, redated=redated)
        passed = self._due.passed(self._stamps[: self._keys.size], touched, self.horizon(window), window)
        expired = passed[self._is_stored(passed)]
        self._deleted[expired] = True
        return _Moves(
            arrived=int(new.sum()),
            retired=np.concatenate([replaced, np.setdiff1d(expired, touched)]),
            gone=np.concatenate([doomed, expired]),
            expired=expired,
            stamps=Stamps(touched, self._stamps[touched]),
        )

    def _better_copies(self, posts: Columns, slots: Ids, rows: Longs) -> Longs:
        """The rows that beat every other copy of their post, in this batch or before it."""
        rows = rows[np.lexsort((~posts.contents[rows], ~posts.ranks[rows], slots[rows]))]
        rows = rows[run_starts(slots[rows])]
        ranks, contents = self._ranks[slots[rows]], self._contents[slots[rows]]
        wins: Mask = (posts.ranks[rows] > ranks) | (posts.ranks[rows] == ranks) & (
            posts.contents[rows] > contents
        )
        return rows[wins]

    def _count(self, slots: Ids, names: Rows, features: Rows) -> tuple[Counts, int]:
        """The counts and digest of these posts."""
        counts = count(names, features)
        name_hashes = self._names.hashes[counts.names] * counts.counts.astype(np.uint64)
        digest = _dot(name_hashes, self._features.hashes[counts.features])
        digest += _dot(self._names.hashes[names.ids], self._keys.hashes[slots[names.owners]])
        return counts, digest

    def _recount(self, slots: Ids) -> tuple[Counts, int]:
        """The same, of stored posts."""
        parts = []
        for some in np.split(slots, range(_RETIRED_AT_ONCE, len(slots), _RETIRED_AT_ONCE)):
            stored = self._read(some)
            old = columns_of([each.post for each in stored], [each.names for each in stored])
            names, features = _numbered(old.names, self._names), _numbered(old.features, self._features)
            parts.append(self._count(some, names, features))
        return Counts.concatenate([counts for counts, _ in parts]), sum(digest for _, digest in parts)

    def _seen(self) -> Ids:
        return np.flatnonzero(self._ranks != _UNSEEN).astype(np.int32)

    def _forget(self, expired: Ids) -> None:
        self._keys.forget(expired)
        self._ranks[expired] = _UNSEEN

    def _is_stored(self, slots: Ids) -> Mask:
        stored: Mask = (self._ranks[slots] != _UNSEEN) & ~self._deleted[slots]
        return stored

    def _note_copies(self, copies: Copies) -> None:
        self._ranks[copies.slots], self._contents[copies.slots] = copies.ranks, copies.contents

    def _note_reposts(self, pairs: Longs) -> Longs:
        """Returns those that are new."""
        known = self._reposts.size
        self._reposts.number(pairs.view(np.uint64))
        new = self._reposts.since(known).view(np.int64)
        np.add.at(self._reposters, new >> 32, self._names.hashes[new & 0xFFFFFFFF])
        return new

    def _news(self, records: list[T]) -> list[T]:
        """Those that have not come before."""
        hashes = np.array([xxh3_64_intdigest(msgpack.encode(record)) for record in records], np.uint64)
        known = self._told.size
        numbers, firsts = np.unique(self._told.number(hashes), return_index=True)
        return [records[at] for at in firsts[numbers >= known].tolist()]

    def _make_room(self) -> None:
        size = self._keys.size
        self._ranks = grown(self._ranks, size, _UNSEEN)
        self._contents = grown(self._contents, size)
        self._deleted = grown(self._deleted, size)
        self._stamps = grown(self._stamps, size)
        self._reposters = grown(self._reposters, size)


def _numbered(coded: Coded, numbering: Numbering) -> Rows:
    return coded.rows.renamed(numbering.number(coded.hashes))


def _dot(left: Hashes, right: Hashes) -> int:
    return int((left * right).sum())
