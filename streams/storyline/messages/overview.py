"""What a collection of posts covers: its period, authors, platforms and languages."""

from datetime import datetime

from msgspec import Struct

from storyline.messages.common import Outcome
from storyline.messages.selection import Selection


class Share(Struct, frozen=True):
    """A platform or a language, with its number of posts. `code` is None for the posts that give none."""

    code: str | None
    name: str
    posts: int


class Coverage(Struct, frozen=True):
    """The period, authors, platforms and languages of some posts. Lists have the largest first."""

    posts: int = 0
    first: datetime | None = None
    last: datetime | None = None
    undated: int = 0
    authors: int = 0
    authorless: int = 0  # posts
    platforms: list[Share] = []
    languages: list[Share] = []


class OverviewQuery(Selection, frozen=True, kw_only=True):
    """Asks what period, authors, platforms and languages the posts of a selection cover."""


class Overview(Outcome, frozen=True, kw_only=True):
    """The coverage of a selection's posts."""

    coverage: Coverage = Coverage()
