"""Builds posts and profiles from parsed fields, with the same cleaning and defaults for every format."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from msgspec.structs import replace

from storyline.posts.languages import language_code
from storyline.posts.leniency import note_unreadable
from storyline.posts.limits import MAX_CARD_CHARS, MAX_NAME_CHARS, MAX_TEXT_CHARS, InvalidRecord, too_large
from storyline.posts.links import clean_link
from storyline.posts.platforms import HANDLE_SUFFIXES, TWITTER, qualify_handle
from storyline.posts.records import MAX_POST_ID, Engagement, LocationDeletion, Page, Place, Post, Profile
from storyline.posts.text import addressees, find_features, fold_tag, normalise_text, split_retweet
from storyline.posts.times import time_in_id

_CITY_DEGREES = 1.2  # the widest box that still stands for one place
_MAX_COUNT = 10**15

Count = int | float | str | None
_Spelling = Callable[[str, str | None], str]  # from a handle and its platform


def make_post(
    text: str,
    *,
    id: str | None,
    time_ms: int | None,
    author: str | None,
    lang: str | None = None,
    names: tuple[str, ...] | None = None,
    hashtags: Iterable[str] | None = None,
    mentions: Iterable[str] | None = None,
    links: Iterable[str] | None = None,
    point: tuple[float | None, float | None] = (None, None),
    edited_ms: int = 0,
    profiles: tuple[Profile, ...] = (),
    place: Place | None = None,
    cards: Sequence[Page] = (),
    platform: str | None = None,
    parent_id: str | None = None,
    quoted_id: str | None = None,
    engagement: Engagement | None = None,
) -> Post:
    """Builds a normalised post. Hashtags, mentions and links left as None come from the text.

    `point` is (latitude, longitude).
    """
    if len(text) > MAX_TEXT_CHARS:
        raise too_large("the text", MAX_TEXT_CHARS, "characters")
    text, id = normalise_text(text), (id.strip() or None) if id else None
    if hashtags is None or mentions is None or links is None:
        found = find_features(text, platform)
        hashtags = found[0] if hashtags is None else hashtags
        mentions = found[1] if mentions is None else mentions
        links = found[2] if links is None else links
    handles = _distinct(map(fold_tag, mentions)) if mentions else ()
    shared = _distinct(map(clean_link, links)) if links else ()
    lat, lon = (None, None) if point[0] is None else _valid_point(*point)
    author = (fold_tag(author) or None) if author else None
    reply_to = addressees(text, handles) if handles and text[:1] in "@＠" else ()
    if platform in HANDLE_SUFFIXES:
        author = author and qualify_handle(author, platform)
        handles = handles and _respell(handles, qualify_handle, platform)
        reply_to = reply_to and _respell(reply_to, qualify_handle, platform)
        profiles = profiles and _qualify_profiles(profiles, platform)
    return Post(
        text,
        id,
        time_in_id(id) if time_ms is None and platform == TWITTER else time_ms,
        author,
        language_code(lang) if lang else None,
        names,
        _distinct(map(fold_tag, hashtags)) if hashtags else (),
        handles,
        shared,
        lat,
        lon,
        reply_to,
        False,
        None,
        edited_ms,
        profiles,
        place,
        _match_cards(shared, cards) if cards else (),
        platform,
        (parent_id.strip() or None) if parent_id else None,
        (quoted_id.strip() or None) if quoted_id else None,
        engagement,
    )


def qualify_accounts(post: Post, platform: str | None) -> Post:
    """Returns the post with the platform's suffix on its handles and its profiles' ids."""
    profiles = post.profiles and _qualify_profiles(post.profiles, platform)
    return respell_handles(post, qualify_handle, platform, profiles)


def respell_handles(
    post: Post, spell: _Spelling, platform: str | None, profiles: tuple[Profile, ...]
) -> Post:
    """Returns the post with `spell` applied to each of its handles, and with these profiles."""
    return replace(
        post,
        author=post.author and spell(post.author, platform),
        reposted_by=post.reposted_by and spell(post.reposted_by, platform),
        mentions=post.mentions and _respell(post.mentions, spell, platform),
        reply_to=post.reply_to and _respell(post.reply_to, spell, platform),
        profiles=profiles,
    )


def _respell(handles: tuple[str, ...], spell: _Spelling, platform: str | None) -> tuple[str, ...]:
    return _distinct([spell(handle, platform) for handle in handles])


def _qualify_profiles(profiles: tuple[Profile, ...], platform: str | None) -> tuple[Profile, ...]:
    return tuple(
        [
            replace(p, handle=qualify_handle(p.handle, platform), id=p.id and qualify_handle(p.id, platform))
            for p in profiles
        ]
    )


def exact_id(value: str | int | float | None) -> str | None:
    """Returns the id as text, or None if it went through a float and may have lost digits."""
    if value is None:
        return None
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e15 else None
    return str(value).strip() or None


def make_engagement(
    likes: Count = None,
    reposts: Count = None,
    replies: Count = None,
    quotes: Count = None,
    views: Count = None,
) -> Engagement | None:
    """Builds a post's counts, leaving out invalid ones. Returns None if there are none."""
    if likes is None and reposts is None and replies is None and quotes is None and views is None:
        return None
    counts: tuple[Any, ...] = (likes, reposts, replies, quotes, views)
    for count in counts:
        if count is not None and (type(count) is not int or not 0 <= count < _MAX_COUNT):
            read = [None if each is None else _read_count(each) for each in counts]
            return None if read.count(None) == len(read) else Engagement(*read)
    return Engagement(*counts)


