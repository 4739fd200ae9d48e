"""snscrape's tweets, as JSON or as the CSV that pandas makes of it."""

from __future__ import annotations

from collections.abc import Mapping

from msgspec import Struct

from storyline.posts.formats.datasift import Coordinates
from storyline.posts.formats.tabular.cells import nested_value, whole_id
from storyline.posts.formats.twitter_v1 import Card, Entities, Tweet, Url, User, to_posts
from storyline.posts.leniency import lenient_decoder
from storyline.posts.links import linked_tweet
from storyline.posts.normalise import Count
from storyline.posts.records import Record


class _User(Struct, rename="camel", gc=False):
    username: str | None = None
    id: int | str | None = None
    displayname: str | None = None
    raw_description: str | None = None
    description: str | None = None
    location: str | None = None
    verified: bool | None = None


class _Place(Struct, rename="camel", gc=False):
    full_name: str | None = None


class _Tweet(Struct, rename="camel", gc=False):
    url: str = ""
    id: int | str | float | None = None
    date: str | float | None = None
    raw_content: str | None = None
    content: str | None = None
    lang: str | None = None
    user: _User | None = None
    links: list[Url] | None = None
    outlinks: list[str] | None = None
    mentioned_users: list[_User] | None = None
    coordinates: Coordinates | None = None
    place: _Place | None = None
    card: Card | None = None
    retweeted_tweet: _Tweet | None = None
    quoted_tweet: _Tweet | None = None
    in_reply_to_tweet_id: int | str | float | None = None
    like_count: Count = None
    retweet_count: Count = None
    reply_count: Count = None
    quote_count: Count = None
    view_count: Count = None


_decode = lenient_decoder(_Tweet)
_PLAIN_COLUMNS = (
    "url",
    "date",
    "rawContent",
    "content",
    "lang",
    *(f"{kind}Count" for kind in ("like", "retweet", "reply", "quote", "view")),
)
_NESTED_COLUMNS = (
    "user",
    "links",
    "outlinks",
    "mentionedUsers",
    "coordinates",
    "place",
    "retweetedTweet",
    "quotedTweet",
)


def read_tweet(raw: bytes) -> list[Record]:
    """Parses a tweet from snscrape or twscrape into posts."""
    return to_posts(_to_tweet(_decode(raw)))


def from_row(cells: Mapping[str, str]) -> dict[str, object]:
    """Rebuilds snscrape's JSON from a row of the CSV that pandas made of it."""
    tweet: dict[str, object] = {name: cells[name] for name in _PLAIN_COLUMNS if cells.get(name)}
    tweet |= {name: nested_value(cells.get(name, "")) for name in _NESTED_COLUMNS}
    tweet |= {name: whole_id(cells.get(name, "")) for name in ("id", "inReplyToTweetId")}
    return tweet | {"renderedContent": None}


def _to_tweet(tweet: _Tweet) -> Tweet:
    tweet_id, mentioned = linked_tweet(tweet.url), tweet.mentioned_users
    user = tweet.user or _User(tweet.url.split("/")[3] if tweet_id else None)
    links = tweet.links or [Url(link) for link in tweet.outlinks or ()]
    if tweet.card and len(links) == 1:  # a card gives only the short form of its link
        links = [Url(links[0].url, links[0].expanded_url, tweet.card)]
    return Tweet(
        id=tweet_id or tweet.id,
        created_at=tweet.date,
        text=tweet.raw_content or tweet.content,
        lang=tweet.lang,
        user=_to_user(user),
        entities=Entities(user_mentions=list(map(_to_user, mentioned)) if mentioned else None, urls=links),
        coordinates=[tweet.coordinates.longitude, tweet.coordinates.latitude] if tweet.coordinates else None,
        place=tweet.place.full_name if tweet.place else None,
        retweeted_status=_to_tweet(tweet.retweeted_tweet) if tweet.retweeted_tweet else None,
        quoted_status=_to_tweet(tweet.quoted_tweet) if tweet.quoted_tweet else None,
        in_reply_to_status_id=tweet.in_reply_to_tweet_id,
        favorite_count=tweet.like_count,
        retweet_count=tweet.retweet_count,
        reply_count=tweet.reply_count,
        quote_count=tweet.quote_count,
        view_count=tweet.view_count,
    )


def _to_user(user: _User) -> User:
    description = user.raw_description or user.description
    return User(user.id, None, user.username, user.displayname, description, user.location, user.verified)
