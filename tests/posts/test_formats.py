import json

import pytest

from storyline.posts.identity import copy_rank, post_key
from storyline.posts.parse import parse_record
from storyline.posts.records import Deletion, Follow, Notice, Post, Profile
from tests.posts import examples
from tests.posts.examples import ID, TIME, TIME_MS, jetstream, parse, parse_one, v1

FOG = ("https://example.org/fog",)


def test_own_post():
    assert parse_one(examples.OWN) == Post(
        text="@Bo fog",
        id="2",
        time_ms=TIME_MS,
        author="ada",
        lang="en",
        names=("Bo Reed",),
        hashtags=("fog",),
        mentions=("bo",),
        links=FOG,
        lat=53.8,
        lon=-1.55,
        reply_to=("bo",),
        profiles=(Profile("ada", "7", seen_ms=TIME_MS),),
    )


def test_own_post_needs_only_names():
    assert parse_one({"names": ["Ada Quill", " Bo Reed"]}) == Post(names=("Ada Quill", "Bo Reed"))


@pytest.mark.parametrize("change", [{"mood": 3}, {"lat": "53.8"}, {"names": "Bo Reed"}])
def test_own_post_with_an_extra_key_or_a_value_as_text(change):
    own = {key: value for key, value in examples.OWN.items() if key != "profiles"}
    assert parse_one(own | change) == parse_one(own)


def test_flat_object_with_other_keys():
    post = parse_one({"Tweet Text": "Fog", "user": {"username": "Ada"}, "created_at": TIME, "tweet_id": 2})
    assert post == Post("Fog", "2", TIME_MS, "ada")


def test_v1_retweet_stands_for_the_whole_original_and_brings_its_quote():
    post, quoted = parse(examples.V1_RETWEET_OF_QUOTE)
    assert (post.id, post.author, post.repost, post.reposted_by) == ("2", "ada", True, "cy")
    assert post.text.startswith("The whole of what @Bo said #Fog")
    assert (post.hashtags, post.mentions, post.links, post.reply_to) == (("fog",), ("bo",), FOG, ())
    assert post.profiles[:2] == (
        Profile("ada", "7", "Ada Quill", location="Leeds", seen_ms=TIME_MS),
        Profile("bo", "8", "Bo Reed", seen_ms=TIME_MS),
    )
    assert (quoted.id, quoted.author, quoted.text, quoted.repost) == ("1", "bo", "Fog again", False)


@pytest.mark.parametrize(
    "fields",
    [
        {"full_text": "All of it"},
        {"extended_tweet": {"full_text": "All of it"}},
        {"note_tweet": {"text": "All of it"}},
    ],
)
def test_v1_long_text(fields):
    assert parse_one(v1("All…", **fields)).text == "All of it"


def test_v1_trimmed_user_is_known_by_number_until_a_mention_gives_the_handle():
    assert parse_one(v1() | {"user": {"id": 7}}).author == "id:7"
    mention = {"user_mentions": [{"id": 7, "screen_name": "Ada"}]}
    original = v1(id="1") | {"user": {"id": 7}}
    retweet = parse_one(
        v1("RT @Ada: Hello", entities=mention, retweeted_status=original) | {"user": {"id": 9}}
    )
    assert (retweet.author, retweet.reposted_by) == ("id:7", "id:9")
    assert [(profile.handle, profile.id) for profile in retweet.profiles] == [("ada", "7")]


def test_v1_links_without_expansion_or_of_own_media():
    entities = {"urls": [{"url": "http://t.co/abcdefgh", "expanded_url": None}], "media": [{"url": "x"}]}
    post = parse_one(v1("http://t.co/abcdefgh http://t.co/mediamedia", entities=entities))
    assert post.links == ("http://t.co/abcdefgh",)


def test_v1_coordinates_are_longitude_first():
    post = parse_one(v1(coordinates={"coordinates": [-1.55, 53.8]}))
    assert (post.lat, post.lon) == (53.8, -1.55)


@pytest.mark.parametrize(
    "record", [{"id": int(ID), "text": "a"}, {"id": int(ID), "text": "a", "user": {"id": 7}}]
)
def test_id_above_2_to_the_53_is_exact_and_gives_the_time(record):
    post = parse_one(record)
    assert (post.id, post.time_ms) == (ID, TIME_MS)


def test_v2_page():
    retweet, edited, orphan = parse(examples.V2_PAGE)
    assert (retweet.id, retweet.text, retweet.author, retweet.reposted_by) == (
        "2",
        "Cut no more",
        "ada",
        "cy",
    )
    assert (edited.id, edited.edited_ms, edited.lat, edited.lon) == ("4", TIME_MS, 53.8, -1.55)
    assert (edited.text[:21], edited.reply_to, edited.links) == ("@gone short no longer", ("gone",), ())
    assert (orphan.id, orphan.text, orphan.author, orphan.reposted_by) == ("6", "gone", "lost", "id:10")


def test_v2_page_of_followers():
    page = {
        "data": [{"id": "8", "username": "Bo"}],
        "__twarc": {"url": "https://api.x.com/2/users/7/followers"},
    }
    assert parse(page) == [Profile("bo", "8"), Follow("bo", "id:7")]


@pytest.mark.parametrize(
    "record", [examples.GNIP, examples.DATASIFT, json.dumps(examples.DATASIFT), examples.TWITWI]
)
def test_retweets_of_other_collectors(record):
    post = parse_one(record)
    assert (post.id, post.time_ms, post.author, post.reposted_by) == ("2", TIME_MS, "ada", "cy")
    assert (post.text, post.hashtags, post.mentions) == ("Cut no more #Fog", ("fog",), ())


