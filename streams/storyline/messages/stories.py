"""A story request and its reply, the same on Kafka, over HTTP and on the command line."""

from datetime import datetime
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct, field

from storyline.messages.common import EntityInfo, Outcome, Quote, Text, Topic, TopicId

NOTABLE = 0.05
MAX_REQUEST_BYTES = 65_536
Route = Literal["auto", "coherent", "strongest", "epsilon"]


class Request(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Asks how two entities are connected or, without `to`, which stories lead out of one."""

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


class Evidence(Struct, frozen=True, gc=False, omit_defaults=True):
    """One reason for a hop: a feature that its two entities share, with some of its posts.

    All of a hop's shared posts, reposts or common followers are one piece of evidence, with no `value`.
    """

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


class HopCoordination(Struct, frozen=True, gc=False):
    """A group of accounts that act together, and that wrote most of the posts behind a hop."""

    group: int  # its place, from 1, among those that `coordination` lists for all posts
    size: int  # in accounts
    accounts: int  # of those, the ones behind the hop
    share: float  # of the hop's posts, with copies counted as one


class Hop(Struct, frozen=True):
    """The link between two neighbouring entities of a story, with a quote and its evidence."""

    similarity: float
    strength: float
    relation: str
    by: str | None  # the id of the end that wrote, replied or reposted
    quote: Quote | None
    subject: list[str]  # words that the quote shares with the previous hop's
    topic: Topic | None
    evidence: list[Evidence]
    other_share: float  # of the features too slight to list
    coordinated: HopCoordination | None = None


class Story(Struct, frozen=True):
    """A chain of entities, the hops between them, and the share of random pairs that are as well linked."""

    route: Route
    chance: float
    min_edge: float
    avg_edge: float
    dispersion: float | None
    entities: list[EntityInfo]
    hops: list[Hop]
    reason: str | None = None  # of a coherent story with a bridge: what joins its ends, in one sentence


class Episode(Struct, frozen=True):
    """The direct posts of one stretch of time. With the hop, `since` and `until` select them."""

    since: datetime
    until: datetime
    last: datetime
    count: int
    authors: int
    first: Quote
    telling: Quote  # names both ends well, and has most of what the others say. It may be `first`


class Direct(Struct, frozen=True):
    """The posts that link a request's two ends themselves: their number, the best few, and their episodes."""

    count: int = 0
    text_matches: int = 0  # how many of `count` link the ends only by their words
    posts: list[Quote] = []
    authors: int = 0
    repeats: int = 0  # how many of `count` are copies of an earlier one among them
    episodes: list[Episode] = []  # in order of time. Each dated post is in one


class EndInfo(EntityInfo, frozen=True, gc=False):
    """What one end of a request was taken for, with the entities and the phrase that may be the same."""

    related: tuple[EntityInfo, ...] = ()
    guessed: bool = False  # no entity has the name that was given


class Reply(Outcome, frozen=True, kw_only=True):
    """The answer to a story request: its ends, the posts that link them directly, and its stories."""

    id: str | int | None = None
    notable: bool = False
    chance: float | None = None  # the share of random pairs, as active as the ends, that are as well linked
    prospect: float | None = None  # of ends that share no post: higher if a post is likelier to name both
    summary: str | None = None  # the answer in a sentence, made from the evidence
    ends: list[EndInfo] = []
    direct: Direct = Direct()
    stories: list[Story] = []
    doubtful: list[EntityInfo] = []  # inner entities with hints, which those in `stories` never carry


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
    """Parses a request's JSON. Returns the request, or the `bad_request` reply that it gets."""
    if len(body) > MAX_REQUEST_BYTES:
        return Reply(status="bad_request", message=f"A request may have at most {MAX_REQUEST_BYTES:,} bytes.")
    request_id = None
    try:
        request_id = read_id(body)
        return msgspec.json.decode(body, type=Request)
    except (ValueError, RecursionError) as error:
        return Reply(id=request_id, status="bad_request", message=f"Can't read the request: {error}.")
