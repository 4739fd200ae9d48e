"""Bluesky: the events of Jetstream and Tap, and the API's post views.

A post's id is its `at://` address. Handles hold a dot, so they can't collide with Twitter's.
"""

from __future__ import annotations

import re

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from storyline.posts.leniency import lenient_decoder, optional_time
from storyline.posts.limits import MAX_ITEMS, InvalidRecord, too_large
from storyline.posts.normalise import (
    Count,
    account_handle,
    as_repost,
    make_card,
    make_engagement,
    make_post,
    make_profile,
)
from storyline.posts.platforms import BLUESKY
from storyline.posts.records import AccountDeletion, Deletion, Follow, Notice, Post, Profile, Record
from storyline.posts.times import parse_time

POST, REPOST, FOLLOW = "app.bsky.feed.post", "app.bsky.feed.repost", "app.bsky.graph.follow"


class _Feature(Struct, gc=False):
    did: str | None = None
    tag: str | None = None
    uri: str | None = None


class _Span(Struct, rename="camel", gc=False):
    byte_start: int = 0
    byte_end: int = 0


class _Facet(Struct, gc=False):
    features: tuple[_Feature, ...] = ()
    index: _Span = field(default_factory=_Span)


class _External(Struct, gc=False):
    uri: str | None = None
    title: str | None = None
    description: str | None = None


class _Reference(Struct, gc=False):
    """A reference to a post, directly or one level down."""

    uri: str | None = None
    record: _Reference | None = None
    parent: _Reference | None = None


class _Embed(Struct, gc=False):
    record: _Reference | None = None
    external: _External | None = None
    media: _Embed | list[object] | None = None


class _Content(Struct, rename="camel", gc=False):
    text: str = ""
    created_at: str | None = None
    langs: list[str] | None = None
    facets: list[_Facet] | None = None
    tags: list[str] | None = None
    embed: _Embed | None = None
    reply: _Reference | None = None
    subject: _Feature | str | None = None


class _Commit(Struct, gc=False):
    collection: str
    rkey: str
    operation: str = ""
    action: str = ""  # Tap's word for the operation
    did: str = ""
    rev: str = ""
    record: msgspec.Raw = msgspec.Raw(b"{}")


class _Actor(Struct, rename="camel", gc=False):
    did: str = ""
    status: object = None  # of its hosting, in events
    handle: str | None = None
    display_name: str | None = None
    description: str | None = None


class _Event(Struct, gc=False):
    did: str
    time_us: int
    commit: _Commit | None = None
    identity: _Actor | None = None
    account: _Actor | None = None


class _TapEvent(Struct, gc=False):
    record: _Commit | None = None
    identity: _Actor | None = None
    user: _Actor | None = None  # the earlier name of `identity`


class _Counted(Struct, rename="camel", kw_only=True, gc=False):
    like_count: Count = None
    repost_count: Count = None
    reply_count: Count = None
    quote_count: Count = None


class _Quoted(_Counted, gc=False):
    """An embed's view, which holds the quoted post one or two `record`s down."""

    record: _Quoted | None = None
    uri: str = ""
    author: _Actor | None = None
    value: _Content | None = None


class _View(_Counted, gc=False):
    uri: str
    author: _Actor
    record: _Content
    embed: _Quoted | None = None
    indexed_at: str | None = None


class _Reason(Struct, rename="camel", gc=False):
    uri: str | None = None
    indexed_at: str | None = None
    by: _Actor | None = None


class _FeedItem(Struct, gc=False):
    """An item of a feed, or of a thread, where a blocked or deleted one has no `post`."""

    post: _View | None = None
    reason: _Reason | None = None
    parent: _FeedItem | None = None
    replies: list[_FeedItem] | None = None


class _StoredRecord(Struct, gc=False):
    uri: str
    value: msgspec.Raw


