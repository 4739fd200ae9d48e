"""Turns the batches and segments of format 1 into those of format 2.

Format 1 had neither platforms, nor reposts' own ids and times, nor which post gave which profile. Its numbers
for names, features and slots, and so its digest, carry over.
"""

from array import array
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Bytes, Ids, Longs
from storyline.counts.batch import (
    Batch,
    DeadLetter,
    Observation,
    build_columns,
    hash_contents,
    read_observation,
)
from storyline.counts.features import hash_tagged
from storyline.counts.identities import NO_TIME, Trait, hash_repost, identify
from storyline.counts.marks import Marks, find_aliases, mark_owner
from storyline.counts.origins import pack_origin
from storyline.counts.pages import PageNameColumns
from storyline.counts.segment import RepostEvents, Segment, Sightings, Tombstones, Traits, merge_segments
from storyline.counts.versions import sum_marks
from storyline.counts.word_shapes import find_tags, shape_words
from storyline.posts.identity import post_key
from storyline.posts.names import Name
from storyline.posts.normalise import account_handle
from storyline.posts.platforms import infer_platform
from storyline.posts.records import Correction, Deletion, Follow, Notice, Post, Profile
from storyline.tallies import Tallies

_POSTS_AT_ONCE = 20_000


class OldSegment(Struct):
    """The one field of a segment that `Segment` doesn't read."""

    reposts: Longs  # slot << 32 | the reposter's name


class OldColumns(Struct):
    """The columns of a batch's posts, as format 1 wrote them."""

    bodies: list[bytes]
    spellings: list[Name]
    reposters: Ids
    cards: PageNameColumns
    pages: PageNameColumns


class OldBatch(Struct):
    """A batch of the log, as format 1 wrote it."""

    source: str
    last_offset: int
    job: str | None
    posts: OldColumns
    post_offsets: Longs
    sightings: list[Profile]
    deletions: list[tuple[int, Deletion]]
    profiles: list[tuple[int, Profile]]
    follows: list[tuple[int, Follow]]
    corrections: list[tuple[int, Correction]]
    notices: list[tuple[int, Notice]]
    rejected: list[tuple[int, DeadLetter]]
    watches: list[bytes] = []


def upgrade_observation(stored: Observation) -> Observation:
    """Converts a post that format 1 stored to the present form."""
    return replace(
        stored, post=replace(stored.post, platform=infer_platform(stored.post.id, stored.post.time_ms))
    )


def upgrade_batch(old: OldBatch) -> Batch:
    """Converts a batch of format 1 to the present form.

    Keeps the names that were found. No kernel is given an array of `old`, which may be anyone's.
    """
    stored, spellings = (
        [upgrade_observation(read_observation(body)) for body in old.posts.bodies],
        old.posts.spellings,
    )
    by_account, posts = _group_profiles(old.sightings), []
    for each, reposter in zip(stored, old.posts.reposters.tolist(), strict=True):
        post = _as_sent(each)
        if reposter >= 0:
            post = replace(post, repost=True, reposted_by=spellings[reposter].text)
        accounts = dict.fromkeys((post.author, post.reposted_by, *post.mentions))
        posts.append(
            replace(post, profiles=tuple(p for name in accounts for p in by_account.get(name or "", ())))
        )
    columns = build_columns(posts, [each.names for each in stored])
    numbers = {name: number for number, name in enumerate(columns.spellings)}

    def renumber(pages: PageNameColumns) -> PageNameColumns:
        ids = [numbers.setdefault(spellings[name], len(numbers)) for name in pages.names.ids.tolist()]
        return pages._replace(names=Ragged(pages.names.starts, np.array(ids, np.int32)))

    cards, pages = renumber(old.posts.cards), renumber(old.posts.pages)
    hashes = np.array([hash_tagged(name.role, name.text) for name in numbers], np.uint64)
    columns = replace(
        columns,
        spellings=list(numbers),
        names=columns.names._replace(hashes=hashes),
        cards=cards,
        pages=pages,
    )
    same = {
        name: getattr(old, name) for name in OldBatch.__struct_fields__ if name not in ("posts", "sightings")
    }
    same["corrections"] = [(offset, replace(each, by_clock=True)) for offset, each in old.corrections]
    return Batch(posts=columns, **same)


