"""Deduplicates profiles and follows, and finds those of a history that are not deleted."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from msgspec import msgpack
from msgspec.structs import replace
from xxhash import xxh3_64_intdigest

from storyline.arrays.interner import Interner
from storyline.arrays.ops import distinct
from storyline.arrays.types import Hashes, Ids, Mask
from storyline.counts.deletions import Deletions
from storyline.counts.identities import NO_TIME, Identities
from storyline.counts.marks import mark_follow, mark_profile, mix
from storyline.counts.segment import Segment, Sightings
from storyline.posts.records import Follow, Profile

T = TypeVar("T")


class SightingIndex:
    """Remembers the profiles and follows that have come, so that none is stored twice."""

    def __init__(self) -> None:
        self._records, self._sighted, self._sightings = Interner(), Interner(), Interner()

    def load(self, segment: Segment) -> None:
        """Takes in a stored segment's profiles and follows."""
        self.add_records([*segment.profiles, *segment.follows])
        self._sighted.number(_hash_records(segment.sighted))
        self._sightings.number(self._hash_sightings(segment.sightings))

    def add_records(self, records: list[T]) -> list[T]:
        """Remembers profiles or follows, and returns those that are new."""
        return [records[at] for at in self._records.add(_hash_records(records)).tolist()]

    def add_sightings(
        self, identities: Identities, wanted: Mask, slots: Ids, reposts: Ids
    ) -> tuple[list[Profile], Sightings]:
        """Remembers which `wanted` posts gave which profiles, and returns what is new.

        Arrays are by sighting.
        """
        given = identities.sightings
        used = distinct(given.profiles[wanted])
        profiles = [identities.sighted[at] for at in used.tolist()]
        hashes = _hash_records(profiles)
        new_profiles = [profiles[at] for at in self._sighted.add(hashes).tolist()]
        numbers = self._sighted.find(hashes)[used.searchsorted(given.profiles[wanted])]
        sightings = Sightings(numbers, slots[wanted], reposts[wanted], given.times[wanted])
        new = self._sightings.add(self._hash_sightings(sightings))
        return new_profiles, Sightings(*(column[new] for column in sightings))  # type: ignore[arg-type]

    def _hash_sightings(self, sightings: Sightings) -> Hashes:
        hashes = self._sighted.hashes[sightings.profiles]
        return mix(mix(mix(hashes, sightings.slots), sightings.reposts), sightings.times)


def live_sightings(history: Segment) -> Mask:
    """Returns whether each sighting of a profile is live: its post or repost and account are undeleted."""
    sightings, live = history.sightings, np.ones(len(history.vocabulary.keys), np.bool_)
    live[history.deleted] = False
    gone = Deletions.in_history(history).reaches(history.sighted, mark_profile)
    standing: Mask = np.append(history.live_reposts(), True)[sightings.reposts]  # -1 finds the True
    return standing & live[sightings.slots] & ~gone[sightings.profiles]


def live_profiles(history: Segment) -> list[Profile]:
    """Returns undeleted accounts' profiles that came alone or with a live post, each as last seen."""
    live, latest = live_sightings(history), np.full(len(history.sighted), NO_TIME, np.int64)
    np.maximum.at(latest, history.sightings.profiles[live], history.sightings.times[live])
    seen = zip(history.sighted, latest.tolist(), strict=True)
    own = Deletions.in_history(history).survivors(history.profiles, mark_profile)
    return own + [replace(profile, seen_ms=seen_ms) for profile, seen_ms in seen if seen_ms != NO_TIME]


def live_follows(history: Segment) -> list[Follow]:
    """Returns the follows that no deletion reaches."""
    return Deletions.in_history(history).survivors(history.follows, mark_follow)


def _hash_records(records: Sequence[object]) -> Hashes:
    return np.array([xxh3_64_intdigest(msgpack.encode(record)) for record in records], np.uint64)
