"""One JSON record of any known shape, to the posts and other records that it holds."""

import json

import msgspec

from storyline.posts import own
from storyline.posts.formats import read_any
from storyline.posts.limits import MAX_RECORD_BYTES, Refused, check_limits, too_large
from storyline.posts.records import Notice, Record

NOT_UTF8 = "the text is not UTF-8; save the file as UTF-8, or name its encoding, as in --encoding cp1252"


def parse_record(raw: bytes) -> list[Record]:
    """Never raises, and never returns an empty list: what can't be used comes back as a `Rejection`."""
    try:
        records = _read(raw)
    except Refused as refused:
        return [refused.rejection(raw)]
    for position, record in enumerate(records):
        try:
            check_limits(record)
        except Refused as refused:
            records[position] = refused.rejection(raw)
    return records


def _read(raw: bytes) -> list[Record]:
    if len(raw) > MAX_RECORD_BYTES:
        raise too_large("the record", MAX_RECORD_BYTES, "bytes")
    try:
        try:
            return _read_strict_json(raw)
        except msgspec.ValidationError:
            raise
        except msgspec.DecodeError:
            if not raw.strip():
                return [Notice("blank")]
            return _read_strict_json(strict_json(raw))
    except msgspec.ValidationError as error:
        raise Refused("bad_field", str(error)) from error
    except UnicodeError as error:
        raise Refused("encoding", NOT_UTF8) from error
    except (msgspec.DecodeError, ValueError) as error:
        raise Refused("malformed", f"not valid JSON: {error}") from error
    except RecursionError as error:
        raise Refused("too_large", "the record is nested too deeply") from error


def _read_strict_json(raw: bytes) -> list[Record]:
    try:
        return [own.read_post(raw)]
    except msgspec.ValidationError:
        return read_any(raw) or [Notice("empty")]


def strict_json(raw: bytes) -> bytes:
    """Rewrite what Python and JavaScript write but JSON forbids: NaN, a BOM, half of an emoji."""
    value = json.loads(raw.decode("utf-8-sig"), parse_constant=lambda _: None, strict=False)
    text = json.dumps(value, ensure_ascii=False)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()
