"""What entities can have in common, and how much each kind weighs."""

from enum import IntEnum

from xxhash import xxh3_64_intdigest

from storyline.posts.records import Post

KIND_BITS = 3


class Kind(IntEnum):
    """The numbers are stored, as the low bits of each feature's hash."""

    TWEET = 0
    HASHTAG = 1
    MENTION = 2
    LINK = 3
    REPOST = 4

    @classmethod
    def of(cls, feature_hash: int) -> "Kind":
        return cls(feature_hash % 2**KIND_BITS)


KINDS = {kind.name.lower(): kind for kind in Kind}
_SAID = (Kind.HASHTAG.value, Kind.MENTION.value, Kind.LINK.value)
_PRESETS = {"default": (1.0, 0.25, 1.0, 1.0, 0.5), "paper": (1.0, 1.0, 1.0, 1.0, 0.0)}
_WEIGHT_RANGE = (1e-6, 1e6)


def parse_weights(text: str) -> tuple[float, ...]:
    """The paper's α for each `Kind`, from a preset's name or from changes such as `hashtag=0.5,link=2`."""
    if text in _PRESETS:
        return _PRESETS[text]
    weights = list(_PRESETS["default"])
    for part in text.split(","):
        kind, _, number = part.partition("=")
        try:
            weight = weights[KINDS[kind.strip()]] = float(number)
        except (KeyError, ValueError):
            weight = -1
        if weight != 0 and not _WEIGHT_RANGE[0] <= weight <= _WEIGHT_RANGE[1]:
            raise ValueError(
                f"weights must be 'default', 'paper' or like 'hashtag=0.5,link=2', with kinds among "
                f"{', '.join(KINDS)} and weights of 0 or from 1e-6 to 1e6; got {part!r}"
            )
    return tuple(weights)


def hash_tagged(tag: int, text: str) -> int:
    # Not as xxh3's seed: under seeds that differ by little, short texts that differ by little collide.
    return xxh3_64_intdigest(f"{tag:c}{text}".encode())


def hash_feature(kind: int, value: str) -> int:
    return hash_tagged(kind, value) >> KIND_BITS << KIND_BITS | kind


def features_of(post: Post) -> dict[int, str]:
    """The post's hashtags, mentions and links, by hash."""
    return {
        hash_feature(kind, value): value
        for kind, values in zip(_SAID, (post.hashtags, post.mentions, post.links), strict=True)
        for value in values
    }
