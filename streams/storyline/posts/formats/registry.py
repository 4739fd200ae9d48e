"""The JSON formats, in the order in which an object's keys are tried against them."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

import msgspec
from msgspec import Raw

from storyline.posts import flat
from storyline.posts.columns import FIELDS, plain_name
from storyline.posts.formats import (
    apify,
    bluesky,
    datasift,
    gnip,
    mastodon,
    native,
    reddit,
    snscrape,
    telegram,
    telethon,
    tiktok,
    twitter_archive,
    twitter_compliance,
    twitter_graphql,
    twitter_v1,
    twitter_v2,
)
from storyline.posts.records import ACTIONS, Notice, Record

Fields = Mapping[str, Raw]  # an object's top level, with its values unparsed


class Format(NamedTuple):
    name: str
    matches: Callable[[Fields], bool]
    read: Callable[[bytes], list[Record]]


_NOTICES = frozenset(("limit", "warning", "disconnect", "friends"))
_ENVELOPES = (
    *("statuses", "tweets", "posts", "feed", "results", "data", "items", "records"),
    *("users", "accounts", "payload", "_source", "source", "videos", "itemList", "messages"),
)
_V2_KEYS = frozenset(
    (
        "referenced_tweets",
        "edit_history_tweet_ids",
        "note_tweet",
        "referenced_posts",
        "edit_history_post_ids",
        "note_post",
        "public_metrics",
        "__twarc",
    )
)
_GRAPHQL_WRAPPERS = ("data", "result", "tweet", "tweet_results", "content", "itemContent")
_GRAPHQL_MARK = re.compile(rb'"(instructions|user_results|userName)"')
_REDDIT_KINDS = (b'"Listing"', b'"t1"', b'"t3"', b'"t4"', b'"more"')
_ARCHIVE_KEYS = frozenset(("account", "tweet", "follower", "following"))
_OWN_POST_KEYS = frozenset(native.OwnPost.__struct_fields__)
_OWN_RECORD_KEYS = (
    *({"profile"}, {"page"}, {"notice"}, {"rejected"}, {"reread"}),
    *({"follower", "followed"}, {"follower", "followed", "id"}),
)
_COLUMN_NAMES = frozenset(name for names in FIELDS["post"].values() for name in names)
_TEXT_NAMES = frozenset([*FIELDS["post"]["text"], "names"])
_decode_fields = msgspec.json.Decoder(dict[str, Raw]).decode


def _is_object(fields: Fields, key: str) -> bool:
    return key in fields and memoryview(fields[key])[0] == ord("{")


def _has_text(fields: Fields) -> bool:
    return "text" in fields or "full_text" in fields


def _textless(key: str, other: str | None = None) -> Callable[[Fields], bool]:
    """Matches objects with these keys. One that also has a `text` is a user's own."""
    other = other or key
    return lambda fields: key in fields and other in fields and not _has_text(fields)


def _is_v1_tweet(fields: Fields) -> bool:
    if not _has_text(fields):
        return False
    if _is_object(fields, "user"):
        return "id_str" in fields or b'"username"' not in bytes(fields["user"])
    if _is_object(fields, "retweeted_status") or _is_object(fields, "extended_tweet"):
        return True
    return _is_object(fields, "entities") and ("id_str" in fields or "full_text" in fields)


def _is_v2_tweet(fields: Fields) -> bool:
    if "text" not in fields or _is_object(fields, "user"):
        return False
    flattened = "author_id" in fields and _is_object(fields, "author")
    return flattened or _is_object(fields, "entities") or not fields.keys().isdisjoint(_V2_KEYS)


def _is_v2_page(fields: Fields) -> bool:
    if "includes" in fields or ("__twarc" in fields and "data" in fields):
        return not _has_text(fields)
    return 0 < len(fields) <= 3 and fields.keys() <= {"meta", "errors", "__twarc"}


def _is_graphql_response(fields: Fields) -> bool:
    if "source_platform" in fields:  # Zeeschuimer's envelope, around one item
        return False
    for key in _GRAPHQL_WRAPPERS:
        if _is_object(fields, key):  # twitterapi.io's pages, with `userName`, have GraphQL in their cards
            mark = _GRAPHQL_MARK.search(fields[key])
            return mark is not None and mark[1] != b"userName"
    return False


def _is_apify_tweet(fields: Fields) -> bool:
    return "createdAt" in fields and _is_object(fields, "author") and b'"userName"' in bytes(fields["author"])


def _is_reddit_thing(fields: Fields) -> bool:
    if "created_utc" in fields:
        return ("body" in fields or "selftext" in fields) and ("subreddit" in fields or "permalink" in fields)
    return "kind" in fields and "data" in fields and bytes(fields["kind"]) in _REDDIT_KINDS


def _is_tiktok_item(fields: Fields) -> bool:
    return "create_time" in fields and (
        "video_description" in fields or ("aweme_id" in fields and "cid" in fields)
    )


def _is_tap_event(fields: Fields) -> bool:
    kind = bytes(fields["type"]).strip(b'"').decode() if "type" in fields and len(fields) <= 3 else ""
    return (
        kind in ("record", "identity", "user")
        and _is_object(fields, kind)
        and b'"did"' in bytes(fields[kind])
    )