def _read_count(count: Count) -> int | None:
    digits = str(count).removesuffix(".0")
    if len(digits) <= 15 and digits.isdecimal():
        return int(digits)
    note_unreadable(bool(digits))
    return None


def _valid_point(lat: float | None, lon: float | None) -> tuple[float | None, float | None]:
    if lat is None or lon is None or not (abs(lat) <= 90 and abs(lon) <= 180) or lat == lon == 0:
        return None, None
    return lat, lon


def make_place(name: str | None, corners: Sequence[Sequence[float]] = ()) -> Place | None:
    """Builds a place from its name and the (longitude, latitude) corners of a box around it."""
    name, lat, lon = normalise_text((name or "")[:MAX_NAME_CHARS]), None, None
    if corners and set(map(len, corners)) == {2}:
        (west, *_, east), (south, *_, north) = map(sorted, zip(corners[0], *corners, strict=True))
        if north - south <= _CITY_DEGREES and east - west <= _CITY_DEGREES:
            lat, lon = _valid_point((south + north) / 2, (west + east) / 2)
    return Place(name, lat, lon) if name or lat is not None else None


def make_card(link: str | None, title: str | None, description: str | None) -> Page:
    """Builds the `Page` for a link's preview, from its title and description."""
    return Page(link or "", "\n".join(filter(None, (title, description))))


def _match_cards(links: tuple[str, ...], cards: Sequence[Page]) -> tuple[Page, ...]:
    """Returns the card of each link that has one, with its text cut to the limit."""
    by_link = {clean_link(card.link): card for card in cards if card.text.strip() or card.names}
    return tuple(
        [
            Page(link, normalise_text(normalise_text(card.text)[:MAX_CARD_CHARS]), card.names)
            for link in links
            if (card := by_link.get(link))
        ]
    )


def _distinct(items: Iterable[str | None]) -> tuple[str, ...]:
    kept = tuple(filter(None, items))
    return kept if len(kept) < 2 else tuple(dict.fromkeys(kept))


def account_handle(handle: str | None, account_id: str | int | None) -> str | None:
    """Returns the folded handle, or `id:123` for an account known only by its id."""
    if handle:
        return fold_tag(handle) or None
    return fold_tag(f"id:{account_id}") if account_id else None


def make_location_deletion(account: str | None, up_to: str | float | None) -> LocationDeletion:
    """Builds a deletion of locations. Raises `InvalidRecord` without an account, or a number for an id."""
    digits = exact_id(up_to) or ""
    if not (account and digits.isdecimal() and len(digits) < 20 and 0 < int(digits) <= MAX_POST_ID):
        raise InvalidRecord("bad_field", "deleting locations needs an account, and the id of its last post")
    return LocationDeletion(account, int(digits))


def make_profile(
    handle: str,
    account_id: str | int | None,
    name: str | None,
    seen_ms: int | None,
    description: str | None = None,
    location: str | None = None,
    verified: bool | None = None,
) -> Profile:
    """Builds a normalised profile. Raises `InvalidRecord` if the handle is empty."""
    if not (folded := fold_tag(handle)):
        raise InvalidRecord("bad_field", f"{handle!r} is not a handle")
    return Profile(
        folded,
        str(account_id) if account_id and account_id not in (-1, "-1") else None,  # -1: unknown to an archive
        normalise_text(name) if name else "",
        description or "",
        location or "",
        bool(verified),
        seen_ms or 0,
    )


def as_repost(
    original: Post,
    by: str | None,
    profiles: tuple[Profile, ...] = (),
    *,
    id: str | None = None,
    time_ms: int | None = None,
) -> Post:
    """Returns the original post marked as reposted by an account. `id` and `time_ms` are the repost's."""
    id = (id.strip() or None) if id else None
    if time_ms is None and original.platform == TWITTER:
        time_ms = time_in_id(id)
    post = replace(
        original,
        time_ms=time_ms if original.time_ms is None else original.time_ms,
        repost=True,
        reposted_by=by,
        profiles=original.profiles + profiles,
        repost_id=id,
        repost_ms=time_ms,
    )
    return qualify_accounts(post, post.platform) if post.platform in HANDLE_SUFFIXES else post


def resolve_marked_retweet(post: Post, original_id: str | None = None) -> Post:
    """Turn a post that opens with `RT @name:` into a repost of what follows; leave any other as it is.

    The retweet's time stays, as the closest known to the original's, unless `original_id` tells it.
    """
    if not post.text.startswith("RT "):
        return post
    author, text = split_retweet(post.text)
    if author is None:
        return post
    mark, handle = post.text[: len(post.text) - len(text)], fold_tag(author)
    if mark.count("@") == 1 == mark.count("RT ") and handle.isidentifier() and handle not in text.casefold():
        marked = {handle}  # nearly always, and it spares two searches
    else:
        marked = set(map(fold_tag, find_features(mark)[1]))
        marked.difference_update(map(fold_tag, find_features(text)[1]))
    if post.platform in HANDLE_SUFFIXES:
        marked = {qualify_handle(each, post.platform) for each in marked}
    mentions = tuple([each for each in post.mentions if each not in marked])
    repost = replace(
        post,
        text=text,
        id=(original_id or "").strip() or None,
        time_ms=(time_in_id(original_id) if original_id and post.platform == TWITTER else None)
        or post.time_ms,
        author=handle or None,
        mentions=mentions,
        reply_to=addressees(text, mentions) if mentions else (),
        lat=None,
        lon=None,
        place=None,
        repost=True,
        reposted_by=post.author,
        edited_ms=0,
        parent_id=None,
        engagement=None,
        repost_id=post.id,
        repost_ms=post.time_ms,
    )
    return qualify_accounts(repost, post.platform) if post.platform in HANDLE_SUFFIXES else repost