def upgrade_history(
    history: Segment, pairs: Longs, read: Callable[[Ids], list[Observation]], tallies: Tallies
) -> tuple[Segment, Tallies]:
    """Converts a whole history of format 1 to format 2. `pairs` are its `OldSegment.reposts`."""
    labels, rows = history.vocabulary.keys, history.live_rows()
    live, pairs = np.flatnonzero(rows >= 0).astype(np.int32), pairs[rows[pairs >> 32] >= 0]
    keys, contents = labels.copy(), np.zeros(len(labels), np.uint64)
    traits, origins = np.zeros(len(labels), np.uint8), np.zeros(len(history.slots), np.int32)
    parts, sightings = [history], _Sightings(history.profiles)
    shapes, tags = np.zeros(len(history.words.ids), np.uint16), []
    for slots in np.split(live, range(_POSTS_AT_ONCE, len(live), _POSTS_AT_ONCE)):
        stored = list(map(upgrade_observation, read(slots)))
        posts = [
            sightings.add_post(slot, _as_sent(each))
            for slot, each in zip(slots.tolist(), stored, strict=True)
        ]
        shapes[history.words.locate(rows[slots])[1]] = shape_words(posts)[2]
        tags += [(int(rows[slots[at]]), text) for at, text in find_tags(posts)]
        identities = identify(posts, [each.key for each in stored])
        keys[slots], traits[slots] = identities.keys, identities.traits
        origins[rows[slots]] = [pack_origin(post.platform, post.lang) for post in posts]
        contents[slots] = [hash_contents(each.post) for each in stored]
        parts.append(Segment(marks=identities.marks.moved(slots), echoes=identities.echoes.moved(slots)))
        parts.append(Segment(marks=Marks(sum_marks(identities), slots)))

    slots, reposters = (pairs >> 32).astype(np.int32), pairs.astype(np.int32)
    handles = [history.spellings[name].text for name in reposters.tolist()]
    repost_keys = np.array([hash_repost(handle) for handle in handles], np.uint64)
    repost_marks = [
        sightings.add_repost(*each) for each in zip(range(len(slots)), slots.tolist(), handles, strict=True)
    ]
    reposts = _settle_originals(traits, slots, tallies.duplicate)

    stamps = np.zeros(len(labels), np.int64)
    stamps[history.stamps.slots] = history.stamps.stamps
    deleted = np.setdiff1d(history.deleted, history.expired)
    upgraded = replace(
        merge_segments([*parts, sightings.as_segment()]),
        vocabulary=history.vocabulary._replace(keys=keys),
        labels=labels,
        origins=origins,
        shapes=shapes,
        tags=tags,
        copies=history.copies._replace(contents=contents[history.copies.slots]),
        traits=Traits(live, traits[live]),
        repost_events=RepostEvents(
            repost_keys, slots, reposters, np.full(len(slots), NO_TIME, np.int64), [None] * len(slots)
        ),
        repost_marks=Marks.of(repost_marks, range(len(slots))),
        profiles=sightings.unclaimed(),
        corrections=[replace(each, by_clock=True) for each in history.corrections],
        aliases=find_aliases(history.profiles),
        tombstones=Tombstones(labels[deleted], stamps[deleted]),
    )
    return upgraded, tallies + Tallies(reposts=reposts, duplicate=-reposts)


def _as_sent(stored: Observation) -> Post:
    """A repost that names its author was stored as the original. Without an id, its key still tells."""
    post = stored.post
    return replace(post, repost=True) if post.id is None and post_key(post) != stored.key else post


def _settle_originals(traits: Bytes, reposted: Ids, duplicates: int) -> int:
    """Returns how many of the records that were tallied as duplicates were reposts.

    Which reposted posts also came themselves is not known, so as many are taken to as the tally allows.
    """
    slots = np.unique(reposted)
    originals, sure = slots[traits[slots] == Trait.ORIGINAL], len(reposted) - len(slots)
    spare = max(duplicates - sure, 0)
    traits[originals[spare:]] = Trait.UNSURE
    return sure + len(originals[:spare])


def _group_profiles(profiles: Sequence[Profile]) -> dict[str, list[Profile]]:
    """The latest sighting of each thing that an account said of itself, by its handle and by `id:123`."""
    latest = {replace(each, seen_ms=0): each for each in sorted(profiles, key=lambda each: each.seen_ms)}
    grouped = defaultdict(list)
    for profile in reversed(latest.values()):
        grouped[profile.handle].append(profile)
        if number := account_handle(None, profile.id):
            grouped[number].append(profile)
    return grouped


class _Sightings:
    """Takes each profile to have come with every post and repost that has its account."""

    def __init__(self, profiles: list[Profile]) -> None:
        self._profiles, self._by_account = profiles, _group_profiles(profiles)
        self._numbers: dict[Profile, int] = {}
        self._rows = array("q")

    def add_post(self, slot: int, post: Post) -> Post:
        """Returns the post with its author's profiles."""
        for name in (post.author, *post.mentions):
            self._add(name, slot, -1)
        own = self._by_account.get(post.author or "")
        return replace(post, profiles=tuple(own[:1])) if own else post

    def add_repost(self, number: int, slot: int, handle: str) -> int:
        """Returns the mark of the reposter's account."""
        self._add(handle, slot, number)
        return mark_owner(handle, self._by_account.get(handle, ()))

    def as_segment(self) -> Segment:
        profiles, slots, reposts, times = np.array(self._rows, np.int64).reshape(-1, 4).T
        return Segment(
            sighted=[replace(profile, seen_ms=0) for profile in self._numbers],
            sightings=Sightings(
                profiles.astype(np.int32), slots.astype(np.int32), reposts.astype(np.int32), times.copy()
            ),
        )

    def unclaimed(self) -> list[Profile]:
        claimed = {replace(profile, seen_ms=0) for profile in self._numbers}
        return [each for each in self._profiles if replace(each, seen_ms=0) not in claimed]

    def _add(self, name: str | None, slot: int, repost: int) -> None:
        for profile in self._by_account.get(name or "", ()):
            self._rows.extend(
                (self._numbers.setdefault(profile, len(self._numbers)), slot, repost, profile.seen_ms)
            )
