"""Whose ids a post has, what it refers to, and what must be retracted or never kept."""

import json

import pytest

from storyline.kafka.bundles import make_bundles
from storyline.posts.formats.native import encode_record
from storyline.posts.parse import parse_record
from storyline.posts.records import (
    AccountDeletion,
    Deletion,
    Engagement,
    Follow,
    LocationDeletion,
    Notice,
    Post,
    Profile,
)
from storyline.sources.files import ReadOptions, read_file
from tests.posts import examples
from tests.posts.examples import ID, MASTODON, TIME, TIME_MS, jetstream, parse, parse_one, v1

LATER_ID, LATER_MS = str(int(ID) + (60_000 << 22)), TIME_MS + 60_000


def read_text(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    return [raw for _, raw in read_file(tmp_path / name, options=ReadOptions())]


@pytest.mark.parametrize(
    "record",
    [
        Post(
            "a", "2", TIME_MS, platform="twitter", parent_id="1", quoted_id="0", engagement=Engagement(0, 2)
        ),
        Post("a", ID, TIME_MS, repost=True, reposted_by="cy", repost_id=LATER_ID, repost_ms=LATER_MS),
        Post("a", ID),
        Deletion("2", "ada"),
        AccountDeletion("id:7"),
        LocationDeletion("id:7", int(ID)),
        Follow("ada", "bo", "f1"),
        Profile("ada", attributes=(("party", "Green"), ("seat", "Leeds"))),
    ],
)
def test_our_own_json_carries_every_field(record):
    assert parse_record(encode_record(record)) == [record]


@pytest.mark.parametrize(
    ("fields", "platform", "time_ms"),
    [
        ({"id": ID, "time": TIME}, "twitter", TIME_MS),
        ({"id": ID, "time": "2015-04-30"}, "twitter", TIME_MS),
        ({"id": ID, "time": "2024-01-01"}, None, 1_704_067_200_000),
        ({"id": ID}, None, TIME_MS),
        ({"tweet_id": ID}, "twitter", TIME_MS),
        ({"id": ID, "platform": "twitter"}, "twitter", TIME_MS),
        ({"id": ID, "platform": "own"}, None, None),
        ({"id": "1", "platform": "twitter"}, None, None),
        ({"id": "9928565765050508"}, None, None),
        ({"id": "7368412345678901234"}, None, None),
        ({"id": MASTODON["uri"]}, "mastodon", None),
        ({"id": "at://did:plc:ada/app.bsky.feed.post/k"}, "bluesky", None),
    ],
)
def test_an_id_is_a_platforms_only_on_evidence(fields, platform, time_ms):
    post = parse_one({"text": "a"} | fields)
    assert (post.platform, post.time_ms) == (platform, time_ms)


def test_a_retweet_keeps_its_own_id_and_time_and_the_originals_counts(tmp_path):
    original = v1(favorite_count=5, retweet_count="2", in_reply_to_status_id=9)
    tweet = parse_one(v1("RT @Ada: Hello", LATER_ID, "Cy", created_at=None, retweeted_status=original))
    assert (tweet.parent_id, tweet.engagement) == ("9", Engagement(likes=5, reposts=2))
    table = f"id,date,user,text,retweeted_id\n{LATER_ID},30/4/2015 21:31,cy,RT @Ada: Hello,{ID}\n"
    [row] = parse_record(*read_text(tmp_path, "a.csv", table))
    for post in (tweet, row):
        assert (post.platform, post.id, post.time_ms) == ("twitter", ID, TIME_MS)
        assert (post.reposted_by, post.repost_id, post.repost_ms) == ("cy", LATER_ID, LATER_MS)


def test_v2_references_and_counts():
    references = [{"type": "replied_to", "id": "1"}, {"type": "quoted", "id": "2"}]
    counts = {"like_count": 1, "retweet_count": 2, "reply_count": 3, "quote_count": 4, "impression_count": 5}
    post = parse_one({"id": ID, "text": "a", "referenced_tweets": references, "public_metrics": counts})
    assert (post.parent_id, post.quoted_id, post.engagement) == ("1", "2", Engagement(1, 2, 3, 4, 5))


def test_bluesky_references():
    parent, quoted = (f"at://did:plc:bo/app.bsky.feed.post/{key}" for key in "pq")
    record = {
        "text": "a",
        "reply": {"parent": {"uri": parent}},
        "embed": {"record": {"record": {"uri": quoted}}},
    }
    post = parse_one(jetstream(record=record))
    assert (post.platform, post.parent_id, post.quoted_id) == ("bluesky", parent, quoted)


def test_a_mastodon_thread():
    post = parse_one(MASTODON | {"in_reply_to_id": "1", "in_reply_to_account_id": "7", "favourites_count": 3})
    assert (post.parent_id, post.engagement) == ("https://example.social/users/Ada/statuses/1", Engagement(3))


@pytest.mark.parametrize(
    ("event", "expected"),
    [
        ({"delete": {"tweet": {"id": ID, "author_id": "7"}, "event_at": TIME}}, Deletion(ID)),
        ({"drop": {"tweet": {"id": ID}}}, Deletion(ID)),
        ({"drop": {"status": {"id": int(ID)}}}, Deletion(ID)),
        ({"delete": {"favorite": {"id": "5", "tweet_id": ID}}}, Notice("delete")),
        *(
            ({"scrub_geo": fields}, LocationDeletion("id:7", int(ID)))
            for fields in (
                {"user_id": 7, "up_to_status_id": int(ID)},
                {"user_id_str": "7", "up_to_status_id": int(ID) - 4, "up_to_status_id_str": ID},
                {"user": {"id": "7"}, "up_to_tweet_id": ID, "event_at": TIME},
            )
        ),
        ({"user_delete": {"id": 7, "timestamp_ms": "1"}}, AccountDeletion("id:7")),
        *(
            ({f"user_{k}": {"user": {"id": "7"}}}, AccountDeletion("id:7"))
            for k in ("delete", "protect", "suspend")
        ),
        *(({k: {"tweet": {"id": ID}}}, Notice(k)) for k in ("undrop", "withheld", "tweet_edit")),
        *(({k: {"user": {"id": "7"}}}, Notice(k)) for k in ("user_undelete", "user_profile_modification")),
    ],
)
def test_compliance_events(event, expected):
    assert parse({"data": event}) == parse(event) == [expected]


@pytest.mark.parametrize(
    ("status", "expected"),
    [("deleted", AccountDeletion("id:did:plc:ada")), ("deactivated", Notice("account"))],
)
def test_a_bluesky_account_that_is_gone(status, expected):
    event = {
        "did": "did:plc:ada",
        "time_us": 1,
        "kind": "account",
        "account": {"active": False, "status": status},
    }
    assert parse(event | {"time_us": TIME_MS * 1000}) == [expected]


def test_an_unfollow_and_a_deleted_repost_name_what_they_undo():
    follow = parse_one(jetstream("app.bsky.graph.follow", {"subject": "did:plc:bo"}))
    repost = parse_one(jetstream("app.bsky.feed.repost", {"subject": {"uri": "at://did:plc:bo/p/q"}}))
    assert parse(jetstream("app.bsky.graph.follow", operation="delete")) == [Deletion(follow.id)]
    assert parse(jetstream("app.bsky.feed.repost", operation="delete")) == [Deletion(repost.repost_id)]


def test_a_facet_says_nothing_of_whose_a_handle_is():
    assert parse_one(jetstream()).profiles == ()
    assert [p.handle for p in parse(examples.BLUESKY_FEED_ITEM)[0].profiles] == [
        "ada.example.org",
        "cy.example.org",
    ]


@pytest.mark.parametrize("visibility", ["direct", "private"])
def test_private_statuses_are_tallied_and_their_text_is_never_sent(visibility):
    secret = {"visibility": visibility, "content": "secret", "uri": "u", "account": MASTODON["account"]}
    statuses = [secret, MASTODON | {"reblog": secret}, MASTODON | {"quote": {"quoted_status": secret}}]
    lines = [*map(json.dumps, statuses), json.dumps(secret)[:-9]]
    [bundle] = make_bundles("a", enumerate(map(str.encode, lines)))
    sent = bundle.records
    *notices, post, quoted, broken = [record for raw in sent for record in parse_record(raw)]
    assert [*notices, quoted] == [Notice("private")] * 3
    assert (post.id, broken.code) == (MASTODON["uri"], "malformed")
    assert b"secret" not in b"".join(sent)
