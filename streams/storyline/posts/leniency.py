"""Drops and counts unreadable optional values, so that the rest of their post is kept."""

import re
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, TypeVar

import msgspec

from storyline.posts.limits import InvalidRecord
from storyline.posts.times import parse_time

T = TypeVar("T")

# Of the record being parsed. Readers drop values at any depth, and `parse_record` reports them.
unreadable_values: ContextVar[int] = ContextVar("unreadable_values", default=0)

_MAX_REPAIRS = 20  # kinds of bad value in one record
_STEP = re.compile(r"\.([^.\[`]+)|\[(\d+)\]")
# A path of only these keys leads to a post's text, id, time, author or audience.
_ESSENTIAL = frozenset(
    (
        *("data", "tweet", "post", "legacy", "commit", "record", "retweeted_status", "reblog", "visibility"),
        *("text", "full_text", "content", "body", "title", "selftext", "message", "desc"),
        *("id", "id_str", "uri", "did", "peer_id", "created_at", "created_utc", "createTime", "date"),
        *("user", "author", "account", "screen_name", "username", "userName", "acct", "handle"),
    )
)


def note_unreadable(count: int = 1) -> None:
    """Counts optional values that were left out of the current record as unreadable."""
    unreadable_values.set(unreadable_values.get() + count)


def optional_time(value: str | float | None) -> int | None:
    """Parses an optional time. Returns None if it is missing, or unreadable, which is counted."""
    try:
        return parse_time(value)
    except InvalidRecord:
        note_unreadable()
        return None


def lenient_decoder(shape: type[T]) -> Callable[[bytes | msgspec.Raw], T]:
    """Returns a JSON decoder that drops optional values of the wrong type, such as R's `{}` for a list."""
    decode = msgspec.json.Decoder(shape, strict=False).decode

    def decode_leniently(raw: bytes | msgspec.Raw) -> T:
        repairs = 0
        while True:
            try:
                return decode(raw)
            except msgspec.ValidationError as error:
                steps = _STEP.findall(str(error).partition(" - at `$")[2])
                document, repairs = msgspec.json.decode(raw), repairs + 1
                if repairs > _MAX_REPAIRS or not _repair(document, [key or int(at) for key, at in steps]):
                    raise
                raw = msgspec.json.encode(document)

    return decode_leniently


def _repair(document: Any, path: list[Any]) -> bool:
    """Removes the value at the path, and equal values from sibling items. Returns whether it could."""
    bad = document
    try:
        for step in path:
            bad = bad[step]
    except (LookupError, TypeError):  # a key was given twice
        return False
    if not path or (bad not in ({}, []) and _ESSENTIAL.issuperset(s for s in path if isinstance(s, str))):
        return False
    if isinstance(path[-1], int) and not isinstance(bad, dict):  # such as half of a pair of coordinates
        return _repair(document, path[:-1])
    holders = [document]
    for step in path[:-1]:
        if isinstance(step, int):
            holders = [item for holder in holders if isinstance(holder, list) for item in holder]
        else:
            holders = [holder.get(step) for holder in holders if isinstance(holder, dict)]
    for holder in holders:
        if isinstance(holder, list) and isinstance(path[-1], int):
            note_unreadable(holder.count(bad))
            holder[:] = [item for item in holder if item != bad]
        elif isinstance(holder, dict) and path[-1] in holder and holder[path[-1]] == bad:
            note_unreadable(bad is not None)
            del holder[path[-1]]
    return True
