"""The questions about users' corrections: those that were made, and those worth making."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from storyline.messages.common import Outcome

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
