"""Parses one JSON record of any known shape into the posts and other records that it holds."""

import json
import re
from functools import lru_cache

import msgspec
from msgspec import Raw

from storyline.posts.formats import native_reader, twitter_v1, twitter_v2
from storyline.posts.formats.native import OwnPost
from storyline.posts.formats.registry import find_contents, find_format
from storyline.posts.formats.tabular import flat
from storyline.posts.leniency import unreadable_values
from storyline.posts.limits import (
    MAX_PAGE_ITEMS,
    MAX_RECORD_BYTES,
    MAX_VALUES,
    MAX_WRAPPING,
    NOT_UTF8,
    InvalidRecord,
    check_limits,
    check_nesting,
    too_deep,
    too_large,
)
from storyline.posts.records import Notice, Record, Rejection

_decode_outline = msgspec.json.Decoder(dict[str, Raw] | list[Raw] | str).decode
_decode_leniently = json.JSONDecoder(parse_constant=lambda _: None, strict=False).raw_decode
_PAGE_STARTS = (b'{"data":[', b'{"data": [')
_OPENING_BYTES = 7
_FIRST_KEY = re.compile(rb'\{\s*"(\w+)')
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff\x00\x1e]*")


def parse_record(raw: bytes) -> list[Record]:
    """Parses one JSON record. Never raises or returns nothing: bad input gives a `Rejection`."""
    if len(raw) > MAX_VALUES:
        if len(raw) > MAX_RECORD_BYTES:
            return [too_large("the record", MAX_RECORD_BYTES, "bytes").rejection(raw)]
        if sum(map(raw.count, b",[{")) > MAX_VALUES:
            return [too_large("the record", MAX_VALUES, "values").rejection(raw)]
    records = _parse(raw, 0, False)
    if dropped := unreadable_values.get():
        unreadable_values.set(0)
        if not all(isinstance(record, Rejection) for record in records):
            records += [Notice("unreadable_value")] * min(dropped, MAX_PAGE_ITEMS)
    return records


def _parse(raw: bytes, depth: int, checked: bool) -> list[Record]:
    """Parses a record `depth` envelopes deep. `checked` says that its nesting was already checked."""
    try:
        try:
            records = _read(raw, depth, checked)
        except msgspec.ValidationError:
            raise
        except msgspec.DecodeError:
            records = _read(as_strict_json(raw), depth, False) if raw.strip() else [Notice("blank")]
    except (InvalidRecord, msgspec.DecodeError, ValueError, RecursionError) as error:
        return [_as_invalid(error).rejection(raw)]
    for position, record in enumerate(records):
        try:
            check_limits(record)
        except InvalidRecord as refused:
            records[position] = refused.rejection(raw)
    return records


def _as_invalid(error: Exception) -> InvalidRecord:
    match error:
        case InvalidRecord():
            return error
        case msgspec.ValidationError():
            return InvalidRecord("bad_field", str(error))
        case UnicodeError():
            return InvalidRecord("encoding", NOT_UTF8)
        case RecursionError():
            return too_deep()
    return InvalidRecord("malformed", f"not valid JSON: {error}")


def _read(raw: bytes, depth: int, checked: bool) -> list[Record]:
    # v2 pages and v1.1 tweets are long and come in bulk, so those with the usual marks skip the outline.
    if raw.startswith(_PAGE_STARTS) and (records := twitter_v2.try_page(raw)):
        return records
    if _may_be_own(raw[:_OPENING_BYTES]):
        try:
            return [native_reader.to_post(native_reader.decode_post(raw))]
        except msgspec.ValidationError:
            pass
    if not checked:
        check_nesting(raw)
    if depth > MAX_WRAPPING:
        raise too_large("the nesting around the post", MAX_WRAPPING, "levels")
    if len(raw) > 1000 and raw.find(b'"truncated"', 0, 1500) > 0 and (records := twitter_v1.try_tweet(raw)):
        return records
    try:
        outline = _decode_outline(raw)
    except msgspec.ValidationError:
        if raw.strip().isdigit():
            raise InvalidRecord(
                "unknown_format", "found a bare number; an id alone doesn't make a post"
            ) from None
        raise msgspec.DecodeError("expected an object") from None
    if isinstance(outline, dict):
        if found := find_format(outline):
            return found.read(raw)
        contents = find_contents(outline)
        return flat.read_object(raw) if contents is None else _parse(contents, depth + 1, True)
    if isinstance(outline, list):
        return _read_list(outline, depth)
    if not outline.lstrip().startswith("{"):
        raise InvalidRecord("unknown_format", 'found a bare string; expected an object such as {"text": "…"}')
    return _parse(outline.encode(), depth + 1, False)


@lru_cache(maxsize=256)
def _may_be_own(opening: bytes) -> bool:
    """Whether a record with this opening may be a post of ours. It spares most others a failed decoding."""
    key = _FIRST_KEY.match(opening)
    return key is None or any(name.startswith(key[1].decode()) for name in OwnPost.__struct_fields__)


def _read_list(items: list[Raw], depth: int) -> list[Record]:
    records: list[Record] = []
    for item in items:
        records += _parse(bytes(item), depth + 1, True)
        if max(len(items), len(records)) > MAX_PAGE_ITEMS:
            raise too_large("the list", MAX_PAGE_ITEMS, "items")
    return records or [Notice("empty_page")]


def as_strict_json(raw: bytes) -> bytes:
    """Rewrite what programs write but JSON forbids: NaN, a BOM, half an emoji, objects run together."""
    text, position = raw.decode(), 0
    values: list[object] = []
    while (gap := _BETWEEN_VALUES.match(text, position)) and gap.end() < len(text):
        value, position = _decode_leniently(text, gap.end())
        if not isinstance(value, dict | list) and (values or position < len(text.rstrip())):
            raise ValueError("expected an object")
        values.append(value)
    strict = json.dumps(values[0] if len(values) == 1 else values, ensure_ascii=False)
    return strict.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()
