"""Requests and replies, the same on Kafka, over HTTP and on the command line."""

from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct, field

NOTABLE = 0.05
MAX_REQUEST_BYTES = 65_536
MAX_PROPOSALS = 6
INTERNAL_ERROR = "Storyline failed on this request. Its log has the cause."

Route = Literal["auto", "coherent", "strongest", "epsilon"]
GraphFormat = Literal["graphml", "gexf"]
Status = Literal[
    "ok",
    "no_story",
    "unknown_entity",
    "ambiguous_entity",
    "not_ready",
    "bad_request",
    "overloaded",
    "internal_error",
]
Text = Annotated[str, Meta(min_length=1, max_length=1000)]
TopicId = Annotated[int, Meta(ge=0, le=2**53)]


class Request(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    start: Text = field(name="from")
    to: Text | None = None
    id: str | int | None = None
    route: Route = "auto"
    max_hops: Annotated[int, Meta(ge=1, le=1000)] | None = None
    alternatives: Annotated[int, Meta(ge=1, le=10)] | None = None
    indirect: bool = False
    avoid: Annotated[tuple[Text, ...], Meta(max_length=100)] = ()
    via: Annotated[tuple[Text, ...], Meta(max_length=5)] = ()
    kinds: Annotated[tuple[Text, ...], Meta(max_length=20)] = ()
    since: Text | None = None
    until: Text | None = None
    focus: Text | None = None
    topic: TopicId | None = None
    layers: Annotated[int, Meta(ge=2, le=1000)] = 50
    tau: Annotated[int, Meta(ge=1, le=1000)] = 5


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


class SnapshotInfo(Struct, frozen=True):
    id: int
    built: datetime
    posts: int


class EntityInfo(Struct, frozen=True, gc=False):
    id: str
    name: str
    kind: str
    handle: str | None
    posts: int
    aliases: tuple[str, ...] = ()
    hints: tuple[tuple[str, ...], ...] = ()  # if it may be several namesakes, the words of each


class Quote(Struct, frozen=True, gc=False):
    id: str
    time: datetime | None
    author: str | None
    text: str
    reposted_by: str | None = None  # where the author is unknown
    copies: int = 1  # the accounts that posted this same text
    match: Literal["entities", "text"] = "entities"
    url: str | None = None  # of the original


class Evidence(Struct, frozen=True, gc=False, omit_defaults=True):
    """One shared feature; or all of a hop's shared posts, reposts or common followers, with no `value`."""

    kind: str
    value: str | None
    share: float
    count: int
    posts: list[Quote]
    followers: list[EntityInfo] = []  # some of `count`
    page_names: list[str] = []  # the ids of the ends that a link's page names
    town: str | None = None  # near a place
    by_profile: bool = False  # for one end or both, only authors' profiles give the place
    inferred: bool = False  # for one end or both, the place is only inferred


class Topic(Struct, frozen=True, gc=False):
    id: int
    words: tuple[str, ...]  # the most distinctive first


class Hop(Struct, frozen=True):
    similarity: float
    strength: float
    relation: str
    by: str | None  # the id of the end that wrote, replied or reposted
    quote: Quote | None
    subject: list[str]  # words that the quote shares with the previous hop's
    topic: Topic | None
    evidence: list[Evidence]
    other_share: float  # of the features too slight to list


class Story(Struct, frozen=True):
    route: Route
    chance: float
    min_edge: float
    avg_edge: float
    dispersion: float | None
    entities: list[EntityInfo]
    hops: list[Hop]


class Direct(Struct, frozen=True):
    count: int = 0
    text_matches: int = 0  # how many of `count` link the ends only by their words
    posts: list[Quote] = []


class Outcome(Struct, frozen=True, kw_only=True):
    status: Status = "ok"
    message: str | None = None
    about: str | None = None  # the name that is unknown or ambiguous, as it was given
    suggestions: list[EntityInfo] = []
    snapshot: SnapshotInfo | None = None


class Reply(Outcome, frozen=True, kw_only=True):
    id: str | int | None = None
    notable: bool = False
    ends: list[EntityInfo] = []
    warnings: list[str] = []
    direct: Direct = Direct()
    stories: list[Story] = []
    doubtful: list[EntityInfo] = []  # inner entities with hints, which those in `stories` never carry


class PostPage(Outcome, frozen=True, kw_only=True):
    count: int = 0
    posts: list[Quote] = []


class EntityList(Outcome, frozen=True, kw_only=True):
    entities: list[EntityInfo] = []


class Term(Struct, frozen=True):
    text: str
    weight: float
    posts: int  # of the related


class Expanded(Outcome, frozen=True, kw_only=True):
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


class Meaning(Struct, frozen=True):
    """One side of a suggested split."""

    words: tuple[str, ...]
    posts: list[Quote]  # that would be its examples


class Surroundings(Outcome, frozen=True, kw_only=True):
    entity: EntityInfo | None = None
    aliases: tuple[str, ...] = ()  # all of them
    neighbours: list[Neighbour] = []
    clusters: list[Cluster] = []
    senses: list[EntityInfo] = []  # of its name, itself included, if the name is split
    hints: list[Meaning] = []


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


class Refusal(Exception):
    """A question that gets a message in place of an answer."""

    def __init__(
        self, status: Status, message: str, suggestions: tuple[EntityInfo, ...] = (), about: str | None = None
    ) -> None:
        super().__init__(message)
        self.status, self.message, self.suggestions, self.about = status, message, list(suggestions), about


class Unbuilt(Exception):
    """The answer needs a view that isn't built yet."""


class _Identified(Struct):
    id: str | int | None = None


def read_id(body: bytes) -> str | int | None:
    """Returns the `id` in the JSON of a request or a reply."""
    return msgspec.json.decode(body, type=_Identified).id


def refuse_too_large(request_id: str | int | None, topic: str) -> Reply:
    """Returns what is sent in place of a reply that its topic won't take."""
    message = f"The reply would pass the max.message.bytes of {topic}. Ask over HTTP, or for less."
    return Reply(id=request_id, status="bad_request", message=message)


def read_request(body: bytes) -> Request | Reply:
    """The request, or the `bad_request` reply that it gets."""
    if len(body) > MAX_REQUEST_BYTES:
        return Reply(status="bad_request", message=f"A request may have at most {MAX_REQUEST_BYTES:,} bytes.")
    request_id = None
    try:
        request_id = read_id(body)
        return msgspec.json.decode(body, type=Request)
    except (ValueError, RecursionError) as error:
        return Reply(id=request_id, status="bad_request", message=f"Can't read the request: {error}.")
