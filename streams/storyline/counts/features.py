"""The kinds of feature that entities can share, such as hashtags and links, and their hashes."""

from enum import IntEnum

import numpy as np
from xxhash import xxh3_64_intdigest

from storyline.arrays.types import Bytes, Hashes
from storyline.posts.records import Place, Post

# A feature's hash ends in its kind: in three bits for kinds below 7, and else in five more and then 111.
_SHORT_BITS, _LONG_BITS, _ESCAPE = 3, 8, 7
MAX_KINDS = _ESCAPE + 2 ** (_LONG_BITS - _SHORT_BITS)
_TAGS = [kind if kind < _ESCAPE else (kind - _ESCAPE) << _SHORT_BITS | _ESCAPE for kind in range(MAX_KINDS)]
_KIND_OF_BYTE = [byte & 7 if byte & 7 < _ESCAPE else _ESCAPE + (byte >> _SHORT_BITS) for byte in range(256)]


class FeatureKind(IntEnum):
    """What two entities can have in common. The numbers are stored, as the low bits of feature hashes."""

    TWEET = 0
    HASHTAG = 1
    MENTION = 2
    LINK = 3
    REPOST = 4
    FOLLOWER = 5
    PLACE = 6

    @classmethod
    def of(cls, feature_hash: int) -> "FeatureKind":
        """Returns the kind that a feature's hash encodes."""
        return cls(_KIND_OF_BYTE[int(feature_hash) & 255])


KINDS = {kind.name.lower(): kind for kind in FeatureKind}
_SAID = (FeatureKind.HASHTAG.value, FeatureKind.MENTION.value, FeatureKind.LINK.value)


def hash_tagged(tag: int, text: str) -> int:
    """Hashes a text together with a small number, such as its role or kind."""
    # Not as xxh3's seed: under seeds that differ by little, short texts that differ by little collide.
    return xxh3_64_intdigest(f"{tag:c}{text}".encode())


def hash_feature(kind: int, value: str) -> int:
    """Returns a feature's 64-bit hash, whose low bits encode its kind."""
    bits = _SHORT_BITS if kind < _ESCAPE else _LONG_BITS
    return hash_tagged(kind, value) >> bits << bits | _TAGS[kind]


def feature_kinds(hashes: Hashes) -> Bytes:
    """Returns the number of the `FeatureKind` of each feature hash."""
    return np.array(_KIND_OF_BYTE, np.uint8)[hashes.astype(np.uint8)]


def post_features(post: Post) -> dict[int, str]:
    """Returns the post's hashtags, mentions and links, by hash."""
    return {
        hash_feature(kind, value): value
        for kind, values in zip(_SAID, (post.hashtags, post.mentions, post.links), strict=True)
        for value in values
    }


def post_place(post: Post) -> Place | None:
    """Returns the post's own geotag: its coordinates, which are finer, or else its tagged place."""
    return post.place if post.lat is None else Place("", post.lat, post.lon)


def feature_value(post: Post, feature: int) -> str:
    """Returns the hashtag, mention or link of the post that has this hash."""
    kind = _KIND_OF_BYTE[int(feature) & 255]
    values = (post.hashtags, post.mentions, post.links)[_SAID.index(kind)]
    return (
        values[0]
        if len(values) == 1
        else next(each for each in values if hash_feature(kind, each) == feature)
    )
