"""A JSON object of no known format, read as a table's row whose header is its keys."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import msgspec

from storyline.posts.columns import describe_unusable, find_columns
from storyline.posts.formats import native
from storyline.posts.limits import MAX_ITEMS, Refused, too_large
from storyline.posts.records import Record
from storyline.posts.rows import RowReader, row_reader


def read_object(raw: bytes) -> list[Record]:
    row = to_own(raw, {})
    return (
        [native.to_post(row)]
        if isinstance(row, native.OwnPost)
        else native.read_other(native.encode_json(row))
    )


def to_own(raw: bytes, chosen: Mapping[str, str]) -> native.OwnPost | Mapping[str, object]:
    """`chosen` maps fields to keys. The keys of a nested object are joined by a dot: `user.name`."""
    cells: dict[str, str] = {}
    for key, value in msgspec.json.decode(raw, type=dict[str, Any]).items():
        if isinstance(value, dict):
            cells |= {f"{key[:100]}.{inner}": _cell(item) for inner, item in value.items()}
        else:
            cells[key] = _cell(value)
    if len(cells) > MAX_ITEMS:
        raise too_large("the object", MAX_ITEMS, "keys")
    return _reader(tuple(key[:100] for key in cells), tuple(chosen.items()))([*cells.values(), ""])


def _cell(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return native.encode_json(value).decode()


@lru_cache(maxsize=64)
def _reader(keys: tuple[str, ...], chosen: tuple[tuple[str, str], ...]) -> RowReader:
    found = find_columns(keys, dict(chosen))
    if found is None:
        raise Refused("unknown_format", describe_unusable("keys", keys, dict(chosen)))
    return row_reader(*found, keys)
