"""Gnip's Activity Streams, which carry a v1.1 tweet under other names."""

from __future__ import annotations

from msgspec import Struct, field

from storyline.posts.formats.twitter_v1 import (
    Area,
    Box,
    Card,
    Entities,
    Extended,
    Point,
    Tweet,
    User,
    to_posts,
)
from storyline.posts.leniency import lenient_decoder
from storyline.posts.links import linked_tweet
from storyline.posts.normalise import Count
from storyline.posts.records import Deletion, Notice, Record


class _Place(Struct, rename="camel", gc=False):
    display_name: str | None = None
    geo: Box | None = None


class _Actor(Struct, rename="camel", gc=False):
    id: str = ""
    preferred_username: str | None = None
    display_name: str | None = None
    summary: str | None = None
    location: _Place | None = None
    verified: bool | None = None


class _Link(Struct, gc=False):
    url: str | None = None
    expanded_url_title: str | None = None
    expanded_url_description: str | None = None


class _Enrichments(Struct, gc=False):
    urls: tuple[_Link, ...] = ()


class _Parent(Struct, gc=False):
    link: str = ""


class _Activity(Struct, gc=False):
    id: str = ""
    verb: str = ""
    body: str | None = None
    posted_time: str | None = field(default=None, name="postedTime")
    parent: _Parent | None = field(default=None, name="inReplyTo")
    likes: Count = field(default=None, name="favoritesCount")
    retweets: Count = field(default=None, name="retweetCount")
    actor: _Actor | None = None
    object: _Activity | None = None
    long_object: _Activity | None = None
    twitter_quoted_status: _Activity | None = None
    twitter_entities: Entities | None = None
    gnip: _Enrichments | None = None
    twitter_lang: str | None = None
    geo: Point | None = None
    location: _Place | None = None


_decode = lenient_decoder(_Activity)


def read_activity(raw: bytes) -> list[Record]:
    """Parses a Gnip activity into posts, or a deletion."""
    activity = _decode(raw)
    if activity.verb in ("post", "share"):
        links = activity.gnip.urls if activity.gnip else ()
        cards = {
            link.url: Card(None, link.expanded_url_title, link.expanded_url_description)
            for link in links
            if link.expanded_url_title or link.expanded_url_description
        }
        return to_posts(_to_tweet(activity, cards))
    if activity.verb == "delete" and (post_id := _number((activity.object or activity).id)):
        return [Deletion(post_id)]
    return [Notice("activity")]


def _number(tag: str) -> str:
    """Returns the number that ends a tag: 123 for `tag:search.twitter.com,2005:123`."""
    return tag.rpartition(":")[2].strip()


def _to_tweet(activity: _Activity, cards: dict[str | None, Card]) -> Tweet:
    actor, longer, quoted = activity.actor or _Actor(), activity.long_object, activity.twitter_quoted_status
    shared = activity.object if activity.verb == "share" else None
    for entities in (activity.twitter_entities, longer and longer.twitter_entities) if cards else ():
        for url in (entities and entities.urls) or ():
            url.unwound = url.unwound or cards.get(url.url)
    return Tweet(
        id_str=_number(activity.id),
        created_at=activity.posted_time,
        text=activity.body,
        extended_tweet=Extended(longer.body, entities=longer.twitter_entities) if longer else None,
        entities=activity.twitter_entities,
        user=User(
            id_str=_number(actor.id),
            screen_name=actor.preferred_username,
            name=actor.display_name,
            description=actor.summary,
            location=actor.location.display_name if actor.location else None,
            verified=actor.verified,
        ),
        lang=activity.twitter_lang,
        geo=activity.geo,
        place=Area(activity.location.display_name, activity.location.geo) if activity.location else None,
        retweeted_status=_to_tweet(shared, cards) if shared else None,
        quoted_status=_to_tweet(quoted, cards) if quoted else None,
        in_reply_to_status_id=linked_tweet(activity.parent.link) if activity.parent else None,
        favorite_count=activity.likes,
        retweet_count=activity.retweets,
    )
