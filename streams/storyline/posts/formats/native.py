"""Storyline's own JSON, in both directions."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import astuple, replace

from storyline.posts.identity import is_row_number, row_id, row_number
from storyline.posts.leniency import optional_time
from storyline.posts.limits import MAX_ITEMS, MAX_LINKED_CHARS, InvalidRecord, too_large
from storyline.posts.links import clean_link
from storyline.posts.normalise import (
    Count,
    account_handle,
    as_repost,
    exact_id,
    make_engagement,
    make_place,
    make_post,
    make_profile,
    qualify_accounts,
    resolve_marked_retweet,
    respell_handles,
)
from storyline.posts.platforms import (
    HANDLE_SUFFIXES,
    PLATFORMS,
    TWITTER,
    guess_time,
    infer_platform,
    shorten_handle,
)
from storyline.posts.records import (
    ACTIONS,
    MAX_SENSES,
    AccountDeletion,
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
    Reread,
)
from storyline.posts.text import fold_tag, normalise_text, split_retweet, unescape
from storyline.posts.times import DAY_MS, format_time, parse_time, time_in_id

_OWN_IDS = "own"  # as a platform: the ids are the user's, whatever they look like


class OwnProfile(Struct, omit_defaults=True, forbid_unknown_fields=True, gc=False):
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
    likes: Count = None
    reposts: Count = None
    replies: Count = None
    quotes: Count = None
    views: Count = None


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
    numbered: bool | None = None  # the id only numbers a table's rows
    platform: str | None = None  # None leaves it to the id
    parent_id: str | int | float | None = None
    quoted_id: str | int | float | None = None
    engagement: OwnEngagement | None = None
    repost_id: str | int | float | None = None
    repost_time: str | float | None = None


class _PostWithExtras(OwnPost, forbid_unknown_fields=False, gc=False):
    pass


class _OwnRejection(Struct, omit_defaults=True, gc=False):
    code: Annotated[str, Meta(pattern=r"^[a-z_]{1,20}$")]
    reason: str
    record: str = ""
    ids: tuple[str, ...] = ()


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
    author: str | int | None = None
    delete_account: str | int | None = None
    profile: OwnProfile | None = None
    follower: str | int | None = None
    followed: str | int | None = None
    id: str | int | None = None
    page: _OwnPage | None = None
    notice: str | None = None
    rejected: _OwnRejection | None = None
    reread: Reread | None = None


_decode_post = msgspec.json.Decoder(OwnPost).decode
_decode_post_with_extras = msgspec.json.Decoder(_PostWithExtras).decode
_decode_other = msgspec.json.Decoder(_Other).decode
_decode_correction = msgspec.json.Decoder(_OwnCorrection).decode
encode_json = msgspec.json.Encoder().encode


def read_post(raw: bytes) -> Post:
    """Raises `msgspec.ValidationError` at the first field that isn't ours."""
    return to_post(_decode_post(raw))


def read_post_with_extras(raw: bytes) -> Post:
    return to_post(_decode_post_with_extras(raw))


