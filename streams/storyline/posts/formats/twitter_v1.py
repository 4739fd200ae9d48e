"""Twitter API v1.1's tweets."""

from __future__ import annotations

import msgspec
from msgspec import Struct

from storyline.posts.leniency import lenient_decoder, note_unreadable, optional_time
from storyline.posts.limits import InvalidRecord
from storyline.posts.links import without_tweets
from storyline.posts.normalise import (
    Count,
    account_handle,
    as_repost,
    exact_id,
    make_card,
    make_engagement,
    make_place,
    make_post,
    make_profile,
    resolve_marked_retweet,
)
from storyline.posts.platforms import TWITTER
from storyline.posts.records import Page, Place, Post, Profile, Record
from storyline.posts.text import find_features, unescape
from storyline.posts.times import parse_time, time_in_id


class User(Struct, gc=False):
    """A v1.1 tweet's author, or an account that it mentions."""

    id: int | str | float | None = None
    id_str: str | None = None
    screen_name: str | None = None
    name: str | None = None
    description: str | None = None
    location: str | None = None
    verified: bool | None = None


class _Hashtag(Struct, gc=False):
    text: str


class Card(Struct, gc=False):
    """The address, title and description of the page behind a v1.1 tweet's link."""

    url: str | None = None
    title: str | None = None
    description: str | None = None


class Url(Struct, gc=False):
    """A link in a v1.1 tweet, short and expanded."""

    url: str | None = None
    expanded_url: str | None = None
    unwound: Card | None = None


class Entities(Struct, gc=False):
    """A v1.1 tweet's hashtags, mentions and links."""

    hashtags: list[_Hashtag] | None = None
    user_mentions: list[User] | None = None
    urls: list[Url] | None = None


class Extended(Struct, gc=False):
    """The whole text and the entities of a long tweet."""

    full_text: str | None = None
    text: str | None = None
    entities: Entities | None = None
    entity_set: Entities | None = None


class Point(Struct, gc=False):
    """A v1.1 tweet's coordinates."""

    coordinates: tuple[float, float] | None = None


class Box(Struct, gc=False):
    """The bounding box of a v1.1 tweet's tagged place."""

    coordinates: list[list[list[float]] | float] | None = None  # a polygon's rings, or a point


class Area(Struct, gc=False):
    """A v1.1 tweet's tagged place: its name and bounding box."""

    full_name: str | None = None
    bounding_box: Box | None = None


class EditHistory(Struct, gc=False):
    """The id of an edited tweet's first version."""

    initial_tweet_id: str | None = None


class Tweet(Struct, gc=False):
    """The fields of a v1.1 tweet that Storyline reads. Other formats convert their tweets to it."""

    id: int | str | float | None = None
    id_str: str | None = None
    created_at: str | float | None = None
    text: str | None = None
    full_text: str | None = None
    extended_tweet: Extended | None = None
    note_tweet: Extended | None = None
    entities: Entities | None = None
    user: User | None = None
    lang: str | None = None
    coordinates: Point | list[float] | None = None  # longitude first
    geo: Point | None = None  # latitude first
    place: Area | str | None = None
    retweeted_status: Tweet | None = None
    quoted_status: Tweet | None = None
    quoted_status_id_str: str | None = None
    quoted_status_id: int | str | float | None = None
    in_reply_to_status_id_str: str | None = None
    in_reply_to_status_id: int | str | float | None = None
    edit_history: EditHistory | None = None
    favorite_count: Count = None
    retweet_count: Count = None
    reply_count: Count = None
    quote_count: Count = None
    view_count: Count = None


_decode_tweet = lenient_decoder(Tweet)
_decode_plain_tweet = msgspec.json.Decoder(Tweet).decode
_NO_USER = User()
_NO_ENTITIES = Entities()


def read_tweet(raw: bytes) -> list[Record]:
    """Parses a v1.1 tweet into its post or repost, and any tweet that it quotes."""
    return to_posts(_decode_tweet(raw))


def try_tweet(raw: bytes) -> list[Record] | None:
    """Returns the posts if the record is plainly a v1.1 tweet, and None otherwise."""
    try:
        tweet = _decode_plain_tweet(raw)
    except msgspec.ValidationError:
        return None
    return to_posts(tweet) if tweet.id_str and tweet.user and (tweet.text or tweet.full_text) else None


def to_posts(tweet: Tweet) -> list[Record]:
    """Returns the tweet as a post or repost, followed by the tweet that it quotes, if included."""
    original = tweet.retweeted_status
    if original is None or (original.text is None and original.full_text is None):
        original = tweet
    seen_ms = tweet_time(tweet.created_at, tweet.id_str or tweet.id)
    post = _to_post(original, seen_ms if original is tweet else optional_time(original.created_at), seen_ms)
    if original is not tweet:
        user = tweet.user or _NO_USER
        # With `trim_user`, the retweet's mention of the original's author is all that gives that handle.
        mentioned = (tweet.entities or _NO_ENTITIES).user_mentions or []
        described = [user] if user.screen_name else mentioned[:1]
        by = account_handle(user.screen_name, _id(user))
        post = as_repost(post, by, to_profiles(described, seen_ms), id=_id(tweet), time_ms=seen_ms)
    quoted = original.quoted_status or tweet.quoted_status
    if quoted is None or not (quoted.text or quoted.full_text):
        return [post]
    return [post, _to_post(quoted, optional_time(quoted.created_at), seen_ms)]


