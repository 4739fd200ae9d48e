"""The question of which accounts act together, and its answer."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from storyline.messages.common import Outcome, Quote
from storyline.messages.queries import GraphFormat
from storyline.messages.selection import Selection

ActionKind = Literal["text", "link", "repost"]
MOST_GROUPS = 10_000  # in one answer
CAUTION = (
    "Acting together is evidence, not a verdict: a newsroom's accounts, a shared feed or a press release "
    "look the same."
)
Window = Annotated[
    Annotated[int, Meta(ge=1, le=6 * 3600)] | None,
    Meta(description="Seconds between actions that are together. Unset, 60, 300 and 1800 are tried."),
]


class CoordinationQuery(Selection, frozen=True, kw_only=True):
    """Asks which accounts repeatedly post or repost the same things of a selection at the same times."""

    window: Window = None
    min_accounts: Annotated[int, Meta(ge=2, le=1_000_000, description="The smallest group to list.")] = 2
    offset: Annotated[int, Meta(ge=0, le=2**31, description="Groups to pass over.")] = 0
    limit: Annotated[int, Meta(ge=0, le=MOST_GROUPS, description="The most groups.")] = 20
    actions: Annotated[int, Meta(ge=0, le=10_000, description="The most joint actions for each group.")] = 10
    bins: Annotated[int, Meta(ge=2, le=1000, description="The most columns in a group's picture.")] = 60


class AccountGraphQuery(Selection, frozen=True, kw_only=True):
    """Asks for the graph of the accounts that act at the same times in a selection, as a file."""

    window: Window = None
    format: GraphFormat = "graphml"


class JointAction(Struct, frozen=True):
    """Accounts of a group that posted one text or link, or reposted one post, each soon after another."""

    kind: ActionKind
    post: Quote  # the first of them, or the one reposted
    link: str | None
    accounts: list[str]  # handles, in order of time
    times: list[datetime]  # of `accounts`
    posts: list[str]  # of `accounts`: the id of the post that each wrote or reposted
    others: int  # accounts outside the group that did the same, at any time


class Picture(Struct, frozen=True):
    """The counts to draw a group's activity from: a row for each account, a column for each bin of time."""

    since: datetime
    bin_seconds: int
    together: list[list[int]]  # its posts and reposts that are in a joint action
    alone: list[list[int]]  # all its others


class CoordinatedGroup(Struct, frozen=True):
    """Accounts that act closer in time than their own activity and the items' popularity explain."""

    accounts: list[str]  # handles, those in most joint actions first
    names: list[str | None]  # of `accounts`
    counts: list[int]  # of `accounts`: their posts and reposts that are in a joint action
    chance: float  # at most this, that shuffling each account's times would give any group as strong
    window: int  # seconds
    first: datetime
    last: datetime
    action_count: int
    kinds: dict[ActionKind, int]  # `action_count` by kind
    actions: list[JointAction]  # those with most accounts, in order of time
    picture: Picture
    part_of: int | None = None  # the group among all posts whose `chance` this is, if they alone show it


class Coordination(Outcome, frozen=True, kw_only=True):
    """The groups of accounts that act together in a selection. It is evidence, and no verdict."""

    count: int = 0  # posts
    compared: int = 0  # of the posts and their reposts, those with an account and a time of day
    untimed: int = 0  # those left out because they have no time of day
    group_count: int = 0
    groups: list[CoordinatedGroup] = []  # strongest first
    caution: str = CAUTION
