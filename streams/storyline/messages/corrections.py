"""The questions about users' corrections: those that were made, and those worth making."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from storyline.messages.common import EntityInfo, Outcome, Quote, Text

ReviewKind = Literal["merge", "twin", "split"]
CorrectionState = Literal["standing", "undone", "replaced", "incomplete"]


class CorrectionQuery(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Asks for one page of the corrections that have a text in a name or as their id."""

    text: Annotated[str, Meta(max_length=1000)] = ""
    offset: Annotated[int, Meta(ge=0, le=2**31)] = 0
    limit: Annotated[int, Meta(ge=0, le=1000)] = 20


class CorrectionInfo(Struct, frozen=True):
    """A correction on the log. The `names` of an undo are ids, and a roster's is its own."""

    id: str
    action: str
    names: tuple[str, ...]
    time: datetime | None  # by its sender's clock, which orders nothing
    state: CorrectionState
    examples: int = 0  # posts, by which a split tells namesakes apart
    rows: int = 0  # of a roster


class CorrectionList(Outcome, frozen=True, kw_only=True):
    """One page of corrections, the last on the log first, and their number on all pages."""

    count: int = 0
    corrections: list[CorrectionInfo] = []


class ReviewQuery(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Asks for one page of the doubtful decisions about names: all, or those of an entity or a kind."""

    entity: Text | None = None
    kind: ReviewKind | None = None
    offset: Annotated[int, Meta(ge=0, le=2**31)] = 0
    limit: Annotated[int, Meta(ge=0, le=200)] = 10


class ReviewSide(Struct, frozen=True):
    """One of the spellings, accounts, entities or senses that may or may not be the same, with a post."""

    name: str
    posts: int | None  # None for a sense, whose posts are known only once it is split off
    entity: EntityInfo | None  # that it belongs to now
    quotes: list[Quote]


class Signal(Struct, frozen=True):
    """A feature of the model, and how far it moved the log odds that two sides are the same."""

    feature: str
    weight: float


class ReviewItem(Struct, frozen=True):
    """A merge that may be wrong, twins that may be one entity, or a name that may need a split."""

    kind: ReviewKind
    posts: int  # that the decision affects
    probability: float | None  # that the sides are the same
    sides: list[ReviewSide]
    signals: list[Signal]
    command: str  # that changes the decision
    keep: str  # the command that confirms it


class Review(Outcome, frozen=True, kw_only=True):
    """One page of doubtful decisions, those that affect most posts first, and their number on all pages."""

    count: int = 0
    items: list[ReviewItem] = []