def tweet_time(created_at: str | float | None, tweet_id: str | float | None) -> int | None:
    """Returns the time as written or, if that is missing or unreadable, the one inside the id."""
    try:
        return parse_time(created_at) or time_in_id(exact_id(tweet_id))
    except InvalidRecord:
        if (time_ms := time_in_id(exact_id(tweet_id))) is None:
            raise
        note_unreadable()
        return time_ms


def _to_post(tweet: Tweet, time_ms: int | None, seen_ms: int | None) -> Post:
    text, entities = tweet.full_text or tweet.text, tweet.entities
    longer = tweet.note_tweet or tweet.extended_tweet
    if longer is not None and (longer.full_text or longer.text):
        text, entities = longer.full_text or longer.text, longer.entities or longer.entity_set
    if text is None:
        raise InvalidRecord("empty", "the tweet has no text")
    entities = entities or _NO_ENTITIES
    user, version_id = tweet.user or _NO_USER, _id(tweet)
    post_id = (tweet.edit_history and tweet.edit_history.initial_tweet_id) or version_id
    mentioned = entities.user_mentions
    quoted = tweet.quoted_status
    quoted_id = tweet.quoted_status_id_str or (_id(quoted) if quoted else None)
    if not quoted_id and tweet.quoted_status_id:
        quoted_id = exact_id(tweet.quoted_status_id)
    parent_id = tweet.in_reply_to_status_id_str or tweet.in_reply_to_status_id
    post = make_post(
        unescape(text),
        id=post_id,
        time_ms=time_ms if post_id == version_id else None,
        author=user.screen_name or account_handle(None, _id(user)),
        lang=tweet.lang,
        hashtags=None if entities.hashtags is None else [tag.text for tag in entities.hashtags],
        mentions=None if mentioned is None else [other.screen_name or "" for other in mentioned],
        links=None if entities.urls is None else _links(text, entities.urls, version_id, quoted_id),
        point=_point(tweet) if tweet.coordinates or tweet.geo else (None, None),
        edited_ms=0 if post_id == version_id else time_ms or 0,
        profiles=to_profiles([user, *mentioned] if mentioned else [user], seen_ms),
        place=_place(tweet.place) if tweet.place else None,
        cards=_cards(entities.urls) if entities.urls else (),
        platform=TWITTER,
        parent_id=exact_id(parent_id) if parent_id else None,
        quoted_id=quoted_id,
        engagement=make_engagement(
            tweet.favorite_count, tweet.retweet_count, tweet.reply_count, tweet.quote_count, tweet.view_count
        ),
    )
    if not post.text.startswith("RT "):
        return post
    return resolve_marked_retweet(post, _id(tweet.retweeted_status) if tweet.retweeted_status else None)


def _id(item: Tweet | User) -> str | None:
    return (item.id_str and item.id_str.strip()) or exact_id(item.id)


def _links(text: str, urls: list[Url], *not_shared: str | None) -> list[str]:
    if urls:
        return without_tweets([url.expanded_url or url.url or "" for url in urls], *not_shared)
    if "://" not in text or text.count("://") == text.count("://t.co/"):  # those lead to its own media
        return []
    return [link for link in find_features(text)[2] if "://t.co/" not in link]  # early tweets list none


def _cards(urls: list[Url]) -> list[Page]:
    return [
        make_card(url.expanded_url or url.url, card.title, card.description)
        for url in urls
        if (card := url.unwound)
    ]


def _place(area: Area | str) -> Place | None:
    if isinstance(area, str):
        return make_place(area)
    match area.bounding_box:
        case Box([list() as ring, *_]):
            return make_place(area.full_name, ring)
        case Box([float() as lon, float() as lat]):
            return make_place(area.full_name, [(lon, lat)])
    return make_place(area.full_name)


def _point(tweet: Tweet) -> tuple[float | None, float | None]:
    match tweet.coordinates:
        case None:
            pass
        case Point((lon, lat)) | [lon, lat]:
            return lat, lon
    return (tweet.geo and tweet.geo.coordinates) or (None, None)


def to_profiles(users: list[User], seen_ms: int | None) -> tuple[Profile, ...]:
    """Converts the v1.1 users that have a handle to profiles."""
    return tuple(
        [
            make_profile(u.screen_name, _id(u), u.name, seen_ms, u.description, u.location, u.verified)
            for u in users
            if u.screen_name
        ]
    )
