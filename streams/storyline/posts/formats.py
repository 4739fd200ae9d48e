"""Tells the format of a JSON record from its keys, and hands it to that format's reader."""

import msgspec

from storyline.posts import own, twitter_v1
from storyline.posts.limits import Refused
from storyline.posts.records import Record

_decode_fields = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


def read_any(raw: bytes) -> list[Record]:
    fields = _decode_fields(raw)
    if "user" in fields:
        return twitter_v1.read_tweet(raw)
    if fields.keys() & {"delete", "profile", "follower", "notice", "rejected"}:
        return own.read_other(raw)
    raise Refused("unknown_format", "not a post")
