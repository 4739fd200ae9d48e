"""Tells the format of a JSON object from its keys."""

from collections.abc import Callable, Mapping

import msgspec
from msgspec import Raw

from storyline.posts import archive, bluesky, datasift, flat, gnip, mastodon, own, snscrape
from storyline.posts import twitter_compliance as compliance
from storyline.posts import twitter_v1 as v1
from storyline.posts import twitter_v2 as v2
from storyline.posts.columns import FIELDS, plain_name
from storyline.posts.records import ACTIONS, Notice, Record

Reader = Callable[[bytes], list[Record]]
Fields = Mapping[str, Raw]

_NOTICES = ("limit", "warning", "disconnect", "friends")
_ENVELOPES = (
    *("statuses", "tweets", "posts", "feed", "results", "data", "items", "records"),
    *("users", "accounts", "payload", "_source", "source"),
)
_OWN_POST_KEYS = frozenset(own.OwnPost.__struct_fields__)
_COLUMN_NAMES = frozenset(name for names in FIELDS["post"].values() for name in names)
_TEXT_NAMES = frozenset([*FIELDS["post"]["text"], "names"])


def find_reader(fields: Fields) -> Reader | None:
    """The reader for an object with these fields; None if it is no platform's and not plainly ours."""
    if "text" in fields or "full_text" in fields:
        if reader := _tweet_reader(fields):
            return reader
    elif reader := _textless_reader(fields):
        return reader
    if "account" in fields and "content" in fields and _is_object(fields, "account"):
        return mastodon.read_status
    foreign = fields.keys() - _OWN_POST_KEYS
    if ("text" in fields or "names" in fields) and _COLUMN_NAMES.isdisjoint(map(plain_name, foreign)):
        return _read_own_post
    return None


def find_contents(fields: Fields) -> Raw | None:
    """What an envelope such as `{"statuses": […]}` holds."""
    for key in _ENVELOPES:
        if key in fields and bytes(memoryview(fields[key])[:2]).startswith((b"[", b"{", b'"{')):
            return fields[key] if _TEXT_NAMES.isdisjoint(map(plain_name, fields)) else None
    return None


def is_flat(raw: bytes) -> bool:
    """Whether the object is read by the names of its keys, and not as a platform's record."""
    fields = msgspec.json.decode(raw, type=dict[str, Raw])
    return find_reader(fields) in (None, _read_own_post) and find_contents(fields) is None


def _tweet_reader(fields: Fields) -> Reader | None:
    if _is_object(fields, "user"):
        return v1.read_tweet if "id_str" in fields or b'"username"' not in bytes(fields["user"]) else None
    if _is_object(fields, "retweeted_status") or _is_object(fields, "extended_tweet"):
        return v1.read_tweet
    if _is_object(fields, "entities"):
        return v1.read_tweet if "id_str" in fields or "full_text" in fields else v2.read_tweet
    if not fields.keys().isdisjoint(("referenced_tweets", "edit_history_tweet_ids", "note_tweet", "__twarc")):
        return v2.read_tweet
    return v2.read_tweet if "author_id" in fields and _is_object(fields, "author") else None


def _textless_reader(fields: Fields) -> Reader | None:
    keys = fields.keys()
    if "did" in keys and "time_us" in keys:
        return bluesky.read_event
    if "includes" in keys or keys >= {"data", "__twarc"} or (keys and keys <= {"meta", "errors", "__twarc"}):
        return v2.read_page
    if "record" in keys and "uri" in keys:
        return bluesky.read_view
    if _is_object(fields, "post"):
        return bluesky.read_feed_item
    if "verb" in keys:
        return gnip.read_activity
    if "interaction" in keys:
        return datasift.read_interaction
    if "renderedContent" in keys:
        return snscrape.read_tweet
    if "acct" in keys:
        return mastodon.read_account
    if "action" in keys and "id" in keys:
        return compliance.read_batch_result
    if len(keys) <= 2 and any(_is_object(fields, key) for key in keys & compliance.EVENTS):
        return compliance.read_event
    if "delete" in keys or "delete_account" in keys:
        return own.read_other
    if (
        keys <= {"account", "tweet", "follower", "following"}
        and keys
        and all(_is_object(fields, k) for k in keys)
    ):
        return archive.read_item
    if keys in ({"profile"}, {"page"}, {"notice"}, {"rejected"}):
        return own.read_other
    if len(own_keys := keys - {"time"}) == 1 and own_keys.pop() in ACTIONS:
        return own.read_correction
    if len(keys) == 1 and (kind := next(iter(keys))) in _NOTICES:
        return lambda _: [Notice(kind)]
    return own.read_other if keys - {"id"} == {"follower", "followed"} else None


def _is_object(fields: Fields, key: str) -> bool:
    return key in fields and memoryview(fields[key])[0] == ord("{")


def _read_own_post(raw: bytes) -> list[Record]:
    try:
        return [own.read_post_with_extras(raw)]
    except msgspec.ValidationError:  # such as a number or a list written as text
        return flat.read_object(raw)
