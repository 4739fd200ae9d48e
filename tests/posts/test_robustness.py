import json
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from storyline.posts.parse import parse_record
from storyline.posts.records import Post
from tests.posts import examples
from tests.posts.fuzzing import SCALE, check_parses_soundly, mutate_bytes, mutate_value

PIECES = st.sampled_from(
    ["RT ", "@", "#", ":", " ", "&amp;", "&", "http://", "a.b", "…", "\u0301", "É", "\n"]
)
TEXT = st.lists(PIECES | st.text(max_size=3), max_size=10).map("".join)
WORDS = st.lists(TEXT, max_size=3)
OWN_POSTS = st.fixed_dictionaries(
    {"text": TEXT},
    optional={
        **dict.fromkeys(("id", "author", "lang", "reposted_by"), TEXT),
        **dict.fromkeys(("names", "hashtags", "mentions", "links", "reply_to"), WORDS),
        **dict.fromkeys(("lat", "lon"), st.floats(allow_nan=False, allow_infinity=False)),
        **dict.fromkeys(("time", "edited"), st.datetimes().map(str)),
        "repost": st.booleans(),
    },
)


@settings(derandomize=True, deadline=None, database=None, max_examples=150 * SCALE)
@given(OWN_POSTS)
def test_any_own_post_is_read_and_survives_a_round_trip(post):
    [record] = check_parses_soundly(json.dumps(post).encode())
    assert isinstance(record, Post)


@pytest.mark.parametrize("seed", range(len(examples.ALL)))
def test_mutated_records(seed):
    random = Random(seed)
    for _ in range(500 * SCALE):
        record = examples.ALL[seed]
        for _ in range(random.randint(1, 3)):
            record = mutate_value(record, random)
        check_parses_soundly(json.dumps(record).encode())
        check_parses_soundly(mutate_bytes(json.dumps(examples.ALL[seed]).encode(), random))


PAST_A_LIMIT = {
    "record": lambda: {"text": "a", "padding": "a" * 16_000_000},
    "values": lambda: [0] * 1_000_001,
    "items": lambda: [{"text": "a"}] * 20_001,
    "text": lambda: {"text": "a" * 100_001},
    "parsed size": lambda: {"text": "🌫" * 60_000},
    "names": lambda: {"names": [f"n{i}" for i in range(501)]},
    "hashtags": lambda: {"text": " ".join(f"#t{i}" for i in range(501))},
    "name": lambda: {"names": ["a" * 501]},
    "link": lambda: {"text": "http://a.b/" + "c" * 8000},
    "envelopes": lambda: [[[[[[{"text": "a"}]]]]]],
    "tags": lambda: examples.MASTODON | {"content": "<b>" * 5001},
}


@pytest.mark.parametrize("limit", PAST_A_LIMIT)
def test_past_a_limit(limit):
    [rejection] = examples.parse(PAST_A_LIMIT[limit]())
    assert rejection.code == "too_large"
    assert "over the limit of" in rejection.reason


def test_at_the_limits():
    post = examples.parse_one({"text": "a" * 100_000, "names": [f"n{i}" for i in range(499)] + ["a" * 500]})
    assert (len(post.text), len(post.names)) == (100_000, 500)


def test_nesting():
    def nested(depth):
        return parse_record(b'{"text": "a", "extra": %b}' % (b"[" * depth + b"]" * depth))

    assert nested(199) == [Post("a")]
    for depth in (200, 400_000):
        assert nested(depth)[0].reason == "the record's nesting is over the limit of 200 levels"


def test_brackets_in_strings_are_not_nesting():
    text = '\\"[{' * 300 + "\\"
    assert examples.parse({"text": text, "extra": [[]] * 300}) == [Post(text)]
    hidden = b'{"text": "a", "extra": %b0%b}' % (b'["]", ' * 200, b"]" * 200)
    assert parse_record(hidden)[0].code == "too_large"


@pytest.mark.parametrize(
    "unit", ["@a ", "@a@", "#", "#a…", "… ", "RT @a: ", "http://", "&a", "\u0301\u0316", "a-", ")"]
)
def test_repetitive_text_is_read_without_hanging(unit):
    for start in ("", "@", "#", "http://a.b/"):
        text = start + unit * (49_000 // len(unit))
        check_parses_soundly(json.dumps({"text": text}).encode())
