"""What posts say, laid out in columns so that counting them needs no loop over posts."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec import Struct
from xxhash import xxh3_64_intdigest

from storyline.arrays.ops import offsets_from_lengths
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Hashes, Ids, Longs, Shorts
from storyline.counts.features import hash_tagged, post_features, post_place
from storyline.counts.identities import NO_TIME, Identities, identify
from storyline.counts.origins import pack_origin
from storyline.counts.pages import PageNameColumns, PageNames
from storyline.counts.word_shapes import find_tags, shape_words
from storyline.posts.identity import copy_rank, post_key
from storyline.posts.names import Name, Role
from storyline.posts.records import (
    AccountDeletion,
    Correction,
    Deletion,
    Follow,
    LocationDeletion,
    Notice,
    Place,
    Post,
    Profile,
    Rejection,
    Reread,
)

_LOCATION_BITS = 20
LOCATION_MASK = np.uint64(2**_LOCATION_BITS - 1)
DETAIL_BITS = 2 + _LOCATION_BITS  # a platform, a parent, a quoted post and a location: they change no count


class Observation(Struct, frozen=True, array_like=True, gc=False):
    """A post, under its key, with the names that it gives or that the recogniser found in it."""

    key: str
    post: Post
    names: tuple[Name, ...]
    recogniser: str = ""  # that read it. Empty if it came from a store of format 1


class DictEncoded(NamedTuple):
    """A dictionary-encoded ragged column: rows of ids that point into `hashes`."""

    rows: Ragged
    hashes: Hashes


class PostColumns(Struct, frozen=True):
    """The posts of a batch in columns, a row each, with their names, features and words."""

    bodies: list[bytes]
    identities: Identities
    ranks: Longs
    contents: Hashes  # of what the post says, whatever was found in it. See `DETAIL_BITS`
    times: Longs
    origins: Ids  # see `pack_origin`
    spellings: list[Name]  # of `names.hashes`
    names: DictEncoded
    features: DictEncoded
    words: DictEncoded
    shapes: Shorts  # of `words.rows.ids`
    tags: list[tuple[int, str]]  # by row
    reposters: Ids  # a name, or -1
    places: list[tuple[int, Place]]  # by row
    cards: PageNameColumns
    pages: PageNameColumns  # that came on their own. They stand here to share `spellings`


class DeadLetter(Struct, frozen=True):
    """A rejection, and where its record came from: a file and line, or a topic's partition and offset."""

    rejection: Rejection
    origin: str
    line: int


class Batch(Struct, frozen=True):
    """One message of the log: everything in some whole, consecutive messages of one `tweets` partition.

    Each item has the offset of the message that it came in, so that what is extracted twice counts once.
    """

    source: str
    last_offset: int
    job: str | None
    posts: PostColumns
    post_offsets: Longs
    deletions: list[tuple[int, Deletion]]
    profiles: list[tuple[int, Profile]]
    follows: list[tuple[int, Follow]]
    corrections: list[tuple[int, Correction]]
    notices: list[tuple[int, Notice]]
    rejected: list[tuple[int, DeadLetter]]
    watches: list[bytes] = []  # as JSON. One that comes twice does no harm
    account_deletions: list[tuple[int, AccountDeletion]] = []
    rereads: list[tuple[int, Reread]] = []
    location_deletions: list[tuple[int, LocationDeletion]] = []


encode_observation = _encode = msgspec.msgpack.Encoder().encode
read_observation = msgspec.msgpack.Decoder(Observation).decode