def to_post(own: OwnPost) -> Post:
    text = unescape(own.text) if own.text else ""
    names = None if own.names is None else _tidy_names(own.names)
    if names is None and own.text is None:
        raise InvalidRecord("empty", 'a post needs "text" or "names"')
    post_id = exact_id(own.id)
    repost_id, repost_ms = None, None
    if own.repost_id is None and own.repost_time is None:
        platform, time_ms = _find_origin(own, post_id, own.time)
    else:
        repost_id = exact_id(own.repost_id)
        platform, repost_ms = _find_origin(own, repost_id or post_id, own.repost_time)
        original_platform, time_ms = _find_origin(own, post_id, own.time)
        platform = platform or original_platform
        repost_ms = repost_ms if repost_id or own.repost_time else None
    counts = own.engagement
    post = make_post(
        text,
        id=row_id(post_id) if own.numbered and post_id else post_id,
        time_ms=time_ms,
        author=own.author if isinstance(own.author, str) else account_handle(None, own.author),
        lang=own.lang,
        names=names,
        hashtags=own.hashtags,
        mentions=own.mentions,
        links=own.links,
        point=(own.lat, own.lon),
        edited_ms=(optional_time(own.edited) or 0) if own.edited else 0,
        profiles=tuple(map(to_profile, own.profiles)) if own.profiles else (),
        place=_to_place(own.place) if own.place else None,
        cards=[_to_page(card, card.link) for card in own.cards] if own.cards else (),
        platform=platform,
        parent_id=None if own.parent_id is None else exact_id(own.parent_id),
        quoted_id=None if own.quoted_id is None else exact_id(own.quoted_id),
        engagement=make_engagement(*astuple(counts)) if counts else None,
    )
    if own.reply_to is not None:
        addressed = set(map(fold_tag, own.reply_to))
        reply_to = [h for h in post.mentions if h in addressed or shorten_handle(h, platform) in addressed]
        post = replace(post, reply_to=tuple(reply_to))
    if own.repost or own.reposted_by:
        post = as_repost(post, account_handle(own.reposted_by, None), id=repost_id, time_ms=repost_ms)
    elif own.repost is None:
        post = resolve_marked_retweet(post)
    return qualify_accounts(post, own.platform) if own.platform in HANDLE_SUFFIXES else post


def _find_origin(
    own: OwnPost, post_id: str | None, time: str | float | None
) -> tuple[str | None, int | None]:
    """The platform that issued the id, and the time: as written, or else from inside a tweet's id."""
    try:
        time_ms = parse_time(time)
    except InvalidRecord:
        # An id settles an unknown zone or month name, if the year shows that it is a tweet's id.
        time_ms = time_in_id(post_id)
        if time_ms is None or format_time(time_ms)[:4] not in str(time):
            raise
    if own.platform in PLATFORMS:  # data sets also name the platform beside ids that only number their posts
        platform = None if own.numbered is not False and is_row_number(post_id or "") else own.platform
    elif own.platform == _OWN_IDS or post_id is None:
        return None, time_ms
    else:
        platform = infer_platform(post_id, time_ms)
    if platform != TWITTER:
        return platform, guess_time(post_id) if time_ms is None and platform is None else time_ms
    day_only = time_ms is not None and time_ms % DAY_MS == 0 and ":" not in str(time)
    if time_ms is None or (day_only and infer_platform(post_id, time_ms)):
        time_ms = time_in_id(post_id) or time_ms
    return platform, time_ms


