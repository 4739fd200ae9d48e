"""What count stores of the corpus: a segment for each batch that changed it."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct, structs

from storyline.arrays.ops import distinct, offsets_from_lengths
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import NO_IDS, Bytes, Hashes, Ids, Longs, Mask, Shorts
from storyline.counts.cooccurrence import Counts
from storyline.counts.identities import Engagements
from storyline.counts.marks import NO_HASHES, NO_LONGS, Aliases, Marks
from storyline.counts.pages import PageNameColumns
from storyline.posts.names import Name
from storyline.posts.records import Correction, Follow, Place, Profile

NO_ROWS = Ragged(np.zeros(1, np.int64), NO_IDS)
_NO_READINGS = PageNameColumns(NO_LONGS, NO_HASHES, NO_LONGS, NO_ROWS)


class Vocabulary(NamedTuple):
    """The hashes of post keys, names, features and words, each in the order of their numbers.

    The number of a post's key is its *slot*.
    """

    keys: Hashes = NO_HASHES
    names: Hashes = NO_HASHES
    features: Hashes = NO_HASHES
    words: Hashes = NO_HASHES


class Copies(NamedTuple):
    """The rank and content hash of the best version so far of each of some posts."""

    slots: Ids = NO_IDS
    ranks: Longs = NO_LONGS
    contents: Hashes = NO_HASHES


class Stamps(NamedTuple):
    """The retention times by which some posts, or their deletions, leave the window."""

    slots: Ids = NO_IDS
    stamps: Longs = NO_LONGS


class TopicAssignments(NamedTuple):
    """The topic id of each of some posts, by slot."""

    slots: Ids = NO_IDS
    ids: Longs = np.empty(0, np.int64)


class Traits(NamedTuple):
    """Bits of `Trait` that some posts have gained."""

    slots: Ids = NO_IDS
    bits: Bytes = np.empty(0, np.uint8)


class Tombstones(NamedTuple):
    """The marks that deletions have named, each with the stamp by which a window forgets it."""

    marks: Hashes = NO_HASHES
    stamps: Longs = NO_LONGS


class LocationLimits(NamedTuple):
    """Accounts' marks, each with the id up to which its posts' locations are deleted, and a stamp."""

    marks: Hashes = NO_HASHES
    ids: Longs = NO_LONGS
    stamps: Longs = NO_LONGS


class RepostEvents(NamedTuple):
    """Reposts, a row each, with post, account, time and id. Their numbers run on through the history."""

    keys: Hashes = NO_HASHES  # tell the reposts of one post apart
    slots: Ids = NO_IDS
    reposters: Ids = NO_IDS  # a name, or -1
    times: Longs = NO_LONGS
    ids: Sequence[str | None] = ()


class Sightings(NamedTuple):
    """Which posts carried each account's profile. A profile lasts as long as any of them."""

    profiles: Ids = NO_IDS  # numbers of `Segment.sighted`, which run on through the history
    slots: Ids = NO_IDS
    reposts: Ids = NO_IDS  # the repost that gave it, or -1 if the post itself did
    times: Longs = NO_LONGS


