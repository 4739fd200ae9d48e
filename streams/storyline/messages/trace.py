"""The question of who posted a selection and when, and its answer."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

from storyline.messages.common import Outcome, Quote, Text
from storyline.messages.selection import Selection

MAX_AUTHORS = 1_000_000


class TraceQuery(Selection, frozen=True, kw_only=True):
    """Asks when the posts of a selection appeared, in which bursts and copies, and from whom."""

    by: Annotated[Text | None, Meta(description="An attribute of accounts, like party, to group by.")] = None
    bins: Annotated[int, Meta(ge=2, le=1000, description="The most bins in the timeline.")] = 60
    highlights: Annotated[int, Meta(ge=0, le=1000, description="The most bursts, and groups of copies.")] = 10
    offset: Annotated[int, Meta(ge=0, le=2**31, description="Authors to pass over.")] = 0
    limit: Annotated[int, Meta(ge=0, le=MAX_AUTHORS, description="The most authors.")] = 100


class TimeBin(Struct, frozen=True, gc=False, omit_defaults=True):
    """The posts and reposts from `since` up to, but without, `until`."""

    since: datetime
    until: datetime
    posts: int
    reposts: int
    outlying: bool = False  # a first or last bin of any length, for a few posts that lie far from the rest


class Burst(Struct, frozen=True):
    """A stretch in which posts and reposts came at least several times faster than around it."""

    first: datetime
    last: datetime
    until: datetime  # with `first` as `since`, it selects the burst's posts
    posts: int
    reposts: int
    accounts: int  # that posted or reposted
    post: Quote  # the text that most of them had
    same_text: int  # how many of `accounts` had it


class CopyGroup(Struct, frozen=True):
    """The near-identical posts within a selection. With `copies_of`, the id of `post` selects them."""

    post: Quote  # the earliest
    posts: int
    accounts: int
    first: datetime | None
    last: datetime | None


class Author(Struct, frozen=True):
    """An account that wrote or reposted some of a selection's posts."""

    handle: str
    name: str | None
    posts: int  # that it wrote
    reposts: int  # that it made
    engagement: dict[str, int]  # the likes, reposts, replies, quotes and views of its posts, where known
    first: datetime | None
    last: datetime | None
    group: str | None = None  # its value of the attribute asked for


class AuthorGroup(Struct, frozen=True):
    """The authors that have one value of an attribute, added up."""

    value: str | None  # None for those who lack the attribute
    accounts: int
    posts: int
    reposts: int
    engagement: dict[str, int]
    first: datetime | None
    last: datetime | None


class Trace(Outcome, frozen=True, kw_only=True):
    """When a selection's posts appeared and from whom. `first` is the earliest stored, not the origin."""

    count: int = 0
    reposts: int = 0
    undated: int = 0  # of `count`; they are in no bin
    authorless: int = 0  # of `count`; they are under no author's `posts`
    dates_only: bool = False  # most times have no time of day, so nothing is known of the order within a day
    first: Quote | None = None
    tied: int = 0  # other posts that have the same time as `first`
    last: datetime | None = None
    timeline: list[TimeBin] = []
    burst_count: int = 0
    bursts: list[Burst] = []  # those with most accounts, in order of time
    copy_count: int = 0
    copies: list[CopyGroup] = []  # most accounts first
    author_count: int = 0
    authors: list[Author] = []  # most posts and reposts first
    attributes: list[str] = []  # that `by` can take: those of the authors listed
    groups: list[AuthorGroup] = []  # of all the authors, if `by` was given
