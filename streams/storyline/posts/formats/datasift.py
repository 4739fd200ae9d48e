"""DataSift's Twitter interactions."""

from __future__ import annotations

from itertools import zip_longest

from msgspec import Struct

from storyline.posts.formats.twitter_v1 import Area, Card, Entities, Tweet, Url, User, to_posts
from storyline.posts.leniency import lenient_decoder
from storyline.posts.limits import InvalidRecord
from storyline.posts.normalise import Count, exact_id
from storyline.posts.records import Deletion, Record


class Coordinates(Struct, gc=False):
    latitude: float
    longitude: float


class _Status(Struct, gc=False):
    id: str | None = None
    created_at: str | None = None
    text: str | None = None
    lang: str | None = None
    user: User | None = None
    links: tuple[str | None, ...] = ()
    geo: Coordinates | None = None
    place: Area | None = None
    in_reply_to_status_id: str | int | None = None
    count: Count = None  # of the original's retweets
    retweet: _Status | None = None  # the original's content, with the retweeter and the retweet's time
    retweeted: _Status | None = None  # the original's id, author and time


class _Pages(Struct, frozen=True, gc=False):
    """Lists with an item for each link: where it led, by way of which addresses, and that page's title."""

    url: tuple[str | None, ...] = ()
    hops: tuple[tuple[str, ...] | None, ...] = ()
    title: tuple[str | None, ...] = ()


class _Interaction(Struct, gc=False):
    links: _Pages = _Pages()
    twitter: _Status | None = None
    deleted: bool = False


_decode = lenient_decoder(_Interaction)


def read_interaction(raw: bytes) -> list[Record]:
    """Parses a DataSift interaction from Twitter into posts, or a deletion."""
    interaction = _decode(raw)
    status = interaction.twitter
    if status is None:
        raise InvalidRecord("unknown_format", "found a DataSift interaction that is not from Twitter")
    if interaction.deleted and (post_id := exact_id(status.id)):
        return [Deletion(post_id)]
    pages = zip_longest(interaction.links.url, interaction.links.hops, interaction.links.title)
    titles = {link: title for url, hops, title in pages for link in (url, *(hops or ()))}
    if status.retweet is None or status.retweeted is None:
        return to_posts(_to_tweet(status, status, titles))
    tweet = _to_tweet(status.retweet, status.retweet, titles)
    tweet.retweeted_status = _to_tweet(status.retweeted, status.retweet, titles)
    return to_posts(tweet)


def _to_tweet(origin: _Status, content: _Status, titles: dict[str | None, str | None]) -> Tweet:
    return Tweet(
        id_str=origin.id,
        created_at=origin.created_at,
        user=origin.user,
        coordinates=[origin.geo.longitude, origin.geo.latitude] if origin.geo else None,
        place=origin.place,
        text=content.text,
        lang=content.lang,
        in_reply_to_status_id=origin.in_reply_to_status_id,
        retweet_count=content.count,
        entities=Entities(urls=[Url(link, unwound=Card(title=titles.get(link))) for link in content.links]),
    )
