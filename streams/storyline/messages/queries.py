"""Requests and replies, the same on Kafka, over HTTP and on the command line."""

from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from storyline.messages.common import (
    EntityInfo,
    Outcome,
    Quote,
    Text,
    TopicId,
)
from storyline.messages.stories import (
    Story,
)

MAX_PROPOSALS = 6

GraphFormat = Literal["graphml", "gexf"]


class PostQuery(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    text: Text | None = None
    entities: Annotated[tuple[Text, ...], Meta(max_length=10)] = ()
    hop: tuple[Text, Text] | None = None
    since: Text | None = None
    until: Text | None = None
    topic: TopicId | None = None
    offset: Annotated[int, Meta(ge=0, le=2**31)] = 0
    limit: Annotated[int, Meta(ge=0, le=1000)] = 20


class EntityQuery(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    text: Annotated[str, Meta(max_length=1000)] = ""
    limit: Annotated[int, Meta(ge=0, le=1_000_000)] = 20


class PrefixQuery(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    text: Annotated[str, Meta(max_length=1000)] = ""
    limit: Annotated[int, Meta(ge=1, le=50)] = 8


class ActivityQuery(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    entities: Annotated[tuple[Text, ...], Meta(max_length=10)] = ()
    since: Text | None = None
    until: Text | None = None
    topic: TopicId | None = None
    bins: Annotated[int, Meta(ge=2, le=1000)] = 100  # at most


class TopicQuery(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    entity: Text | None = None
    since: Text | None = None
    until: Text | None = None
    topic: TopicId | None = None  # just this one
    offset: Annotated[int, Meta(ge=0, le=2**31)] = 0
    limit: Annotated[int, Meta(ge=0, le=1000)] = 20
    bins: Annotated[int, Meta(ge=2, le=1000)] = 40  # at most


class ProposalQuery(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    limit: Annotated[int, Meta(ge=0, le=MAX_PROPOSALS)] = MAX_PROPOSALS


class ClusterQuery(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    entity: Text
    layers: Annotated[int, Meta(ge=2, le=1000)] = 20
    limit: Annotated[int, Meta(ge=1, le=1000)] = 10


class GraphQuery(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    entity: Text | None = None  # without one, the whole graph
    hops: Annotated[int, Meta(ge=0, le=1000)] = 1
    limit: Annotated[int, Meta(ge=1, le=2**31)] | None = None  # entities
    format: GraphFormat = "graphml"


class SeedQuery(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    seeds: Text
    limit: Annotated[int, Meta(ge=0, le=1000)] = 20


class PostPage(Outcome, frozen=True, kw_only=True):
    count: int = 0
    posts: list[Quote] = []


class EntityList(Outcome, frozen=True, kw_only=True):
    entities: list[EntityInfo] = []


class Term(Struct, frozen=True):
    text: str
    weight: float
    posts: int  # of the related


class ExpandedTerms(Outcome, frozen=True, kw_only=True):
    matching: int = 0
    related: int = 0  # with the matching
    terms: list[Term] = []


class Neighbour(Struct, frozen=True):
    entity: EntityInfo
    similarity: float
    strength: float


class Cluster(Struct, frozen=True):
    layer: int
    strength: float
    size: int
    members: list[EntityInfo]  # the most mentioned


class SenseHint(Struct, frozen=True):
    """One side of a suggested split."""

    words: tuple[str, ...]
    posts: list[Quote]  # that would be its examples


class Neighbourhood(Outcome, frozen=True, kw_only=True):
    entity: EntityInfo | None = None
    aliases: tuple[str, ...] = ()  # all of them
    neighbours: list[Neighbour] = []
    clusters: list[Cluster] = []
    senses: list[EntityInfo] = []  # of its name, itself included, if the name is split
    hints: list[SenseHint] = []


class Activity(Outcome, frozen=True, kw_only=True):
    edges: list[datetime] = []  # one more than there are bins
    counts: list[int] = []
    by_entity: list[list[int]] = []
    earlier: int = 0  # posts before the first bin
    later: int = 0
    undated: int = 0


class TopicInfo(Struct, frozen=True):
    id: int
    words: tuple[str, ...]
    posts: int
    first: datetime | None
    last: datetime | None
    counts: list[int]  # by bin
    entities: list[EntityInfo]  # the most mentioned
    example: Quote  # with most of the words


class TopicList(Outcome, frozen=True, kw_only=True):
    count: int = 0  # topics
    posts: int = 0
    chatter: int = 0  # how many of `posts` have no topic
    edges: list[datetime] = []  # one more than there are bins
    topics: list[TopicInfo] = []  # the largest first


class Proposals(Outcome, frozen=True, kw_only=True):
    stories: list[Story] = []


class GraphFile(Outcome, frozen=True, kw_only=True):
    chunks: Iterable[bytes] = ()  # made as they are read, and only once
