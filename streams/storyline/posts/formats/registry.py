"""The JSON formats, in the order in which an object's keys are tried against them."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import msgspec
from msgspec import Raw

from storyline.posts.formats import (
    apify,
    bluesky,
    corrections,
    datasift,
    gnip,
    mastodon,
    native,
    native_reader,
    reddit,
    snscrape,
    telegram,
    telethon,
    tiktok,
    twitter_archive,
)
from storyline.posts.formats import twitter_compliance as compliance
from storyline.posts.formats import twitter_graphql as graphql
from storyline.posts.formats import twitter_v1 as v1
from storyline.posts.formats import twitter_v2 as v2
from storyline.posts.formats.tabular import flat
from storyline.posts.formats.tabular.columns import FIELDS, plain_name
from storyline.posts.limits import MAX_ITEMS
from storyline.posts.records import ACTIONS, Notice, Record

Fields = Mapping[str, Raw]  # an object's top level, with its values unparsed


class Format(NamedTuple):
    """A JSON format: its name, how to recognise it, and its reader.

    `keys` are those that an object must have: `a b|c -d` asks for a, for b or c, and for no d.

    If they can't settle it, `matches` looks at the values too.
    """

    name: str
    keys: str
    read: Callable[[bytes], list[Record]]
    matches: Callable[[Fields], bool] | None = None


_ENVELOPES = (
    *("statuses", "tweets", "posts", "feed", "results", "data", "items", "records"),
    *("payload", "_source", "source", "videos", "itemList", "messages", "thread"),
)
_ACCOUNT_LISTS = ("users", "accounts", "chats")  # which an envelope may hold beside its posts
_CONTENT_KEYS = (*_ENVELOPES, *_ACCOUNT_LISTS)
_NO_TEXT = (
    "-text -full_text"  # an object with a text, and keys that happen to be a format's, is the user's own
)
_V2_KEYS = (
    *("referenced_tweets", "edit_history_tweet_ids", "note_tweet", "public_metrics", "__twarc"),
    *("referenced_posts", "edit_history_post_ids", "note_post"),
)
_GRAPHQL_WRAPPERS = ("data", "result", "tweet", "tweet_results", "content", "itemContent")
_GRAPHQL_MARK = re.compile(rb'"(instructions|user_results|userName)"|\A\{\s*"(user)":\s*\{\s*"result"')
_REDDIT_KINDS = (b'"Listing"', b'"t1"', b'"t3"', b'"t4"', b'"more"')
_ARCHIVE_KEYS = frozenset(("account", "tweet", "follower", "following"))
_OWN_POST_KEYS = frozenset(native.OwnPost.__struct_fields__)
_OWN_RECORD_KEYS = (
    *({"profile"}, {"page"}, {"notice"}, {"rejected"}, {"reread"}),
    *({"follower", "followed"}, {"follower", "followed", "id"}),
)
_COLUMN_NAMES = frozenset(name for names in FIELDS["post"].values() for name in names)
_TEXT_NAMES = frozenset([*FIELDS["post"]["text"], "names"])
_FLAT_AUTHOR_KEYS = frozenset(
    ("author", "user", "username", "userName", "screen_name", "user_screen_name", "handle")
)
_TWEET_KEYS = frozenset(("created_at", "id_str", *_V2_KEYS))  # with any of these, a tweet has a time
_TIME_NAMES = frozenset(FIELDS["post"]["time"])
_decode_fields = msgspec.json.Decoder(dict[str, Raw]).decode


def _is_object(fields: Fields, key: str) -> bool:
    return key in fields and memoryview(fields[key])[0] == ord("{")


def _has_object(key: str, holding: bytes = b"") -> Callable[[Fields], bool]:
    return lambda fields: _is_object(fields, key) and (not holding or holding in bytes(fields[key]))


def _has_other_time(fields: Fields) -> bool:
    """Whether the object keeps its time under a key that Twitter's formats lack, and may be no tweet."""
    return _TWEET_KEYS.isdisjoint(fields) and not _TIME_NAMES.isdisjoint(map(plain_name, fields))


def _has_flat_author(fields: Fields) -> bool:
    """Whether a top-level key, such as `screen_name`, gives the author as text."""
    return any(memoryview(fields[key])[0] == ord('"') for key in _FLAT_AUTHOR_KEYS.intersection(fields))


def _has_v2_author(fields: Fields) -> bool:
    return _is_object(fields, "author") or (
        "author" not in fields and ("author_id" in fields or "username" in fields)
    )