@pytest.mark.parametrize("record", [examples.SNSCRAPE, examples.TWINT])
def test_scrapers(record):
    post = parse_one(record)
    assert (post.id, post.time_ms, post.author, post.links, post.repost) == ("2", TIME_MS, "ada", FOG, False)
    assert (post.profiles[0].id, post.profiles[0].name) == ("7", "Ada Quill")


def test_bluesky_offsets_count_bytes():
    post = parse_one(jetstream())
    assert (post.id, post.author, post.lang) == (
        "at://did:plc:ada/app.bsky.feed.post/k",
        "id:did:plc:ada",
        "en",
    )
    assert (post.mentions, post.hashtags, post.links) == (("bo.example.org",), ("fog",), FOG)


def test_bluesky_repost_event_gives_way_to_the_original():
    original = parse_one(jetstream())
    repost = parse_one(
        jetstream("app.bsky.feed.repost", {"subject": {"uri": original.id}}) | {"did": "did:plc:cy"}
    )
    assert (post_key(repost), repost.author, repost.reposted_by) == (
        original.id,
        original.author,
        "id:did:plc:cy",
    )
    assert copy_rank(repost) < copy_rank(original)


def test_bluesky_feed_item():
    post, quoted = parse(examples.BLUESKY_FEED_ITEM)
    assert (post.author, post.reposted_by) == ("ada.example.org", "cy.example.org")
    assert (quoted.author, quoted.text) == ("bo.example.org", "Fog again")


def test_mastodon():
    post = parse_one({"content": "", "account": {"acct": "cy@example.town"}, "reblog": examples.MASTODON})
    assert post.text == "@bo fog & rain\n#Fog\n\nhttps://example.org/fog"
    assert (post.id, post.author) == (examples.MASTODON["uri"], "ada@example.social")
    assert (post.reply_to, post.hashtags, post.links) == (("bo@example.town",), ("fog",), FOG)
    assert (post.reposted_by, post.profiles[0].name) == ("cy@example.town", "Ada Quill")


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        ({"delete": "2"}, Deletion("2")),
        ({"delete": {"status": {"id": int(ID), "user_id": 7}}}, Deletion(ID)),
        ({"id": "2", "action": "delete", "reason": "protected"}, Deletion("2")),
        ({"verb": "delete", "object": {"id": "tag:search.twitter.com,2005:2"}}, Deletion("2")),
        ({"interaction": {}, "deleted": True, "twitter": {"id": "2"}}, Deletion("2")),
        (jetstream(operation="delete"), Deletion("at://did:plc:ada/app.bsky.feed.post/k")),
        ({"limit": {"track": 3}}, Notice("limit")),
        ({"warning": {"code": "FALLING_BEHIND"}}, Notice("warning")),
        ({"meta": {"result_count": 0}}, Notice("empty_page")),
        (jetstream("app.bsky.feed.like", {}), Notice("activity")),
        (
            {"screen_name": "Ada", "id": 7, "name": "A", "verified": True},
            Profile("ada", "7", "A", verified=True),
        ),
        ({"screen_name": "Ada", "id": 7, "status": {"text": "Her last tweet"}}, Profile("ada", "7")),
        ({"follower": "@Ada", "followed": 8}, Follow("ada", "id:8")),
        (
            jetstream("app.bsky.graph.follow", {"subject": "did:plc:bo"}),
            Follow("id:did:plc:ada", "id:did:plc:bo", "at://did:plc:ada/app.bsky.graph.follow/k"),
        ),
    ],
)
def test_records_that_are_not_posts(record, expected):
    assert parse(record) == [expected]


@pytest.mark.parametrize(
    ("raw", "texts"),
    [
        (b'\xef\xbb\xbf{"text": "a"}', ["a"]),
        (b'{"text": "a", "lat": NaN},', ["a"]),
        (rb'{"text": "cut \ud83d"}', ["cut \ufffd"]),
        (b'{"text": "a"}{"text": "b"}', ["a", "b"]),
        (b'{"statuses": [{"text": "a"}, {"text": "b"}], "search_metadata": {}}', ["a", "b"]),
    ],
)
def test_json_as_programs_write_it(raw, texts):
    assert [post.text for post in parse_record(raw)] == texts


@pytest.mark.parametrize(
    ("raw", "code", "words"),
    [
        (b'{"text": "cut of', "malformed", "not valid JSON"),
        (b'{"text": "caf\xe9"}', "encoding", "--encoding cp1252"),
        (b'{"text": null}', "empty", '"text" or "names"'),
        (b'{"text": "a", "time": "soon"}', "bad_time", "'soon'"),
        (b'{"text": "a", "user": {"screen_name": 3}}', "bad_field", "$.user.screen_name"),
        (b'{"day": "Monday", "count": 3}', "unknown_format", "found the keys day, count"),
        (b'{"data": [{"tweet_count": 3}], "__twarc": {}}', "unknown_format", "counts of tweets"),
        (b"593890072310120449", "unknown_format", "an id alone"),
    ],
)
def test_rejections_say_why(raw, code, words):
    [rejection] = parse_record(raw)
    assert (rejection.code, rejection.record) == (code, raw.decode(errors="replace"))
    assert words in rejection.reason


def test_blank_line_is_a_notice():
    assert parse_record(b" \r\n") == parse_record(b"") == [Notice("blank")]
