"""Storyline's own JSON, in both directions."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from storyline.posts.assemble import account, make_place, make_post, make_profile, resolve_marked_retweet
from storyline.posts.identity import row_id, row_number
from storyline.posts.limits import MAX_ITEMS, MAX_LINKED_CHARS, Refused, too_large
from storyline.posts.links import clean_link
from storyline.posts.records import (
    ACTIONS,
    MAX_SENSES,
    Correction,
    Deletion,
    Example,
    Follow,
    Notice,
    Page,
    Place,
    Post,
    Profile,
    Record,
    Rejection,
)
from storyline.posts.text import fold, split_retweet, tidy, unescape
from storyline.posts.times import format_time, parse_time, time_in_id


class OwnProfile(Struct, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    handle: str
    id: str | int | None = None
    name: str | None = None
    description: str | None = None
    location: str | None = None
    verified: bool = False
    seen: str | float | None = None


class _OwnPlace(Struct, omit_defaults=True, gc=False):
    name: str = ""
    lat: float | None = None
    lon: float | None = None


class _OwnPage(Struct, omit_defaults=True, gc=False):
    link: str
    text: str = ""
    names: Annotated[tuple[str, ...], Meta(max_length=MAX_ITEMS)] | None = None
    time: str | float | None = None


class OwnPost(Struct, omit_defaults=True, forbid_unknown_fields=True, gc=False):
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
    place: _OwnPlace | str | None = None
    cards: tuple[_OwnPage, ...] = ()
    numbered: bool = False  # the id only numbers a table's rows


class _PostWithExtras(OwnPost, forbid_unknown_fields=False, gc=False):
    pass


class _OwnRejection(Struct, gc=False):
    code: Annotated[str, Meta(pattern=r"^[a-z_]{1,20}$")]
    reason: str
    record: str = ""


_Names = Annotated[tuple[Annotated[str, Meta(pattern=r"\S")], ...], Meta(min_length=1)]


_PostIds = Annotated[tuple[Annotated[str, Meta(pattern=r"\S")] | int, ...], Meta(min_length=1)]
_SenseName = Annotated[str, Meta(pattern=r"^([^\W\d_][\w -]{0,39})?\Z")]


class _OwnSenses(Struct, forbid_unknown_fields=True, gc=False):
    name: Annotated[str, Meta(pattern=r"^\s*[^\s@]")]
    examples: Annotated[dict[_SenseName, _PostIds], Meta(min_length=1, max_length=MAX_SENSES)]


class _OwnCorrection(Struct, omit_defaults=True, gc=False):
    merge: _Names | None = None
    split: _Names | _OwnSenses | None = None
    hide: _Names | None = None
    show: _Names | None = None
    time: str | float | None = None


class _Other(Struct, omit_defaults=True, gc=False):
    delete: Annotated[str, Meta(pattern=r"\S")] | int | None = None
    profile: OwnProfile | None = None
    follower: str | int | None = None
    followed: str | int | None = None
    page: _OwnPage | None = None
    notice: str | None = None
    rejected: _OwnRejection | None = None


_decode_post = msgspec.json.Decoder(OwnPost).decode
_decode_post_with_extras = msgspec.json.Decoder(_PostWithExtras).decode
_decode_other = msgspec.json.Decoder(_Other).decode
_decode_correction = msgspec.json.Decoder(_OwnCorrection).decode
encode_json = msgspec.json.Encoder().encode


def exact_id(value: str | int | float | None) -> str | None:
    """The id as text; None if it went through a float, and so may stand for several posts."""
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e15 else None
    return None if value is None else str(value).strip() or None


def read_post(raw: bytes) -> Post:
    """Raises `msgspec.ValidationError` at the first field that isn't ours."""
    return to_post(_decode_post(raw))


def read_post_with_extras(raw: bytes) -> Post:
    return to_post(_decode_post_with_extras(raw))


def to_post(own: OwnPost) -> Post:
    text = unescape(own.text) if own.text else ""
    names = None if own.names is None else _tidy_names(own.names)
    if names is None and own.text is None:
        raise Refused("empty", 'a post needs "text" or "names"')
    post_id = exact_id(own.id)
    try:
        time_ms = parse_time(own.time)
    except Refused:
        # An id settles an unknown zone or month name, if the year shows that it is a tweet's id.
        time_ms = time_in_id(post_id)
        if time_ms is None or format_time(time_ms)[:4] not in str(own.time):
            raise
    post = make_post(
        text,
        id=row_id(post_id) if own.numbered and post_id else post_id,
        time_ms=time_ms,
        author=own.author if isinstance(own.author, str) else account(None, own.author),
        lang=own.lang,
        names=names,
        hashtags=own.hashtags,
        mentions=own.mentions,
        links=own.links,
        point=(own.lat, own.lon),
        edited_ms=parse_time(own.edited) or 0,
        profiles=tuple(map(to_profile, own.profiles)) if own.profiles else (),
        place=_to_place(own.place) if own.place else None,
        cards=[_to_page(card, card.link) for card in own.cards] if own.cards else (),
    )
    if own.reply_to is not None:
        addressed = set(map(fold, own.reply_to))
        post = replace(post, reply_to=tuple([handle for handle in post.mentions if handle in addressed]))
    if own.repost or own.reposted_by:
        return replace(post, repost=True, reposted_by=account(own.reposted_by, None))
    return resolve_marked_retweet(post) if own.repost is None else post