def _is_v1_tweet(fields: Fields) -> bool:
    if _is_object(fields, "user"):
        if "id_str" in fields:
            return True
        # Other tools nest a `user` too, and keep the time or the handle under keys that v1.1 lacks.
        user = _decode_fields(fields["user"]).keys()
        has_other_handle = not user.isdisjoint(("username", "userName", "handle", "uniqueId", "unique_id"))
        is_only_named = "name" in user and user.isdisjoint(("id", "id_str", "screen_name"))
        return not (has_other_handle or is_only_named or _has_other_time(fields))
    if _has_other_time(fields) or _has_flat_author(fields):
        return False
    if _is_object(fields, "retweeted_status") or _is_object(fields, "extended_tweet"):
        return True
    return _is_object(fields, "entities") and ("id_str" in fields or "full_text" in fields)


def _is_v2_tweet(fields: Fields) -> bool:
    if _is_object(fields, "user"):
        return False
    if _has_other_time(fields) or (_has_flat_author(fields) and not _has_v2_author(fields)):
        return False
    flattened = "author_id" in fields and _is_object(fields, "author")
    return flattened or _is_object(fields, "entities") or not fields.keys().isdisjoint(_V2_KEYS)


def _is_v2_page(fields: Fields) -> bool:
    if "includes" in fields or ("__twarc" in fields and "data" in fields):
        return True
    if _is_object(fields, "meta") and b'"result_count"' in bytes(fields["meta"]):
        return True
    return fields.keys() <= {"meta", "errors", "__twarc"}


def _is_graphql_response(fields: Fields) -> bool:
    for key in _GRAPHQL_WRAPPERS:
        if _is_object(fields, key):  # twitterapi.io's pages, with `userName`, have GraphQL in their cards
            mark = _GRAPHQL_MARK.search(fields[key])
            return mark is not None and mark[1] != b"userName"
    return False


def _is_tap_event(fields: Fields) -> bool:
    kind = bytes(fields["type"]).strip(b'"').decode()
    return len(fields) <= 3 and _is_object(fields, kind) and b'"did"' in bytes(fields[kind])


def _is_compliance_event(fields: Fields) -> bool:
    return len(fields) <= 2 and any(_is_object(fields, key) for key in fields.keys() & compliance.EVENTS)


def _is_archive_item(fields: Fields) -> bool:
    return fields.keys() <= _ARCHIVE_KEYS and all(_is_object(fields, key) for key in fields)


def _is_own_record(fields: Fields) -> bool:
    deletes = "delete" in fields or "delete_account" in fields or "delete_locations" in fields
    return deletes or fields.keys() in _OWN_RECORD_KEYS


def _is_own_post(fields: Fields) -> bool:
    """Whether the object has no key, other than our own, that a table's reader would use."""
    return _COLUMN_NAMES.isdisjoint(map(plain_name, fields.keys() - _OWN_POST_KEYS))


def _read_own_post(raw: bytes) -> list[Record]:
    try:
        return [native_reader.read_post_with_extras(raw)]
    except msgspec.ValidationError:  # such as a number or a list written as text
        return flat.read_object(raw)


def _read_notice(raw: bytes) -> list[Record]:
    return [Notice(kind) for kind in _decode_fields(raw)]


_OWN_POST = Format("Storyline post", "text|names", _read_own_post, _is_own_post)