def _tidy_names(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple([normalise_text(name) for name in names if name.strip()])


def _to_place(own: _OwnPlace | str) -> Place | None:
    if isinstance(own, str):
        return make_place(own)
    return make_place(own.name, () if own.lat is None or own.lon is None else [(own.lon, own.lat)])


def _to_page(own: _OwnPage, link: str) -> Page:
    names = None if own.names is None else _tidy_names(own.names)
    return Page(
        link, normalise_text(normalise_text(own.text)[:MAX_LINKED_CHARS]), names, parse_time(own.time) or 0
    )


def to_profile(own: OwnProfile) -> Profile:
    seen_ms = optional_time(own.seen)
    profile = make_profile(own.handle, own.id, own.name, seen_ms, own.description, own.location, own.verified)
    if not own.attributes:
        return profile
    attributes = {
        normalise_text(name): normalise_text(str(value))
        for name, value in own.attributes.items()
        if value is not None
    }
    return replace(profile, attributes=tuple(sorted(pair for pair in attributes.items() if all(pair))))


def read_other(raw: bytes) -> list[Record]:
    """Any record of ours but a post or a correction."""
    match _decode_other(raw):
        case _Other(delete=str() | int() as post_id, author=author):
            handle = account_handle(author, None) if isinstance(author, str) else account_handle(None, author)
            return [Deletion(str(post_id).strip(), handle)]
        case _Other(delete_account=str() | int() as deleted):
            return [AccountDeletion(_handle_or_id(deleted))]
        case _Other(profile=OwnProfile() as profile):
            return [to_profile(profile)]
        case _Other(follower=str() | int() as follower, followed=str() | int() as followed, id=follow_id):
            return [Follow(_handle_or_id(follower), _handle_or_id(followed), exact_id(follow_id))]
        case _Other(page=_OwnPage() as page):
            if link := clean_link(page.link):
                return [_to_page(page, link)]
            raise InvalidRecord("bad_field", f"{page.link!r} is not a web address")
        case _Other(reread=Reread() as reread):
            return [reread]
        case _Other(notice=str() as kind):
            return [Notice(kind)]
        case _Other(rejected=_OwnRejection() as rejected):
            return [Rejection(rejected.code, rejected.reason, rejected.record, rejected.ids)]
    raise InvalidRecord("empty", "the record's fields are null")


def read_correction(raw: bytes) -> list[Record]:
    own = _decode_correction(raw)
    if isinstance(own.split, _OwnSenses):
        return [
            Correction(
                "split", (normalise_text(own.split.name),), parse_time(own.time) or 0, _examples(own.split)
            )
        ]
    for action in ACTIONS:
        if names := getattr(own, action):
            if action == "merge" and len(names) < 2:
                raise InvalidRecord("bad_field", "a merge needs two names or more")
            return [Correction(action, tuple(map(normalise_text, names)), parse_time(own.time) or 0)]
    raise InvalidRecord("empty", "the record's fields are null")


def _examples(own: _OwnSenses) -> tuple[Example, ...]:
    examples = {
        Example(normalise_text(sense), str(post).strip())
        for sense, ids in own.examples.items()
        for post in ids
    }
    if len(examples) > MAX_ITEMS:
        raise too_large("a list of examples", MAX_ITEMS, "items")
    if len({example.post for example in examples}) < len(examples):
        raise InvalidRecord("bad_field", "a post can be an example of only one sense")
    return tuple(sorted(examples))


def _handle_or_id(value: str | int) -> str:
    """Lists of follows give an account by its handle or by its number."""
    text = str(value).strip()
    if not (handle := fold_tag(f"id:{text}" if text.isdigit() else text)):
        raise InvalidRecord("bad_field", f"{value!r} is not a handle")
    return handle


def encode_record(record: Record) -> bytes:
    """One line of JSON that `parse_record` reads back to an equal record."""
    body: Any
    match record:
        case Post():
            body = _from_post(record)
        case Deletion():
            body = _Other(delete=record.id, author=record.author)
        case AccountDeletion():
            body = _Other(delete_account=_unlike_an_id(record.account))
        case Profile():
            body = _Other(profile=_from_profile(record))
        case Follow():
            body = _Other(
                follower=_unlike_an_id(record.follower), followed=_unlike_an_id(record.followed), id=record.id
            )
        case Page():
            body = _Other(page=_from_page(record))
        case Correction():
            body = {
                record.action: _from_examples(record) if record.examples else record.names,
                "time": format_time(record.time_ms) if record.time_ms else None,
            }
        case Reread():
            body = _Other(reread=record)
        case Notice():
            body = _Other(notice=record.kind)
        case Rejection():
            body = _Other(rejected=_OwnRejection(record.code, record.reason, record.record, record.ids))
    return encode_json(body)


def _from_examples(correction: Correction) -> _OwnSenses:
    examples: dict[str, tuple[str | int, ...]] = {}
    for example in correction.examples:
        examples[example.sense] = (*examples.get(example.sense, ()), example.post)
    return _OwnSenses(correction.names[0], examples)


def _unlike_an_id(handle: str) -> str:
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
        place=_OwnPlace(post.place.name, post.place.lat, post.place.lon) if post.place else None,
        cards=tuple(map(_from_page, post.cards)),
        platform=post.platform or (_OWN_IDS if mistakable else None),
        parent_id=post.parent_id,
        quoted_id=post.quoted_id,
        engagement=OwnEngagement(*astuple(post.engagement)) if post.engagement else None,
        repost_id=post.repost_id,
        repost_time=None if post.repost_ms is None else format_time(post.repost_ms),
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
        dict(profile.attributes) or None,
    )
