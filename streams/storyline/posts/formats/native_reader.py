"""Decodes Storyline's own JSON into posts and other records."""

import msgspec
from msgspec.structs import astuple, replace

from storyline.posts.formats.native import (
    OWN_IDS,
    OwnPage,
    OwnPlace,
    OwnPost,
    OwnProfile,
    OwnRecord,
    OwnRejection,
)
from storyline.posts.identity import is_row_number, row_id
from storyline.posts.leniency import optional_time
from storyline.posts.limits import MAX_LINKED_CHARS, InvalidRecord
from storyline.posts.links import clean_link
from storyline.posts.normalise import (
    account_handle,
    as_repost,
    exact_id,
    make_engagement,
    make_location_deletion,
    make_place,
    make_post,
    make_profile,
    qualify_accounts,
    resolve_marked_retweet,
)
from storyline.posts.platforms import (
    HANDLE_SUFFIXES,
    PLATFORMS,
    TWITTER,
    dates_agree,
    guess_time,
    infer_platform,
    parse_platform,
    shorten_handle,
)
from storyline.posts.records import (
    AccountDeletion,
    Deletion,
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
from storyline.posts.text import fold_tag, normalise_text, unescape
from storyline.posts.times import DAY_MS, format_time, parse_time, remove_zone_offset, time_in_id


class _PostWithExtras(OwnPost, forbid_unknown_fields=False, gc=False):
    pass


decode_post = msgspec.json.Decoder(OwnPost).decode  # raises at the first field that isn't ours
_decode_post_with_extras = msgspec.json.Decoder(_PostWithExtras).decode
_decode_other = msgspec.json.Decoder(OwnRecord).decode


def read_post_with_extras(raw: bytes) -> Post:
    """Parses a post in Storyline's own JSON, ignoring unknown keys."""
    return to_post(_decode_post_with_extras(raw))


def to_post(own: OwnPost) -> Post:
    """Validates and normalises a post in Storyline's own JSON as a `Post`."""
    text = unescape(own.text) if own.text else ""
    names = None if own.names is None else _tidy_names(own.names)
    if names is None and own.text is None:
        raise InvalidRecord("empty", 'a post needs "text" or "names"')
    post_id = None if own.id is None else exact_id(own.id)
    named = (
        own.platform if own.platform is None or own.platform in PLATFORMS else parse_platform(own.platform)
    )
    repost_id, repost_ms = None, None
    if own.repost_id is None and own.repost_time is None:
        platform, time_ms = _find_origin(own, named, post_id, own.time)
    else:
        repost_id = None if own.repost_id is None else exact_id(own.repost_id)
        platform, repost_ms = _find_origin(own, named, repost_id or post_id, own.repost_time)
        time_ms = None
        if post_id or own.time:
            original_platform, time_ms = _find_origin(own, named, post_id, own.time)
            platform = platform or original_platform
        repost_ms = repost_ms if repost_id or own.repost_time else None
    counts = own.engagement
    post = make_post(
        text,
        id=row_id(post_id) if own.numbered and post_id else post_id,
        time_ms=time_ms,
        author=account_handle(None, own.author) if isinstance(own.author, int) else own.author,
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
    elif own.repost is None and post.text.startswith("RT "):
        post = resolve_marked_retweet(post)
    return qualify_accounts(post, named) if named != platform and named in HANDLE_SUFFIXES else post


def _find_origin(
    own: OwnPost, named: str | None, post_id: str | None, time: str | float | None
) -> tuple[str | None, int | None]:
    """Returns the platform that issued the id, and the time as written or from inside a tweet's id."""
    try:
        time_ms = parse_time(time)
    except InvalidRecord:
        # An id settles an unknown zone or month name, if the year shows that it is a tweet's id.
        time_ms = time_in_id(post_id)
        if time_ms is None or format_time(time_ms)[:4] not in str(time):
            raise
    id_ms = time_in_id(post_id) if post_id else None
    if named in PLATFORMS:  # data sets also name the platform beside ids that only number their posts
        platform = None if own.numbered is not False and is_row_number(post_id or "") else named
    elif named == OWN_IDS or post_id is None:
        return None, time_ms
    elif id_ms is not None and time_ms is not None:
        platform = TWITTER if dates_agree(id_ms, time_ms) else None
    else:
        platform = infer_platform(post_id, time_ms)
    if platform != TWITTER:
        return platform, guess_time(post_id) if time_ms is None and platform is None else time_ms
    if time_ms is None or id_ms is None:
        return platform, id_ms or time_ms
    if time_ms % DAY_MS == 0 and ":" not in str(time):  # a date without a time of day
        return platform, id_ms if dates_agree(id_ms, time_ms) else time_ms
    return platform, time_ms if abs(id_ms - time_ms) < 60_000 else remove_zone_offset(
        str(time), time_ms, id_ms
    )


def _tidy_names(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple([normalise_text(name) for name in names if name.strip()])


def _to_place(own: OwnPlace | str) -> Place | None:
    if isinstance(own, str):
        return make_place(own)
    return make_place(own.name, () if own.lat is None or own.lon is None else [(own.lon, own.lat)])


def _to_page(own: OwnPage, link: str) -> Page:
    names = None if own.names is None else _tidy_names(own.names)
    return Page(
        link, normalise_text(normalise_text(own.text)[:MAX_LINKED_CHARS]), names, parse_time(own.time) or 0
    )


def to_profile(own: OwnProfile) -> Profile:
    """Validates and normalises a profile in Storyline's own JSON as a `Profile`."""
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
    """Reads any record of ours but a post or a correction."""
    match _decode_other(raw):
        case OwnRecord(delete=str() | int() as post_id, author=author):
            handle = account_handle(author, None) if isinstance(author, str) else account_handle(None, author)
            return [Deletion(str(post_id).strip(), handle)]
        case OwnRecord(delete_account=str() | int() as deleted):
            return [AccountDeletion(_handle_or_id(deleted))]
        case OwnRecord(delete_locations=str() | int() as account, up_to=up_to):
            return [make_location_deletion(_handle_or_id(account), up_to)]
        case OwnRecord(profile=OwnProfile() as profile):
            return [to_profile(profile)]
        case OwnRecord(follower=str() | int() as follower, followed=str() | int() as followed, id=follow_id):
            return [Follow(_handle_or_id(follower), _handle_or_id(followed), exact_id(follow_id))]
        case OwnRecord(page=OwnPage() as page):
            if link := clean_link(page.link):
                return [_to_page(page, link)]
            raise InvalidRecord("bad_field", f"{page.link!r} is not a web address")
        case OwnRecord(reread=Reread() as reread):
            return [reread]
        case OwnRecord(notice=str() as kind):
            return [Notice(kind)]
        case OwnRecord(rejected=OwnRejection() as rejected):
            return [Rejection(rejected.code, rejected.reason, rejected.record, rejected.ids)]
    raise InvalidRecord("empty", "the record's fields are null")


def _handle_or_id(value: str | int) -> str:
    """Returns the handle for an account that is given by its handle or by its number."""
    text = str(value).strip()
    if not (handle := fold_tag(f"id:{text}" if text.isdigit() else text)):
        raise InvalidRecord("bad_field", f"{value!r} is not a handle")
    return handle