FORMATS = (
    Format("TikTok comment", "create_time aweme_id cid", tiktok.read_item),
    Format("TikTok Research API video", "create_time video_description", tiktok.read_item),
    Format("TikTok video", "createTime desc|authorMeta", tiktok.read_video),
    Format(
        "Twitter v1.1 tweet",
        "text|full_text user|retweeted_status|extended_tweet|entities",
        v1.read_tweet,
        _is_v1_tweet,
    ),
    Format(
        "Apify or twitterapi.io tweet",
        "createdAt author",
        apify.read_tweet,
        _has_object("author", b'"userName"'),
    ),
    Format("Twitter v2 tweet", "text author_id|entities|" + "|".join(_V2_KEYS), v2.read_tweet, _is_v2_tweet),
    Format("Twitter v2 page", f"includes|meta|errors|__twarc {_NO_TEXT}", v2.read_page, _is_v2_page),
    Format("Twitter v2 user", f"username id public_metrics {_NO_TEXT}", v2.read_user),
    Format("X GraphQL item", f"legacy {_NO_TEXT}", graphql.read_item, _has_object("legacy")),
    # Zeeschuimer's `source_platform` marks an envelope around one item.
    Format(
        "X GraphQL response",
        "|".join(_GRAPHQL_WRAPPERS) + " -source_platform",
        graphql.read_response,
        _is_graphql_response,
    ),
    Format(
        "Reddit comment or submission",
        "created_utc body|selftext|title subreddit|permalink|link_id",
        reddit.read_thing,
    ),
    Format("Reddit listing", "kind data", reddit.read_thing, lambda f: bytes(f["kind"]) in _REDDIT_KINDS),
    Format("Telegram Desktop chat", f"messages type id {_NO_TEXT}", telegram.read_chat),
    Format("Telegram Desktop message", "date_unixtime id text", telegram.read_message),
    Format("Telethon object", f"_ id {_NO_TEXT}", telethon.read_object),
    Format("Bluesky Jetstream event", f"time_us did {_NO_TEXT}", bluesky.read_event),
    Format("Bluesky Tap event", "type record|identity|user", bluesky.read_tap_event, _is_tap_event),
    Format("Bluesky post view", f"record uri {_NO_TEXT}", bluesky.read_view),
    Format("Bluesky repository record", f"uri cid value {_NO_TEXT}", bluesky.read_record),
    Format("Bluesky feed item", f"post {_NO_TEXT}", bluesky.read_feed_item, _has_object("post")),
    Format("Gnip activity", f"verb {_NO_TEXT}", gnip.read_activity),
    Format("DataSift interaction", f"interaction {_NO_TEXT}", datasift.read_interaction),
    Format("snscrape tweet", f"renderedContent {_NO_TEXT}", snscrape.read_tweet),
    Format("twscrape tweet", "rawContent user", snscrape.read_tweet, _has_object("user")),
    Format("Mastodon status", "content account", mastodon.read_status, _has_object("account")),
    Format("Mastodon account", f"acct {_NO_TEXT}", mastodon.read_account),
    Format("Twitter compliance result", f"action id {_NO_TEXT}", compliance.read_batch_result),
    Format(
        "Twitter compliance event",
        f"{'|'.join(compliance.EVENTS)} {_NO_TEXT}",
        compliance.read_event,
        _is_compliance_event,
    ),
    Format("Twitter archive item", "|".join(_ARCHIVE_KEYS), twitter_archive.read_item, _is_archive_item),
    Format("Twitter stream notice", "limit|warning|disconnect|friends", _read_notice, lambda f: len(f) == 1),
    Format("Storyline record", _NO_TEXT, native_reader.read_other, _is_own_record),
    Format(
        "Storyline correction",
        "|".join(ACTIONS),
        corrections.read_correction,
        lambda f: len(f.keys() - {"time", "id"}) == 1,
    ),
    _OWN_POST,
)
_FORMAT_KEYS = frozenset(re.findall(r"\w+", " ".join(each.keys for each in FORMATS)))


def find_format(fields: Fields) -> Format | None:
    """Returns the first format that matches, or None if the object is no platform's and not ours."""
    for candidate in _formats_with(_FORMAT_KEYS.intersection(fields)):
        if candidate.matches is None or candidate.matches(fields):
            return candidate
    return None


@lru_cache(maxsize=256)
def _formats_with(keys: frozenset[str]) -> list[Format]:
    """Returns the formats whose required keys these are. Cached, so that more formats cost no time."""

    def fits(term: str) -> bool:
        return term[1:] not in keys if term.startswith("-") else not keys.isdisjoint(term.split("|"))

    return [each for each in FORMATS if all(map(fits, each.keys.split()))]


def find_contents(fields: Fields) -> bytes | None:
    """Returns what an envelope such as `{"statuses": […]}` holds, with any list of accounts beside it."""
    if fields.keys().isdisjoint(_CONTENT_KEYS):
        return None
    keys = _content_keys(tuple([key[:100] for key in islice(fields, MAX_ITEMS)]))
    parts = {key: part for key in keys if (part := bytes(fields[key])).startswith((b"[", b"{", b'"{'))}
    if len(parts) < 2:
        return next(iter(parts.values()), None)
    first, *_ = parts.values()
    lists = [first, *(parts[key] for key in _ACCOUNT_LISTS if parts.get(key, first) is not first)]
    if not all(each.startswith(b"[") for each in lists):
        return first
    return b"[%b]" % b",".join(filter(None, (each[1:-1].strip() for each in lists)))


@lru_cache(maxsize=64)
def _content_keys(keys: tuple[str, ...]) -> list[str]:
    """Returns the keys that may hold an envelope's contents, best first; none if the object has a text."""
    is_envelope = _TEXT_NAMES.isdisjoint(map(plain_name, keys))
    return [key for key in _CONTENT_KEYS if key in keys] if is_envelope else []


def find_platform_format(raw: bytes) -> Format | None:
    """Returns the format of a JSON object, unless that is our own or none."""
    found = find_format(_decode_fields(raw))
    return None if found is _OWN_POST else found


def is_flat(raw: bytes) -> bool:
    """Whether the object is read by the names of its keys, and not as a platform's record."""
    fields = _decode_fields(raw)
    return find_format(fields) in (None, _OWN_POST) and find_contents(fields) is None
