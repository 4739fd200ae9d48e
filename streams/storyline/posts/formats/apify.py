"""Tweets from Apify's X scrapers and from twitterapi.io, which share one shape."""

from __future__ import annotations

from msgspec import Struct, field

from storyline.posts.formats import twitter_v1 as v1
from storyline.posts.formats.twitter_graphql import LinkCard, attach_card
from storyline.posts.leniency import lenient_decoder
from storyline.posts.normalise import Count
from storyline.posts.records import Record


class _Author(Struct, rename="camel", gc=False):
    id: str | int | None = None
    user_name: str | None = None
    name: str | None = None
    description: str | None = None
    location: str | None = None
    is_verified: bool | None = None
    profile_bio: v1.User | None = field(default=None, name="profile_bio")


class _Tweet(Struct, rename="camel", gc=False):
    id: str | int | float | None = None
    created_at: str | float | None = None
    text: str | None = None
    full_text: str | None = None
    lang: str | None = None
    author: _Author | None = None
    entities: v1.Entities | None = None
    place: v1.Area | str | None = None
    card: LinkCard | None = None
    in_reply_to_id: str | int | None = None
    quote_id: str | int | None = None
    like_count: Count = None
    retweet_count: Count = None
    reply_count: Count = None
    quote_count: Count = None
    view_count: Count = None
    retweet: _Tweet | None = None
    quote: _Tweet | None = None
    retweeted_tweet: _Tweet | None = field(default=None, name="retweeted_tweet")
    quoted_tweet: _Tweet | None = field(default=None, name="quoted_tweet")


_decode = lenient_decoder(_Tweet)


def read_tweet(raw: bytes) -> list[Record]:
    """Parses a tweet from Apify or twitterapi.io into posts."""
    return v1.to_posts(_to_tweet(_decode(raw)))


def _to_tweet(item: _Tweet) -> v1.Tweet:
    author = item.author or _Author()
    retweeted, quoted = item.retweet or item.retweeted_tweet, item.quote or item.quoted_tweet
    description = author.description or (author.profile_bio or author).description
    tweet = v1.Tweet(
        id=item.id,
        created_at=item.created_at,
        text=max(item.text, item.full_text, key=lambda text: len(text or "")),  # either may be cut off
        lang=item.lang,
        user=v1.User(
            author.id, None, author.user_name, author.name, description, author.location, author.is_verified
        ),
        entities=item.entities,
        place=item.place,
        retweeted_status=_to_tweet(retweeted) if retweeted else None,
        quoted_status=_to_tweet(quoted) if quoted else None,
        quoted_status_id=item.quote_id,
        in_reply_to_status_id=item.in_reply_to_id,
        favorite_count=item.like_count,
        retweet_count=item.retweet_count,
        reply_count=item.reply_count,
        quote_count=item.quote_count,
        view_count=item.view_count,
    )
    if item.card:
        attach_card(tweet, item.card)
    return tweet