class Segment(Struct, frozen=True):
    """What one batch changed in the store, as arrays. A slot's last row holds, unless it is deleted."""

    vocabulary: Vocabulary = Vocabulary()  # only what is new
    labels: Hashes = NO_HASHES  # of `vocabulary.keys`: the hash of the id that replies show
    spellings: list[Name] = []
    copies: Copies = Copies()
    traits: Traits = Traits()
    engagement: Engagements = Engagements()  # by slot. The highest count holds
    deleted: Ids = NO_IDS
    expired: Ids = NO_IDS  # those of `deleted` whose keys are free to come again, in a new slot
    stamps: Stamps = Stamps()

    slots: Ids = NO_IDS
    times: Longs = NO_LONGS
    origins: Ids = NO_IDS  # see `pack_origin`
    names: Ragged = NO_ROWS
    features: Ragged = NO_ROWS
    words: Ragged = NO_ROWS
    shapes: Shorts = np.empty(0, np.uint16)  # of `words.ids`
    tags: list[tuple[int, str]] = []  # by row
    places: list[tuple[int, Place]] = []  # by row
    cards: PageNameColumns = _NO_READINGS
    pages: PageNameColumns = _NO_READINGS
    counts: Counts = Counts(NO_IDS, NO_IDS, NO_IDS)
    topics: TopicAssignments = TopicAssignments()  # that became final

    repost_events: RepostEvents = RepostEvents()
    retracted: Ids = NO_IDS  # numbers of reposts
    sighted: list[Profile] = []  # without their times
    sightings: Sightings = Sightings()
    profiles: list[Profile] = []  # that came on their own
    follows: list[Follow] = []
    corrections: list[Correction] = []

    marks: Marks = Marks()  # by slot
    echoes: Marks = Marks()  # by slot
    repost_marks: Marks = Marks()  # by the repost's number
    aliases: Aliases = Aliases()
    tombstones: Tombstones = Tombstones()
    location_limits: LocationLimits = LocationLimits()
    unlocated: Ids = NO_IDS  # slots whose `places` are deleted

    @property
    def is_empty(self) -> bool:
        """Whether the segment changes nothing."""
        return not any(map(_size, structs.astuple(self)))

    def live_reposts(self) -> Mask:
        """Whether each repost and its post still stand. Only for a segment that has the whole history."""
        live = np.ones(len(self.vocabulary.keys), np.bool_)
        live[self.deleted] = False
        standing = live[self.repost_events.slots]
        standing[self.retracted] = False
        return standing

    def repost_pairs(self) -> Longs:
        """Returns the live reposts as distinct pairs, each `slot << 32 | the reposter's name`."""
        events = self.repost_events
        named = self.live_reposts() & (events.reposters >= 0)
        return distinct(events.slots[named].astype(np.int64) << 32 | events.reposters[named])

    def live_places(self) -> list[tuple[int, Place]]:
        """Returns the `places` that are not deleted. Only for a segment that has the whole history."""
        gone = np.isin(self.slots, self.unlocated)
        return [(row, place) for row, place in self.places if not gone[row]]

    def live_rows(self) -> Longs:
        """Returns each slot's current row, or -1. Only for a segment that has the whole history."""
        last = np.full(len(self.vocabulary.keys), -1, np.int64)
        np.maximum.at(last, self.slots, np.arange(len(self.slots)))
        last[self.deleted] = -1
        return last


_EMPTY = Segment()


def merge_segments(segments: Sequence[Segment]) -> Segment:
    """Merges consecutive segments into one."""
    if len(segments) == 1:
        return segments[0]
    shifted = list(
        zip(segments, offsets_from_lengths([len(each.slots) for each in segments]).tolist(), strict=False)
    )
    fields: dict[str, Any] = {}
    for name, empty, *parts in zip(
        Segment.__struct_fields__, *map(structs.astuple, (_EMPTY, *segments)), strict=True
    ):
        if name in ("places", "tags"):
            fields[name] = [
                (start + row, item) for each, start in shifted for row, item in getattr(each, name)
            ]
            continue
        if name == "cards":
            parts = [
                each.cards._replace(owners=each.cards.owners + start)
                for each, start in shifted
                if len(each.cards.owners)
            ]
        if given := [
            part for part in parts if part is not empty
        ]:  # the steps of a batch each fill a few fields
            fields[name] = _stacked(given) if len(given) > 1 else given[0]
    return Segment(**fields)


def invert_index(rows: Longs | Ids, size: int) -> Longs:
    """Returns the position in `rows` of each number below `size`, or -1."""
    positions = np.full(size, -1, np.int64)
    positions[rows] = np.arange(len(rows))
    return positions


def _stacked(parts: Sequence[Any]) -> Any:
    """Joins arrays, lists or rows end to end, and named tuples of those field by field."""
    if isinstance(parts[0], Ragged):
        return Ragged.concatenate(parts)
    if hasattr(parts[0], "_fields"):
        return type(parts[0])(*map(_stacked, zip(*parts, strict=True)))
    return np.concatenate(parts) if isinstance(parts[0], np.ndarray) else list(chain.from_iterable(parts))


def _size(value: Any) -> int:
    if isinstance(value, Ragged):
        return value.height
    return sum(map(_size, value)) if hasattr(value, "_fields") else len(value)
