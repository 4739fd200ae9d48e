"""Twitter API v2: pages, stream events and twarc's flattened tweets."""

from __future__ import annotations

import re

import msgspec
from msgspec import Struct, field

from storyline.posts.formats.twitter_v1 import Point, tweet_time
from storyline.posts.leniency import lenient_decoder
from storyline.posts.limits import MAX_PAGE_ITEMS, InvalidRecord, too_large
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
from storyline.posts.records import Engagement, Follow, Notice, Page, Place, Post, Profile, Record
from storyline.posts.text import unescape
from storyline.posts.times import parse_time, time_in_id


class _User(Struct, gc=False):
    id: str | int | None = None
    username: str | None = None
    name: str | None = None
    description: str | None = None
    location: str | None = None
    verified: bool | None = None


class _Hashtag(Struct, gc=False):
    tag: str


class _Url(Struct, gc=False):
    url: str | None = None
    expanded_url: str | None = None
    display_url: str | None = None
    title: str | None = None
    description: str | None = None


class _Entities(Struct, gc=False):
    hashtags: tuple[_Hashtag, ...] = ()
    mentions: tuple[_User, ...] = ()
    urls: tuple[_Url, ...] = ()


class _Note(Struct, gc=False):
    text: str
    entities: _Entities | None = None


class _Box(Struct, gc=False):
    bbox: tuple[float, ...] = ()


class _Area(Struct, gc=False):
    id: str | None = None
    full_name: str | None = None
    geo: _Box | None = None


class _Geo(_Area, gc=False):
    """A tweet's `geo`. In a flattened tweet, it holds the place too."""

    place_id: str | None = None
    coordinates: Point | None = None


class _Metrics(Struct, gc=False):
    like_count: Count = None
    retweet_count: Count = None
    repost_count: Count = None
    reply_count: Count = None
    quote_count: Count = None
    impression_count: Count = None


class _Item(_User, gc=False):
    """A tweet, a reference to one, or in a page of users, a user."""

    type: str | None = None
    text: str | None = None
    created_at: str | None = None
    author_id: str | int | None = None
    author: _User | None = None
    lang: str | None = None
    entities: _Entities | None = None
    note_tweet: _Note | None = None
    geo: _Geo | None = None
    referenced_tweets: list[_Item] | None = None
    edit_history_tweet_ids: list[str] | None = None
    public_metrics: _Metrics | None = None
    tweet_count: int | None = None
    # The names that the API has given the same fields since it calls tweets posts.
    note_post: _Note | None = None
    referenced_posts: list[_Item] | None = None
    edit_history_post_ids: list[str] | None = None
    post_count: int | None = None


class _Includes(Struct, gc=False):
    users: tuple[_User, ...] = ()
    tweets: tuple[_Item, ...] = ()
    posts: tuple[_Item, ...] = ()
    places: tuple[_Area, ...] = ()


class _Request(Struct, gc=False):
    url: str = ""


class _Page(Struct, gc=False):
    data: list[_Item] | _Item | None = None
    includes: _Includes = field(default_factory=_Includes)
    request: _Request = field(default_factory=_Request, name="__twarc")


_decode_page = lenient_decoder(_Page)
_decode_plain_page = msgspec.json.Decoder(_Page).decode
_decode_tweet = lenient_decoder(_Item)
_FOLLOWS = re.compile(r"/2/users/(\d+)/(followers|following)")


def read_page(raw: bytes) -> list[Record]:
    """Parses a page or stream event of API v2 into its records."""
    return _page_records(_decode_page(raw))


def try_page(raw: bytes) -> list[Record] | None:
    """Returns the records if the JSON is plainly a v2 page, and None otherwise."""
    try:
        page = _decode_plain_page(raw)
    except msgspec.ValidationError:
        return None
    return _page_records(page) if page.includes.users or page.includes.tweets else None