_decode_event = lenient_decoder(_Event)
_decode_content = lenient_decoder(_Content)
_decode_view = lenient_decoder(_View)
_decode_feed_item = lenient_decoder(_FeedItem)
_decode_tap_event = lenient_decoder(_TapEvent)
_decode_stored = lenient_decoder(_StoredRecord)
_SDK_KEYS = [
    (b'_%b":' % word, b'%b":' % word.title()) for word in (b"at", b"name", b"start", b"end", b"count")
]
_REVISION = re.compile(r"[2-7a-j][2-7a-z]{12}")
_BASE_32 = str.maketrans("234567abcdefghijklmnopqrstuvwxyz", "0123456789abcdefghijklmnopqrstuv")
_HANDLE = re.compile(rb"@?([a-zA-Z0-9-]+(?:\.[a-zA-Z0-9-]+)+)")
_ADDRESS = re.compile(r"at://([^/\s]+)/\S+")


def read_event(raw: bytes) -> list[Record]:
    """Parses a Jetstream event into posts, deletions, follows or profiles."""
    event = _decode_event(raw)
    seen_ms = parse_time(event.time_us // 1000)
    if event.commit is None:
        actor = event.account or event.identity or _Actor()
        return _account_records(replace(actor, did=event.did), seen_ms)
    return _commit_records(event.did, event.commit, seen_ms)


def read_tap_event(raw: bytes) -> list[Record]:
    """Parses an event of Bluesky's Tap into posts, deletions, follows or profiles."""
    event = _decode_tap_event(raw)
    if commit := event.record:
        return _commit_records(commit.did, commit, _revision_time(commit.rev))
    return _account_records(event.identity or event.user or _Actor(), None)


def _revision_time(revision: str) -> int | None:
    """Returns the time inside a repository's revision: microseconds and ten more bits, in base 32."""
    return (int(revision.translate(_BASE_32), 32) >> 10) // 1000 if _REVISION.fullmatch(revision) else None


def _account_records(actor: _Actor, seen_ms: int | None) -> list[Record]:
    if actor.status == "deleted" and (deleted := account_handle(None, actor.did)):
        return [AccountDeletion(deleted)]
    return [*_profiles(actor, seen_ms)] or [Notice("account")]


def _commit_records(did: str, commit: _Commit, seen_ms: int | None) -> list[Record]:
    if commit.collection not in (POST, REPOST, FOLLOW):
        return [Notice("activity")]
    uri, operation = (
        f"at://{did}/{commit.collection}/{commit.rkey}".strip(),
        commit.operation or commit.action,
    )
    if operation == "delete":
        return [Deletion(uri)]
    content, actor = _decode_content(commit.record), account_handle(None, did)
    if commit.collection == POST:
        return [_to_post(uri, _Actor(did), content, seen_ms, (seen_ms or 0) if operation == "update" else 0)]
    match content.subject:
        case str(subject) if actor and (followed := account_handle(None, subject)):
            return [Follow(actor, followed, uri)]
        case _Feature(uri=str(original)) if address := _ADDRESS.fullmatch(original):
            # The event has no text. If the original comes too, it is the longer copy and is kept.
            post = make_post(
                "", id=original, time_ms=None, author=account_handle(None, address[1]), platform=BLUESKY
            )
            return [as_repost(post, actor, id=uri, time_ms=optional_time(content.created_at) or seen_ms)]
    raise InvalidRecord("bad_field", 'the repost or follow has no "subject"')


def read_view(raw: bytes) -> list[Record]:
    """Parses a post view of Bluesky's API into posts."""
    return [*_view_posts(_decode_view(_in_camel_case(raw)))]


def read_feed_item(raw: bytes) -> list[Record]:
    """Parses an item of a Bluesky feed into its post or repost."""
    return _item_posts(_decode_feed_item(_in_camel_case(raw))) or [Notice("empty_page")]


def read_record(raw: bytes) -> list[Record]:
    """Reads one item of `listRecords`, or the answer of `getRecord`."""
    stored = _decode_stored(_in_camel_case(raw))
    if len(parts := stored.uri.split("/")) != 5:
        raise InvalidRecord("bad_field", f"{stored.uri!r} is not the at:// address of a record")
    return _commit_records(parts[2], _Commit(parts[3], parts[4], record=stored.value), None)


def _item_posts(item: _FeedItem) -> list[Record]:
    related = [post for other in (item.parent, *(item.replies or ())) if other for post in _item_posts(other)]
    if item.post is None:
        return related
    post, *quoted = _view_posts(item.post)
    if item.reason and (reposter := item.reason.by):
        time_ms = optional_time(item.reason.indexed_at)
        profiles = _profiles(reposter, time_ms or post.time_ms)
        post = as_repost(post, _account(reposter), profiles, id=item.reason.uri, time_ms=time_ms)
    return [post, *quoted, *related]


def _in_camel_case(raw: bytes) -> bytes:
    """Rewrites the Python SDK's keys to the API's. Text can't match, as its quotes are escaped."""
    if b'"created_at"' in raw:
        for snake, camel in _SDK_KEYS:
            raw = raw.replace(snake, camel)
    return raw


def _view_posts(view: _View) -> list[Post]:
    seen_ms = optional_time(view.indexed_at)
    posts = [_to_post(view.uri, view.author, view.record, seen_ms, counts=view)]
    quoted = view.embed
    while quoted is not None:
        if quoted.author and quoted.value:
            posts.append(_to_post(quoted.uri, quoted.author, quoted.value, seen_ms, counts=quoted))
        quoted = quoted.record
    return posts


def _to_post(
    uri: str,
    author: _Actor,
    content: _Content,
    seen_ms: int | None,
    edited_ms: int = 0,
    counts: _Counted | None = None,
) -> Post:
    features = [(feature, facet.index) for facet in content.facets or () for feature in facet.features]
    if len(features) > 3 * MAX_ITEMS:
        raise too_large("the list of facets", 3 * MAX_ITEMS, "items")
    encoded = content.text.encode()  # facets count bytes of UTF-8
    mentioned = [
        _Actor(feature.did, handle=_handle(encoded, span)) for feature, span in features if feature.did
    ]
    links = [feature.uri for feature, _ in features if feature.uri]
    embed = content.embed
    quoted = embed and embed.record and (embed.record.record or embed.record).uri
    if embed and isinstance(embed.media, _Embed):
        embed = embed.media
    card = embed.external if embed else None
    if card and card.uri:
        links.append(card.uri)
    return make_post(
        content.text,
        id=uri,
        time_ms=optional_time(content.created_at) or seen_ms,
        author=_account(author),
        lang=content.langs[0] if content.langs else None,
        hashtags=[feature.tag for feature, _ in features if feature.tag] + (content.tags or []) or None,
        mentions=[_account(actor) or "" for actor in mentioned],
        links=links or None,
        edited_ms=edited_ms,
        profiles=_profiles(author, seen_ms),  # not of those mentioned: a facet may pair any text with any DID
        cards=[make_card(card.uri, card.title, card.description)] if card else (),
        platform=BLUESKY,
        parent_id=content.reply.parent.uri if content.reply and content.reply.parent else None,
        quoted_id=quoted if quoted and f"/{POST}/" in quoted else None,  # feeds and lists are embedded alike
        engagement=make_engagement(
            counts.like_count, counts.repost_count, counts.reply_count, counts.quote_count
        )
        if counts
        else None,
    )


def _handle(text: bytes, span: _Span) -> str | None:
    match = _HANDLE.fullmatch(text[span.byte_start : span.byte_end].strip())
    return match[1].decode() if match else None


def _account(actor: _Actor) -> str | None:
    return account_handle(None if actor.handle == "handle.invalid" else actor.handle, actor.did)


def _profiles(actor: _Actor, seen_ms: int | None) -> tuple[Profile, ...]:
    if not actor.handle or actor.handle == "handle.invalid":
        return ()
    return (make_profile(actor.handle, actor.did, actor.display_name, seen_ms, actor.description),)