def _tidy_names(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple([tidy(name) for name in names if name.strip()])


def _to_place(own: _OwnPlace | str) -> Place | None:
    if isinstance(own, str):
        return make_place(own)
    return make_place(own.name, () if own.lat is None or own.lon is None else [(own.lon, own.lat)])


def _to_page(own: _OwnPage, link: str) -> Page:
    names = None if own.names is None else _tidy_names(own.names)
    return Page(link, tidy(tidy(own.text)[:MAX_LINKED_CHARS]), names, parse_time(own.time) or 0)


def to_profile(own: OwnProfile) -> Profile:
    seen_ms = parse_time(own.seen)
    return make_profile(own.handle, own.id, own.name, seen_ms, own.description, own.location, own.verified)


def read_other(raw: bytes) -> list[Record]:
    """Any record of ours but a post or a correction."""
    match _decode_other(raw):
        case _Other(delete=str() | int() as post_id):
            return [Deletion(str(post_id).strip())]
        case _Other(profile=OwnProfile() as profile):
            return [to_profile(profile)]
        case _Other(follower=str() | int() as follower, followed=str() | int() as followed):
            return [Follow(_handle_or_id(follower), _handle_or_id(followed))]
        case _Other(page=_OwnPage() as page):
            if link := clean_link(page.link):
                return [_to_page(page, link)]
            raise Refused("bad_field", f"{page.link!r} is not a web address")
        case _Other(notice=str() as kind):
            return [Notice(kind)]
        case _Other(rejected=_OwnRejection() as rejected):
            return [Rejection(rejected.code, rejected.reason, rejected.record)]
    raise Refused("empty", "the record's fields are null")


def read_correction(raw: bytes) -> list[Record]:
    own = _decode_correction(raw)
    if isinstance(own.split, _OwnSenses):
        return [Correction("split", (tidy(own.split.name),), parse_time(own.time) or 0, _examples(own.split))]
    for action in ACTIONS:
        if names := getattr(own, action):
            if action == "merge" and len(names) < 2:
                raise Refused("bad_field", "a merge needs two names or more")
            return [Correction(action, tuple(map(tidy, names)), parse_time(own.time) or 0)]
    raise Refused("empty", "the record's fields are null")


def _examples(own: _OwnSenses) -> tuple[Example, ...]:
    examples = {
        Example(tidy(sense), str(post).strip()) for sense, ids in own.examples.items() for post in ids
    }
    if len(examples) > MAX_ITEMS:
        raise too_large("a list of examples", MAX_ITEMS, "items")
    if len({example.post for example in examples}) < len(examples):
        raise Refused("bad_field", "a post can be an example of only one sense")
    return tuple(sorted(examples))


def _handle_or_id(value: str | int) -> str:
    """Lists of follows give an account by its handle or by its number."""
    text = str(value).strip()
    if not (handle := fold(f"id:{text}" if text.isdigit() else text)):
        raise Refused("bad_field", f"{value!r} is not a handle")
    return handle


def encode_record(record: Record) -> bytes:
    """One line of JSON that `parse_record` reads back to an equal record."""
    body: Any
    match record:
        case Post():
            body = _from_post(record)
        case Deletion():
            body = _Other(delete=record.id)
        case Profile():
            body = _Other(profile=_from_profile(record))
        case Follow():
            body = _Other(follower=_unlike_an_id(record.follower), followed=_unlike_an_id(record.followed))
        case Page():
            body = _Other(page=_from_page(record))
        case Correction():
            body = {
                record.action: _from_examples(record) if record.examples else record.names,
                "time": format_time(record.time_ms) if record.time_ms else None,
            }
        case Notice():
            body = _Other(notice=record.kind)
        case Rejection():
            body = _Other(rejected=_OwnRejection(record.code, record.reason, record.record))
    return encode_json(body)


def _from_examples(correction: Correction) -> _OwnSenses:
    examples: dict[str, tuple[str | int, ...]] = {}
    for example in correction.examples:
        examples[example.sense] = (*examples.get(example.sense, ()), example.post)
    return _OwnSenses(correction.names[0], examples)


def _unlike_an_id(handle: str) -> str:
    return f"@{handle}" if handle.isdigit() else handle


def _from_post(post: Post) -> OwnPost:
    text = post.text
    return OwnPost(
        id=row_number(post.id) or post.id,
        numbered=row_number(post.id) is not None,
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
        reply_to=post.reply_to if post.reply_to or text.startswith("@") else None,
        repost=post.repost if post.repost or split_retweet(text)[0] else None,
        reposted_by=post.reposted_by,
        edited=format_time(post.edited_ms) if post.edited_ms else None,
        profiles=tuple(map(_from_profile, post.profiles)),
        place=_OwnPlace(post.place.name, post.place.lat, post.place.lon) if post.place else None,
        cards=tuple(map(_from_page, post.cards)),
    )


def _from_page(page: Page) -> _OwnPage:
    return _OwnPage(page.link, page.text, page.names, format_time(page.time_ms) if page.time_ms else None)


def _from_profile(profile: Profile) -> OwnProfile:
    return OwnProfile(
        profile.handle,
        profile.id,
        profile.name or None,
        profile.description or None,
        profile.location or None,
        profile.verified,
        format_time(profile.seen_ms) if profile.seen_ms else None,
    )
