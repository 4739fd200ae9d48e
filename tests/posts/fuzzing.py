"""Seeded mutation of records and files, and what must hold of whatever is parsed."""

import os

import msgspec

from storyline.posts.formats.native import encode_record
from storyline.posts.identity import copy_rank, post_key
from storyline.posts.parse import parse_record
from storyline.posts.records import Post, Record

SCALE = int(os.environ.get("FUZZ_SCALE", "1"))  # for a longer run

ODD_VALUES = [
    *(
        None,
        True,
        0,
        -1,
        2**63,
        2**64,
        10**40,
        1e308,
        -1e308,
        5.93e17,
        float("nan"),
        [],
        {},
        [None],
        [[]],
        [{}],
    ),
    *("", " ", "@", "#", "\ud83d", "\0", "²", "٣" * 18, "9" * 19, "9" * 5000, "a" * 600, "＠＃ ́", "İß\u0345"),
    *(
        "RT @a: RT b:",
        "RT @.: x",
        "&amp;amp;",
        "&#xD800;&#0;",
        "http://",
        "HTTP://İ.x/?&#",
        "[{'a'",
        "<p><a href>",
    ),
    *(
        "0001-01-01T00:00:00+23:59",
        "9999-12-31T23:59:59-23:59",
        "1970-01-01",
        "1/1/99 1e999",
        "1 Jan 2015 1:00 +99",
    ),
    *({"text": "a"}, {"id": 1}, ["a", 1], [1.5, 2.5]),
]
_SPLICES = [
    b'"',
    b"\\",
    b"{",
    b"}",
    b"[",
    b"]",
    b",",
    b"\n",
    b"\r",
    b"\t",
    b"\0",
    b"\xff",
    b"\xef\xbb\xbf",
    b"9" * 30,
]


def mutate_value(value, random):
    """A copy with one value somewhere inside it replaced or removed."""
    if not isinstance(value, dict | list) or not value or random.random() < 0.05:
        return random.choice(ODD_VALUES)
    copy = value.copy()
    key = random.choice(list(value)) if isinstance(value, dict) else random.randrange(len(value))
    if random.random() < 0.15:
        del copy[key]
    else:
        copy[key] = mutate_value(value[key], random)
    return copy


def mutate_bytes(data, random):
    for _ in range(random.randint(1, 3)):
        at = random.randrange(len(data) + 1)
        splice = random.choice([*_SPLICES, b"", random.randbytes(1), data[at // 2 : at]])
        data = data[:at] + splice + data[at + random.choice([0, 1, 1, len(splice), 20, len(data)]) :]
    return data


def check_parses_soundly(raw):
    """The records can be stored, and come back the same from our own JSON."""
    records = parse_record(raw)
    assert records, raw
    for record in records:
        stored = msgspec.msgpack.encode(record)
        assert isinstance(record, Record) and len(stored) <= 200_000, raw
        assert msgspec.msgpack.decode(stored, type=type(record)) == record, raw
        assert parse_record(encode_record(record)) == [record], raw
        if isinstance(record, Post):
            assert post_key(record) and 0 <= copy_rank(record) < 2**63, raw
    return records
