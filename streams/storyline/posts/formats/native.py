"""The schema of Storyline's own JSON, and the encoding of records in it. `native_reader` decodes it."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import astuple

from storyline.posts.formats.corrections import to_own_correction
from storyline.posts.identity import is_row_number, row_number
from storyline.posts.limits import MAX_ITEMS
from storyline.posts.normalise import (
    Count,
    respell_handles,
)
from storyline.posts.platforms import (
    HANDLE_SUFFIXES,
    infer_platform,
    shorten_handle,
)
from storyline.posts.records import (
    AccountDeletion,
    Correction,
    Deletion,
    Follow,
    LocationDeletion,
    Notice,
    Page,
    Post,
    Profile,
    Record,
    Rejection,
    Reread,
)
from storyline.posts.text import split_retweet, unescape
from storyline.posts.times import format_time, time_in_id

OWN_IDS = "own"  # as a platform: the ids are the user's, whatever they look like


class OwnProfile(Struct, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """A profile in Storyline's own JSON."""

    handle: str
    id: str | int | None = None
    name: str | None = None
    description: str | None = None
    location: str | None = None
    verified: bool = False
    seen: str | float | None = None
    attributes: Annotated[dict[str, str | int | float | bool | None], Meta(max_length=MAX_ITEMS)] | None = (
        None
    )


class OwnEngagement(Struct, omit_defaults=True, gc=False):
    """A post's counts of likes, reposts and the like in Storyline's own JSON."""

    likes: Count = None
    reposts: Count = None
    replies: Count = None
    quotes: Count = None
    views: Count = None


class OwnPlace(Struct, omit_defaults=True, gc=False):
    """A post's place in Storyline's own JSON."""

    name: str = ""
    lat: float | None = None
    lon: float | None = None


class OwnPage(Struct, omit_defaults=True, gc=False):
    """A linked page or a post's card in Storyline's own JSON."""

    link: str
    text: str = ""
    names: Annotated[tuple[str, ...], Meta(max_length=MAX_ITEMS)] | None = None
    time: str | float | None = None


class OwnPost(Struct, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """A post in Storyline's own JSON."""

    id: str | int | float | None = None
    time: str | float | None = None
    author: str | int | None = None
    text: str | None = None
    lang: str | None = None
    names: tuple[str, ...] | None = None
    hashtags: tuple[str, ...] | None = None
    mentions: tuple[str, ...] | None = None
    links: tuple[str, ...] | None = None
    lat: float | None = None
    lon: float | None = None
    reply_to: tuple[str, ...] | None = None
    repost: bool | None = None  # None leaves it to an opening `RT @name:`
    reposted_by: str | None = None
    edited: str | float | None = None
    profiles: tuple[OwnProfile, ...] = ()
    place: OwnPlace | str | None = None
    cards: tuple[OwnPage, ...] = ()
    numbered: bool | None = None  # the id only numbers a table's rows
    platform: str | None = None  # None leaves it to the id
    parent_id: str | int | float | None = None
    quoted_id: str | int | float | None = None
    engagement: OwnEngagement | None = None
    repost_id: str | int | float | None = None
    repost_time: str | float | None = None


class OwnRejection(Struct, omit_defaults=True, gc=False):
    """A rejected record in Storyline's own JSON, as a sender passes it on."""

    code: Annotated[str, Meta(pattern=r"^[a-z_]{1,20}$")]
    reason: str
    record: str = ""
    ids: tuple[str, ...] = ()


class OwnRecord(Struct, omit_defaults=True, gc=False):
    """Any record but a post or a correction, such as a deletion or a follow, in Storyline's own JSON."""

    delete: Annotated[str, Meta(pattern=r"\S")] | int | None = None
    author: str | int | None = None
    delete_account: str | int | None = None
    delete_locations: str | int | None = None
    up_to: str | int | None = None
    profile: OwnProfile | None = None
    follower: str | int | None = None
    followed: str | int | None = None
    id: str | int | None = None
    page: OwnPage | None = None
    notice: str | None = None
    rejected: OwnRejection | None = None
    reread: Reread | None = None


encode_json = msgspec.json.Encoder().encode


def encode_record(record: Record) -> bytes:
    """Encodes a record as one line of JSON, which `parse_record` reads back to an equal record."""
    body: Any
    match record:
        case Post():
            body = _from_post(record)
        case Deletion():
            body = OwnRecord(delete=record.id, author=record.author)
        case AccountDeletion():
            body = OwnRecord(delete_account=_mark_as_handle(record.account))
        case LocationDeletion():
            body = OwnRecord(delete_locations=_mark_as_handle(record.account), up_to=str(record.up_to))
        case Profile():
            body = OwnRecord(profile=_from_profile(record))
        case Follow():
            body = OwnRecord(
                follower=_mark_as_handle(record.follower),
                followed=_mark_as_handle(record.followed),
                id=record.id,
            )
        case Page():
            body = OwnRecord(page=_from_page(record))
        case Correction():
            body = to_own_correction(record)
        case Reread():
            body = OwnRecord(reread=record)
        case Notice():
            body = OwnRecord(notice=record.kind)
        case Rejection():
            body = OwnRecord(rejected=OwnRejection(record.code, record.reason, record.record, record.ids))
    return encode_json(body)


def _mark_as_handle(handle: str) -> str:
    return f"@{handle}" if handle.isdigit() else handle


def _from_post(post: Post) -> OwnPost:
    if post.platform in HANDLE_SUFFIXES:
        post = respell_handles(post, shorten_handle, post.platform, post.profiles)
    text, ids = post.text, (post.id or "", post.repost_id or "")
    mistakable = any(time_in_id(post_id) or infer_platform(post_id, None) for post_id in ids)
    return OwnPost(
        id=row_number(post.id) or post.id,
        numbered=True
        if row_number(post.id)
        else False
        if post.platform and any(map(is_row_number, ids))
        else None,
        time=None if post.time_ms is None else format_time(post.time_ms),
        author=post.author,
        text=text if unescape(text) == text else text.replace("&", "&amp;"),
        lang=post.lang,
        names=post.names,
        hashtags=post.hashtags,
        mentions=post.mentions,
        links=post.links,
        lat=post.lat,
        lon=post.lon,
        reply_to=post.reply_to if post.reply_to or text.startswith(("@", "＠")) else None,
        repost=post.repost if post.repost or split_retweet(text)[0] else None,
        reposted_by=post.reposted_by,
        edited=format_time(post.edited_ms) if post.edited_ms else None,
        profiles=tuple(map(_from_profile, post.profiles)),
        place=OwnPlace(post.place.name, post.place.lat, post.place.lon) if post.place else None,
        cards=tuple(map(_from_page, post.cards)),
        platform=post.platform or (OWN_IDS if mistakable else None),
        parent_id=post.parent_id,
        quoted_id=post.quoted_id,
        engagement=OwnEngagement(*astuple(post.engagement)) if post.engagement else None,
        repost_id=post.repost_id,
        repost_time=None if post.repost_ms is None else format_time(post.repost_ms),
    )


def _from_page(page: Page) -> OwnPage:
    return OwnPage(page.link, page.text, page.names, format_time(page.time_ms) if page.time_ms else None)


def _from_profile(profile: Profile) -> OwnProfile:
    return OwnProfile(
        profile.handle,
        profile.id,
        profile.name or None,
        profile.description or None,
        profile.location or None,
        profile.verified,
        format_time(profile.seen_ms) if profile.seen_ms else None,
        dict(profile.attributes) or None,
    )