def build_columns(
    posts: Sequence[Post],
    found: Sequence[tuple[Name, ...]],
    cards: Sequence[PageNames] = (),
    pages: Sequence[PageNames] = (),
    recogniser: str = "",
) -> PostColumns:
    """Lays out posts with their names. Authors and mentions become names too."""
    numbers: dict[tuple[str, Role], int] = {}
    bodies: list[bytes] = []
    keys = [post_key(post) for post in posts]
    contents, reposters, name_ids, name_counts, feature_counts = [], [], [], [], []
    features: list[int] = []
    for key, post, names in zip(keys, posts, found, strict=True):
        stored = _as_stored(post)
        bodies.append(_encode(Observation(key, stored, names, recogniser)))
        contents.append(hash_contents(stored))
        said = [(name.text, name.role) for name in names]
        for handle in post.mentions:
            said.append((handle, Role.REPLY if handle in post.reply_to else Role.MENTION))
        if post.author:
            said.append((post.author, Role.AUTHOR))
        ids = {numbers.setdefault(name, len(numbers)) for name in said}
        name_ids += sorted(ids)
        name_counts.append(len(ids))
        by = post.reposted_by
        reposters.append(numbers.setdefault((by, Role.REPOSTER), len(numbers)) if by else -1)
        own = post_features(post)
        features += own
        feature_counts.append(len(own))

    def number(name: Name) -> int:
        return numbers.setdefault((name.text, name.role), len(numbers))

    numbered_cards, numbered_pages = PageNameColumns.of(cards, number), PageNameColumns.of(pages, number)
    name_hashes = [hash_tagged(role, text) for text, role in numbers]
    word_starts, word_hashes, shapes = shape_words(posts)
    return PostColumns(
        bodies=bodies,
        identities=identify(posts, keys),
        ranks=np.array([copy_rank(post) for post in posts], np.int64),
        contents=np.array(contents, np.uint64),
        times=np.array([NO_TIME if post.time_ms is None else post.time_ms for post in posts], np.int64),
        origins=np.array([pack_origin(post.platform, post.lang) for post in posts], np.int32),
        spellings=[Name(*name) for name in numbers],
        names=DictEncoded(
            Ragged(offsets_from_lengths(name_counts), np.array(name_ids, np.int32)),
            np.array(name_hashes, np.uint64),
        ),
        features=_coded(offsets_from_lengths(feature_counts), np.array(features, np.uint64)),
        words=_coded(word_starts, word_hashes),
        shapes=shapes,
        tags=find_tags(posts),
        reposters=np.array(reposters, np.int32),
        places=[(row, place) for row, post in enumerate(posts) if (place := post_place(post))],
        cards=numbered_cards,
        pages=numbered_pages,
    )


def empty_batch() -> Batch:
    """Returns a batch with no records."""
    return Batch("", -1, None, build_columns([], []), np.empty(0, np.int64), [], [], [], [], [], [])


def hash_contents(stored: Post) -> int:
    """Hashes what a stored post says, and in the last `DETAIL_BITS` what it has besides.

    Those count its details, and end in a hash of its location, or in zeros if it has none. So clearing
    `LOCATION_MASK` gives the hash of the post without its location, and no location decides between texts.
    """
    location = 0
    if post_place(stored):
        location = xxh3_64_intdigest(_encode((stored.lat, stored.lon, stored.place))) % int(LOCATION_MASK) + 1
        stored = without_location(stored)
    details = bool(stored.platform) + bool(stored.parent_id) + bool(stored.quoted_id)
    if details:
        stored = msgspec.structs.replace(stored, platform=None, parent_id=None, quoted_id=None)
    said = xxh3_64_intdigest(_encode(stored)) >> DETAIL_BITS
    return said << DETAIL_BITS | details << _LOCATION_BITS | location


def without_location(post: Post) -> Post:
    """Returns the post without its coordinates and its place."""
    return msgspec.structs.replace(post, lat=None, lon=None, place=None)


def _as_stored(post: Post) -> Post:
    """Without what differs between sightings of one post. A reposter stays if no author is known."""
    if not (post.repost or post.profiles or post.engagement):
        return post
    anonymous = post.repost and not post.author
    return msgspec.structs.replace(
        post,
        repost=anonymous,
        reposted_by=post.reposted_by if anonymous else None,
        profiles=(),
        engagement=None,
        repost_id=None,
        repost_ms=None,
    )


def _coded(starts: Longs, hashes: Hashes) -> DictEncoded:
    vocabulary, ids = np.unique(hashes, return_inverse=True)
    return DictEncoded(Ragged(starts, ids.astype(np.int32)), vocabulary)
