"""Ids and text against twarc's flattening of v2 and twitwi's normalising of v1.1."""

import gzip
import html
import json
import re
from unicodedata import normalize

import pytest
from twarc.expansions import ensure_flattened
from twitwi import normalize_tweet

from storyline.posts.parse import parse_record
from tests.posts.fuzzing import SCALE

RETWEET_MARKS = re.compile(r"^(?:RT (?:@\w+ ?:?|\w{1,15}:)\s*)+")


def lines(path):
    data = path.read_bytes()
    return [
        line
        for line in (gzip.decompress(data) if path.suffix == ".gz" else data).split(b"\n")
        if line.strip()
    ]


def plain(text):
    return normalize("NFC", html.unescape(text)).replace("\xa0", " ").strip()


def twarc_expects(tweet):
    """(id, text) of the tweet or its original, and of what that quotes."""

    def referenced(source, kind):
        return next(
            (r for r in source.get("referenced_tweets", []) if r["type"] == kind and "text" in r), None
        )

    original = referenced(tweet, "retweeted") or tweet
    for found in filter(None, [original, referenced(original, "quoted")]):
        first_id = found.get("edit_history_tweet_ids", [found["id"]])[0]
        yield first_id, plain(found["text"])


def test_v2_agrees_with_twarc(shared_data):
    compared = 0
    for path in sorted((shared_data / "formats/v2").glob("*.jsonl*")):
        if path.stem in ("counts", "users", "tweets_compliance"):
            continue
        for line in filter(lambda line: line.rstrip().endswith(b"}"), lines(path)):
            expected = [post for tweet in ensure_flattened(json.loads(line)) for post in twarc_expects(tweet)]
            assert [(post.id, post.text) for post in parse_record(line)] == expected, path.name
            compared += len(expected)
    assert compared == 357


def words(text):
    """twitwi expands links in the text and appends what is quoted; the words between links must agree."""
    return re.sub(r"https?://\S*", " ", RETWEET_MARKS.sub("", plain(text))).split()


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("formats/v1_and_gnip/original_format_examples.json", 25),
        ("tweets/uk2015/tweets.20150430-223406.json.gz", 20_000),
    ],
)
def test_v1_agrees_with_twitwi(shared_data, name, count):
    tweets = lines(shared_data / name)[:: 1 if SCALE > 1 else 1 + count // 4000]
    for line in tweets:
        theirs, ours = normalize_tweet(json.loads(line)), parse_record(line)[0]
        if ours.id is None:  # a retweet made by hand, which twitwi takes for a post of its own
            assert re.match(r"(RT @\w+: )?RT " if theirs["retweeted_id"] else "RT ", theirs["text"])
        else:
            assert ours.id == (theirs["retweeted_id"] or theirs["id"])
            assert ours.author == (theirs["retweeted_user"] or theirs["user_screen_name"]).lower()
        expected = words(theirs["text"].split("« ")[0] if theirs["quoted_id"] else theirs["text"])
        assert words(ours.text) == expected
    assert len(tweets) >= min(count, 3000)
