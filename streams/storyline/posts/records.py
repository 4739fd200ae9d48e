"""The types that an input record is parsed into. They are the same for every platform."""

from typing import Literal, get_args

from msgspec import Struct

Action = Literal["merge", "split", "hide", "show", "separate", "undo", "roster"]
ACTIONS: tuple[Action, ...] = get_args(Action)
MAX_POST_ID = 2**63 - 1
MAX_SENSES = 20  # of one name
MAX_SEPARATED = 100  # names in one correction, each pair of which is a constraint
FoundName = tuple[str, Literal[0, 1, 2]]  # a text and its kind: a person, an organisation or a listed name


class Profile(Struct, frozen=True, array_like=True, gc=False):
    """An account's profile. Of several for one account, the one with the latest `seen_ms` is used."""

    handle: str
    id: str | None = None
    name: str = ""
    description: str = ""
    location: str = ""
    verified: bool = False
    seen_ms: int = 0
    attributes: tuple[tuple[str, str], ...] = ()  # the user's own, such as ("party", "Green"); by name


class Place(Struct, frozen=True, array_like=True, gc=False):
    """Where a post says that it was written. It has a point only if it is no larger than a city."""

    name: str = ""
    lat: float | None = None
    lon: float | None = None


class Page(Struct, frozen=True, array_like=True, gc=False):
    """The text behind a link: a post's card, or a record of its own. The latest `time_ms` is used."""

    link: str
    text: str = ""
    names: tuple[str, ...] | None = None  # None leaves them to the recogniser
    time_ms: int = 0


class Engagement(Struct, frozen=True, array_like=True, gc=False):
    """A post's counts as its platform showed them. None is a count that the record doesn't give."""

    likes: int | None = None
    reposts: int | None = None
    replies: int | None = None
    quotes: int | None = None
    views: int | None = None


class Post(Struct, frozen=True, array_like=True, gc=False):
    """One post. Handles and hashtags are case-folded and carry no sigil; times are UTC.

    A repost stands for its original: `id`, `author`, `text` and `time_ms` are the original's as far as
    they are known, `repost` is set, and `reposted_by` is the account that passed it on. `repost_id` and
    `repost_ms` are the repost's own id and time.
    """

    text: str = ""
    id: str | None = None
    time_ms: int | None = None
    author: str | None = None
    lang: str | None = None
    names: tuple[str, ...] | None = None  # None leaves them to the recogniser
    hashtags: tuple[str, ...] = ()
    mentions: tuple[str, ...] = ()
    links: tuple[str, ...] = ()
    lat: float | None = None
    lon: float | None = None
    reply_to: tuple[str, ...] = ()  # the mentions that only address the post
    repost: bool = False
    reposted_by: str | None = None
    edited_ms: int = 0
    profiles: tuple[Profile, ...] = ()  # of the accounts that the record describes
    place: Place | None = None
    cards: tuple[Page, ...] = ()  # of some of `links`
    platform: str | None = None  # that issued its ids, such as "twitter"; None if they are the user's own
    parent_id: str | None = None  # of the post that it answers
    quoted_id: str | None = None
    engagement: Engagement | None = None
    repost_id: str | None = None
    repost_ms: int | None = None


class Deletion(Struct, frozen=True, array_like=True, gc=False):
    """Retracts the post, repost or follow with this id. With `author`, only that account's."""

    id: str
    author: str | None = None


class AccountDeletion(Struct, frozen=True, array_like=True, gc=False):
    """Retracts an account with its posts, reposts, follows and profile. It is a handle, or `id:123`."""

    account: str


class LocationDeletion(Struct, frozen=True, array_like=True, gc=False):
    """Retracts the coordinates and place of an account's posts, up to and including the id `up_to`."""

    account: str
    up_to: int


class Follow(Struct, frozen=True, array_like=True, gc=False):
    """A record that one account follows another."""

    follower: str
    followed: str
    id: str | None = None  # by which a `Deletion` undoes it


class Example(Struct, frozen=True, order=True, array_like=True, gc=False):
    """A post that uses a name in one sense. The analyst needn't say what that sense is called."""

    sense: str
    post: str


class RosterRow(Struct, frozen=True, array_like=True, gc=False):
    """One person or organisation in a user's table. An alias may be a `$TICKER`."""

    name: str
    aliases: tuple[str, ...] = ()
    handles: tuple[str, ...] = ()  # folded, without their sigil
    ids: tuple[str, ...] = ()  # of the same accounts
    attributes: tuple[tuple[str, str], ...] = ()


class Correction(Struct, frozen=True, array_like=True, gc=False):
    """An analyst's correction of some names. Of two that disagree, the latest `time_ms` is used.

    The `names` of an undo are the ids of other corrections. A roster's one name is its own.
    """

    action: Action
    names: tuple[str, ...]
    time_ms: int = 0
    examples: tuple[Example, ...] = ()  # with these, a split parts the bearers of one name
    id: str = ""  # if its sender chose one
    by_clock: bool = False  # it dates from format 1, which ordered corrections by `time_ms`
    rows: tuple[RosterRow, ...] = ()
    part: int = 1  # a long roster comes in several records
    parts: int = 1


class Reread(Struct, frozen=True, array_like=True, gc=False):
    """The names that a recogniser found in a stored post, to replace those found before."""

    post: str  # its id, as replies show it
    version: str  # a hash of what was read. A post that has since been edited is left alone
    recogniser: str
    names: tuple[FoundName, ...]
    cards: tuple[tuple[FoundName, ...], ...] = ()


class Notice(Struct, frozen=True, array_like=True, gc=False):
    """A valid record that says nothing we keep, such as a stream's rate-limit message."""

    kind: str


class Rejection(Struct, frozen=True, array_like=True, gc=False):
    """A record that can't be used. `code` is one of a few fixed words; `reason` is for people."""

    code: str
    reason: str
    record: str = ""  # its start, as text
    ids: tuple[str, ...] = ()  # that a deletion may name it by, if `record` is too short to show them all


Record = (
    Post
    | Deletion
    | AccountDeletion
    | LocationDeletion
    | Profile
    | Follow
    | Page
    | Correction
    | Reread
    | Notice
    | Rejection
)
