"""The query and answer types of every question but the story request."""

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
from storyline.messages.selection import Selection
from storyline.messages.stories import (
    Story,
)

MAX_PROPOSALS = 6

GraphFormat = Literal["graphml", "gexf"]


class PostQuery(Selection, frozen=True):
    """Asks for one page of the posts of a selection."""

    offset: Annotated[int, Meta(ge=0, le=2**31)] = 0
    limit: Annotated[int, Meta(ge=0, le=1000)] = 20


class EntityQuery(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Asks for the entities that have a text anywhere in a name."""

    text: Annotated[str, Meta(max_length=1000)] = ""
    limit: Annotated[int, Meta(ge=0, le=1_000_000)] = 20


class PrefixQuery(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Asks for the entities whose names have a word that starts with a text, as it is being typed."""

    text: Annotated[str, Meta(max_length=1000)] = ""
    limit: Annotated[int, Meta(ge=1, le=50)] = 8


class ActivityQuery(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Asks for the number of posts in each bin of time, in all and for each of some entities."""

    entities: Annotated[tuple[Text, ...], Meta(max_length=10)] = ()
    since: Text | None = None
    until: Text | None = None
    topic: TopicId | None = None
    bins: Annotated[int, Meta(ge=2, le=1000)] = 100  # at most
    focus: Text | None = None
    avoid: Annotated[tuple[Text, ...], Meta(max_length=100)] = ()


class TopicQuery(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Asks for one page of the largest topics, of all posts or of an entity's or a period's."""

    entity: Text | None = None
    since: Text | None = None
    until: Text | None = None
    topic: TopicId | None = None  # just this one
    offset: Annotated[int, Meta(ge=0, le=2**31)] = 0
    limit: Annotated[int, Meta(ge=0, le=1000)] = 20
    bins: Annotated[int, Meta(ge=2, le=1000)] = 40  # at most
    focus: Text | None = None
    avoid: Annotated[tuple[Text, ...], Meta(max_length=100)] = ()


class ProposalQuery(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Asks for some stories worth opening."""

    limit: Annotated[int, Meta(ge=0, le=MAX_PROPOSALS)] = MAX_PROPOSALS


class ClusterQuery(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Asks for an entity's aliases, its nearest neighbours and its cluster in each layer."""

    entity: Text
    layers: Annotated[int, Meta(ge=2, le=1000)] = 20
    limit: Annotated[int, Meta(ge=1, le=1000)] = 10


class GraphQuery(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Asks for the similarity graph, or the part around one entity, as a file."""

    entity: Text | None = None  # without one, the whole graph
    hops: Annotated[int, Meta(ge=0, le=1000)] = 1
    limit: Annotated[int, Meta(ge=1, le=2**31)] | None = None  # entities
    format: GraphFormat = "graphml"


class SeedQuery(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Asks which terms some seed words grow into. Commas part alternative seeds."""

    seeds: Text
    limit: Annotated[int, Meta(ge=0, le=1000)] = 20


class PostPage(Outcome, frozen=True, kw_only=True):
    """One page of posts, and the number of posts on all pages."""

    count: int = 0
    posts: list[Quote] = []


class EntityList(Outcome, frozen=True, kw_only=True):
    """The entities that were found, the best match first."""

    entities: list[EntityInfo] = []


class Term(Struct, frozen=True):
    """A word, hashtag or mention of an expanded subject, with its weight and its number of posts."""

    text: str
    weight: float
    posts: int  # of the related


class ExpandedTerms(Outcome, frozen=True, kw_only=True):
    """The terms that seed words grew into, and how many posts match the seeds or are related to them."""

    matching: int = 0
    related: int = 0  # with the matching
    terms: list[Term] = []


class Neighbour(Struct, frozen=True):
    """An entity that is linked to the one asked about, with the similarity and strength of the link."""

    entity: EntityInfo
    similarity: float
    strength: float


class Cluster(Struct, frozen=True):
    """An entity's cluster in one layer of the εCluster hierarchy."""

    layer: int
    strength: float
    size: int
    members: list[EntityInfo]  # the most mentioned


class SenseHint(Struct, frozen=True):
    """One of the namesakes that an entity may cover: its typical words and example posts."""

    words: tuple[str, ...]
    posts: list[Quote]  # that would be its examples


class Neighbourhood(Outcome, frozen=True, kw_only=True):
    """An entity with all its aliases and senses, its nearest neighbours and its clusters."""

    entity: EntityInfo | None = None
    aliases: tuple[str, ...] = ()  # all of them
    neighbours: list[Neighbour] = []
    clusters: list[Cluster] = []
    senses: list[EntityInfo] = []  # of its name, itself included, if the name is split
    hints: list[SenseHint] = []


class Activity(Outcome, frozen=True, kw_only=True):
    """A histogram of posts over time, with the numbers of posts that fall in no bin."""

    edges: list[datetime] = []  # one more than there are bins
    counts: list[int] = []
    by_entity: list[list[int]] = []
    earlier: int = 0  # posts before the first bin
    later: int = 0
    undated: int = 0


class TopicInfo(Struct, frozen=True):
    """A topic among the posts asked about: its size, period, histogram, main entities and an example."""

    id: int
    words: tuple[str, ...]
    posts: int
    first: datetime | None
    last: datetime | None
    counts: list[int]  # by bin
    entities: list[EntityInfo]  # the most mentioned
    example: Quote  # with most of the words


class TopicList(Outcome, frozen=True, kw_only=True):
    """One page of topics, and how many of the posts asked about have none."""

    count: int = 0  # topics
    posts: int = 0
    chatter: int = 0  # how many of `posts` have no topic
    edges: list[datetime] = []  # one more than there are bins
    topics: list[TopicInfo] = []  # the largest first


class Proposals(Outcome, frozen=True, kw_only=True):
    """Stories worth opening, for someone who has no question yet."""

    stories: list[Story] = []
