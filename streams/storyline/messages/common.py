"""The parts that every kind of question and answer shares."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

ISSUE_PREFIX = "issue:"  # of an issue's id
INTERNAL_ERROR = "Storyline failed on this request. Its log has the cause."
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


class SnapshotInfo(Struct, frozen=True):
    """The snapshot that answered: its number, when it was built, and how many posts it holds."""

    id: int
    built: datetime
    posts: int


class EntityInfo(Struct, frozen=True, gc=False):
    """A person, organisation, account, issue or phrase, with its number of posts and its other names."""

    id: str
    name: str
    kind: str
    handle: str | None
    posts: int
    aliases: tuple[str, ...] = ()
    hints: tuple[tuple[str, ...], ...] = ()  # if it may be several namesakes, the words of each
    period: tuple[datetime, datetime] | None = None  # of an issue: when most of its posts were written
    attributes: dict[str, str] = {}  # the user's own, from a roster or its account's profile

    def __hash__(self) -> int:
        return hash(self.id)


class Quote(Struct, frozen=True, gc=False):
    """A post as an answer shows it: its id, time, author, text and link."""

    id: str
    time: datetime | None
    author: str | None
    text: str
    reposted_by: str | None = None  # where the repost is the link, or the author is unknown
    copies: int = 1  # the accounts that posted it, or a near-identical text
    match: Literal["entities", "text"] = "entities"
    url: str | None = None  # of the original
    author_name: str | None = None  # the display name
    reposter_name: str | None = None
    copied: tuple[datetime, datetime] | None = None  # when the first and the last of those were posted


class Topic(Struct, frozen=True, gc=False):
    """A topic's id and its most distinctive words."""

    id: int
    words: tuple[str, ...]  # the most distinctive first


class Outcome(Struct, frozen=True, kw_only=True):
    """The fields that every answer has: a status and, if that isn't `ok`, a message and suggestions."""

    status: Status = "ok"
    message: str | None = None
    about: str | None = None  # the name that is unknown or ambiguous, as it was given
    suggestions: list[EntityInfo] = []
    snapshot: SnapshotInfo | None = None
    warnings: list[str] = []  # such as what a misspelt name was taken for