def _page_records(page: _Page) -> list[Record]:
    items = [page.data] if isinstance(page.data, _Item) else page.data or []
    if len(items) > MAX_PAGE_ITEMS:
        raise too_large("the page", MAX_PAGE_ITEMS, "items")
    if items and (items[0].tweet_count is not None or items[0].post_count is not None):
        raise InvalidRecord(
            "unknown_format", "found counts of tweets per period; expected the tweets themselves"
        )
    reader = _Reader(page.includes, items)
    records: list[Record] = []
    for item in items:
        try:
            is_user = item.username and item.text is None
            records += _user_records(item, page.request.url) if is_user else reader.posts(item)
        except InvalidRecord as refused:
            records.append(refused.rejection(f"the item with id {item.id} in a page"))
    return records or [Notice("empty_page")]


def read_tweet(raw: bytes) -> list[Record]:
    """Parses a single or flattened v2 tweet into posts."""
    tweet = _decode_tweet(raw)
    return _Reader(_Includes(), [tweet]).posts(tweet)


def read_user(raw: bytes) -> list[Record]:
    """Parses a v2 user into a profile."""
    return [_profile(_decode_tweet(raw), None)]


def _user_records(user: _User, url: str) -> list[Record]:
    """Returns the user's profile, and a follow if twarc asked for followers or followed accounts."""
    profile = _profile(user, None)
    if (asked := _FOLLOWS.search(url)) is None:
        return [profile]
    pair = profile.handle, f"id:{asked[1]}"
    return [profile, Follow(*pair if asked[2] == "followers" else pair[::-1])]


def _profile(user: _User, seen_ms: int | None) -> Profile:
    handle = user.username or ""
    return make_profile(handle, user.id, user.name, seen_ms, user.description, user.location, user.verified)


