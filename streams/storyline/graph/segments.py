"""What count stores of the corpus: a segment for each batch that changed it."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple, TypeVar

import numpy as np
from msgspec import Struct

from storyline.arrays import NO_IDS, Hashes, Ids, Longs, Rows, joined, starts_of
from storyline.entities.names import Name
from storyline.graph.counts import Counts
from storyline.graph.pages import Readings
from storyline.posts.records import Correction, Follow, Place, Profile

Arrays = TypeVar("Arrays", bound=tuple[Any, ...])


class Vocabulary(NamedTuple):
    """Hashes in the order of their numbers. The number of a post's key is its *slot*."""

    keys: Hashes
    names: Hashes
    features: Hashes
    words: Hashes


class Copies(NamedTuple):
    """The best copy so far of some posts."""

    slots: Ids
    ranks: Longs
    contents: Hashes


class Stamps(NamedTuple):
    """By which some posts, or their deletions, leave the window."""

    slots: Ids
    stamps: Longs


class Topics(NamedTuple):
    slots: Ids = NO_IDS
    ids: Longs = np.empty(0, np.int64)


class Segment(Struct, frozen=True):
    """A change to the corpus. A slot's last row holds, unless the slot is deleted."""

    vocabulary: Vocabulary  # only what is new
    spellings: list[Name]
    copies: Copies
    deleted: Ids
    slots: Ids
    times: Longs
    names: Rows
    features: Rows
    words: Rows
    places: list[tuple[int, Place]]  # by row
    cards: Readings
    pages: Readings
    counts: Counts
    reposts: Longs  # slot << 32 | the reposter's name
    profiles: list[Profile]
    follows: list[Follow]
    corrections: list[Correction]
    expired: Ids  # those of `deleted` whose keys are free to come again, in a new slot
    stamps: Stamps
    topics: Topics = Topics()  # that became final

    def live_rows(self) -> Longs:
        """The row that holds for each slot, or -1. Only for a segment that has the whole history."""
        last = np.full(len(self.vocabulary.keys), -1, np.int64)
        np.maximum.at(last, self.slots, np.arange(len(self.slots)))
        last[self.deleted] = -1
        return last


def merged(segments: Sequence[Segment]) -> Segment:
    """One or more consecutive segments as one."""
    if len(segments) == 1:
        return segments[0]
    shifted = list(zip(segments, starts_of([len(each.slots) for each in segments]).tolist(), strict=False))
    return Segment(
        vocabulary=_stacked([each.vocabulary for each in segments]),
        spellings=list(chain.from_iterable(each.spellings for each in segments)),
        copies=_stacked([each.copies for each in segments]),
        deleted=joined((each.deleted for each in segments), np.int32),
        slots=joined((each.slots for each in segments), np.int32),
        times=joined((each.times for each in segments), np.int64),
        names=Rows.concatenate([each.names for each in segments]),
        features=Rows.concatenate([each.features for each in segments]),
        words=Rows.concatenate([each.words for each in segments]),
        places=[(start + row, place) for each, start in shifted for row, place in each.places],
        cards=Readings.concatenate(
            [each.cards._replace(owners=each.cards.owners + start) for each, start in shifted]
        ),
        pages=Readings.concatenate([each.pages for each in segments]),
        counts=Counts.concatenate([each.counts for each in segments]),
        reposts=joined((each.reposts for each in segments), np.int64),
        profiles=list(chain.from_iterable(each.profiles for each in segments)),
        follows=list(chain.from_iterable(each.follows for each in segments)),
        corrections=list(chain.from_iterable(each.corrections for each in segments)),
        expired=joined((each.expired for each in segments), np.int32),
        stamps=_stacked([each.stamps for each in segments]),
        topics=_stacked([each.topics for each in segments]),
    )


def positions_of(rows: Longs | Ids, size: int) -> Longs:
    """Where each number below `size` stands in `rows`, or -1."""
    positions = np.full(size, -1, np.int64)
    positions[rows] = np.arange(len(rows))
    return positions


def _stacked(parts: Sequence[Arrays]) -> Arrays:
    return type(parts[0])(*map(np.concatenate, zip(*parts, strict=True)))