def _is_compliance_event(fields: Fields) -> bool:
    if len(fields) > 2 or _has_text(fields):
        return False
    return any(_is_object(fields, key) for key in fields.keys() & twitter_compliance.EVENTS)


def _is_archive_item(fields: Fields) -> bool:
    return bool(fields) and fields.keys() <= _ARCHIVE_KEYS and all(_is_object(fields, key) for key in fields)


def _is_own_record(fields: Fields) -> bool:
    if "delete" in fields or "delete_account" in fields:
        return not _has_text(fields)
    return len(fields) <= 3 and fields.keys() in _OWN_RECORD_KEYS


def _is_correction(fields: Fields) -> bool:
    return len(fields) - ("time" in fields) == 1 and not fields.keys().isdisjoint(ACTIONS)


def _is_own_post(fields: Fields) -> bool:
    """Whether it has our text or names, and no key that a table's reader would make use of."""
    if "text" not in fields and "names" not in fields:
        return False
    return _COLUMN_NAMES.isdisjoint(map(plain_name, fields.keys() - _OWN_POST_KEYS))


def _read_own_post(raw: bytes) -> list[Record]:
    try:
        return [native.read_post_with_extras(raw)]
    except msgspec.ValidationError:  # such as a number or a list written as text
        return flat.read_object(raw)


def _read_notice(raw: bytes) -> list[Record]:
    return [Notice(kind) for kind in _decode_fields(raw)]


_OWN_POST = Format("Storyline post", _is_own_post, _read_own_post)

FORMATS = (
    Format("TikTok comment or research video", _is_tiktok_item, tiktok.read_item),
    Format("Twitter v1.1 tweet", _is_v1_tweet, twitter_v1.read_tweet),
    Format("Bluesky Jetstream event", _textless("time_us", "did"), bluesky.read_event),
    Format("Reddit comment or submission", _is_reddit_thing, reddit.read_thing),
    Format("Telethon object", lambda f: "_" in f and "id" in f and not _has_text(f), telethon.read_object),
    Format(
        "TikTok video", lambda f: "createTime" in f and ("desc" in f or "authorMeta" in f), tiktok.read_video
    ),
    Format("Bluesky Tap event", _is_tap_event, bluesky.read_tap_event),
    Format("Apify or twitterapi.io tweet", _is_apify_tweet, apify.read_tweet),
    Format("Twitter v2 tweet", _is_v2_tweet, twitter_v2.read_tweet),
    Format("Twitter v2 page", _is_v2_page, twitter_v2.read_page),
    Format(
        "X GraphQL item", lambda f: _is_object(f, "legacy") and not _has_text(f), twitter_graphql.read_item
    ),
    Format("X GraphQL response", _is_graphql_response, twitter_graphql.read_response),
    Format("Telegram Desktop chat", _textless("messages", "type"), telegram.read_chat),
    Format("Bluesky post view", _textless("record", "uri"), bluesky.read_view),
    Format("Bluesky feed item", lambda f: _is_object(f, "post") and not _has_text(f), bluesky.read_feed_item),
    Format("Gnip activity", _textless("verb"), gnip.read_activity),
    Format("DataSift interaction", _textless("interaction"), datasift.read_interaction),
    Format("snscrape tweet", _textless("renderedContent"), snscrape.read_tweet),
    Format("twscrape tweet", lambda f: "rawContent" in f and _is_object(f, "user"), snscrape.read_tweet),
    Format("Mastodon status", lambda f: "content" in f and _is_object(f, "account"), mastodon.read_status),
    Format("Mastodon account", _textless("acct"), mastodon.read_account),
    Format("Twitter compliance result", _textless("action", "id"), twitter_compliance.read_batch_result),
    Format("Twitter compliance event", _is_compliance_event, twitter_compliance.read_event),
    Format("Twitter archive item", _is_archive_item, twitter_archive.read_item),
    Format("Twitter stream notice", lambda f: len(f) == 1 and f.keys() <= _NOTICES, _read_notice),
    Format("Storyline record", _is_own_record, native.read_other),
    Format("Storyline correction", _is_correction, native.read_correction),
    _OWN_POST,
)


def find_format(fields: Fields) -> Format | None:
    """The first format that matches; None if the object is no platform's and not plainly ours."""
    for candidate in FORMATS:
        if candidate.matches(fields):
            return candidate
    return None


def find_contents(fields: Fields) -> Raw | None:
    """What an envelope such as `{"statuses": […]}` holds."""
    for key in _ENVELOPES:
        if key in fields and bytes(memoryview(fields[key])[:2]).startswith((b"[", b"{", b'"{')):
            return fields[key] if _TEXT_NAMES.isdisjoint(map(plain_name, fields)) else None
    return None


def is_flat(raw: bytes) -> bool:
    """Whether the object is read by the names of its keys, and not as a platform's record."""
    fields = _decode_fields(raw)
    return find_format(fields) in (None, _OWN_POST) and find_contents(fields) is None