class _Reader:
    """Reads tweets, looking up in a page's `includes` what a flattened tweet has in place."""

    def __init__(self, includes: _Includes, items: list[_Item]) -> None:
        self._seen_ms = _latest_time(items)
        profiles = [_profile(user, self._seen_ms) for user in includes.users if user.username]
        self._profiles = {profile.id: profile for profile in profiles}
        self._by_handle = {profile.handle: profile for profile in profiles}
        self._tweets = {tweet.id: tweet for tweet in includes.tweets + includes.posts}
        self._areas = {area.id: area for area in includes.places}
        self._referenced: dict[str | int | None, tuple[Post, _Item | None]] = {}

    def posts(self, tweet: _Item) -> list[Record]:
        retweeted, quoted = self._references(tweet)
        if retweeted is None:
            post = resolve_marked_retweet(self._post(tweet, quoted))
        elif retweeted.text is None:
            post = resolve_marked_retweet(self._post(tweet, quoted), str(retweeted.id))
        else:
            time_ms = tweet_time(tweet.created_at, tweet.id)
            (original, quoted), (by, profiles) = self._read_referenced(retweeted), self._author(tweet)
            post = as_repost(original, by, profiles, id=exact_id(tweet.id), time_ms=time_ms)
        return [post] if quoted is None or quoted.text is None else [post, self._read_referenced(quoted)[0]]

    def _references(self, tweet: _Item) -> tuple[_Item | None, _Item | None]:
        """Returns the tweet that this one retweets, and the one that it quotes."""
        retweeted = quoted = None
        for reference in tweet.referenced_tweets or tweet.referenced_posts or ():
            if reference.type in ("retweeted", "reposted"):
                retweeted = self._tweets.get(reference.id, reference)
            elif reference.type == "quoted":
                quoted = self._tweets.get(reference.id, reference)
        return retweeted, quoted

    def _author(self, tweet: _Item) -> tuple[str | None, tuple[Profile, ...]]:
        profile = self._profiles.get(str(tweet.author_id))
        if profile is None and tweet.author is not None and tweet.author.username:
            profile = _profile(tweet.author, self._seen_ms)
        if profile is None and tweet.username:
            profile = make_profile(tweet.username, tweet.author_id, None, self._seen_ms)
        return (
            (account_handle(None, tweet.author_id), ()) if profile is None else (profile.handle, (profile,))
        )

    def _read_referenced(self, tweet: _Item) -> tuple[Post, _Item | None]:
        """Returns the post and what it quotes. Many tweets of a page may refer to it, so it is read once."""
        found = self._referenced.get(tweet.id)
        if found is None:
            quoted = self._references(tweet)[1]
            found = self._referenced[tweet.id] = resolve_marked_retweet(self._post(tweet, quoted)), quoted
        return found

    def _post(self, tweet: _Item, quoted: _Item | None) -> Post:
        body = tweet.note_tweet or tweet.note_post or tweet
        if body.text is None:
            raise InvalidRecord("empty", 'the item has no "text"')
        version_id, time_ms = (
            None if tweet.id is None else str(tweet.id),
            tweet_time(tweet.created_at, tweet.id),
        )
        history = tweet.edit_history_tweet_ids or tweet.edit_history_post_ids
        post_id = history[0] if history else version_id
        author, profiles = self._author(tweet)
        hashtags = mentions = links = None
        if (entities := body.entities) is not None:
            hashtags = [hashtag.tag for hashtag in entities.hashtags] if entities.hashtags else ()
            links = _links(entities.urls, version_id, quoted) if entities.urls else ()
            mentions = [mention.username or "" for mention in entities.mentions] if entities.mentions else ()
            profiles += self._mentioned(entities.mentions) if mentions else ()
        parent_id = None
        for reference in tweet.referenced_tweets or tweet.referenced_posts or ():
            if reference.type == "replied_to":
                parent_id = exact_id(reference.id)
        point = tweet.geo and tweet.geo.coordinates and tweet.geo.coordinates.coordinates
        return make_post(
            unescape(body.text),
            id=post_id,
            time_ms=time_ms if post_id == version_id else None,
            author=author,
            lang=tweet.lang,
            hashtags=hashtags,
            mentions=mentions,
            links=links,
            point=point[::-1] if point else (None, None),
            edited_ms=0 if post_id == version_id else time_ms or time_in_id(version_id) or 0,
            profiles=profiles,
            place=self._place(tweet.geo) if tweet.geo else None,
            cards=_cards(entities.urls) if entities and links else (),
            platform=TWITTER,
            parent_id=parent_id,
            quoted_id=exact_id(quoted.id) if quoted else None,
            engagement=_engagement(tweet.public_metrics) if tweet.public_metrics else None,
        )

    def _place(self, geo: _Geo) -> Place | None:
        area = self._areas.get(geo.place_id, geo)
        return make_place(area.full_name, (area.geo.bbox[:2], area.geo.bbox[2:]) if area.geo else ())

    def _mentioned(self, mentions: tuple[_User, ...]) -> tuple[Profile, ...]:
        profiles = []
        for user in mentions:
            if user.username and (known := self._by_handle.get(user.username.lower())):
                profiles.append(known)
            elif user.username and (user.id or user.name):
                profiles.append(_profile(user, self._seen_ms))
        return tuple(profiles)


def _latest_time(items: list[_Item]) -> int | None:
    """Returns the latest tweet's time, which stands in for when the page's profiles were fetched."""
    try:
        return parse_time(max([item.created_at or "" for item in items], default=""))
    except InvalidRecord:  # that tweet is rejected when its turn comes
        return None


def _engagement(counts: _Metrics) -> Engagement | None:
    reposts = counts.repost_count if counts.retweet_count is None else counts.retweet_count
    return make_engagement(
        counts.like_count, reposts, counts.reply_count, counts.quote_count, counts.impression_count
    )


def _cards(urls: tuple[_Url, ...]) -> list[Page]:
    return [make_card(u.expanded_url or u.url, u.title, u.description) for u in urls if u.title]


def _links(urls: tuple[_Url, ...], tweet_id: str | None, quoted: _Item | None) -> list[str]:
    links = [u.expanded_url or u.url or "" for u in urls if not (u.display_url or "").startswith("pic.")]
    return without_tweets(links, tweet_id, str(quoted.id) if quoted else None)
