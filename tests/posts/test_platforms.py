"""Today's X, Telegram, Reddit, TikTok, and the newer shapes of Bluesky and Mastodon."""

import json

import pytest

from storyline.kafka.bundles import make_bundles
from storyline.posts.formats.native import encode_record
from storyline.posts.parse import parse_record
from storyline.posts.profiles import ProfileIndex
from storyline.posts.records import (
    AccountDeletion,
    Deletion,
    Engagement,
    Notice,
    Page,
    Post,
    Profile,
    Rejection,
)
from storyline.sources.files import ReadOptions, read_file
from tests.posts import examples
from tests.posts.examples import (
    ID,
    MASTODON,
    TIME,
    TIME_MS,
    graphql_page,
    graphql_tweet,
    parse,
    parse_one,
    tap,
    telegram_chat,
    v1,
)

FOG = ("https://example.org/fog",)
UNREADABLE = Notice("unreadable_value")


def read(path):
    return [
        (line, each) for line, raw in read_file(path, options=ReadOptions()) for each in parse_record(raw)
    ]


def test_graphql_limited_edited_and_deleted_tweets():
    quoted = {
        "result": {"__typename": "TweetWithVisibilityResults", "tweet": graphql_tweet("Fog", "1", "Bo")}
    }
    edited = graphql_tweet(
        id="3", edit_control={"initial_tweet_id": "2"}, quoted_status_result=quoted, views={"count": "9"}
    )
    lost = graphql_tweet("RT @Bo: gone", "4", legacy={"retweeted_status_result": {}})
    post, quote, repost = parse(graphql_page({"tweet": edited}, {"__typename": "TweetTombstone"}, lost))
    assert (post.id, post.edited_ms, post.quoted_id, post.engagement) == (
        "2",
        TIME_MS,
        "1",
        Engagement(3, views=9),
    )
    assert post.profiles == (Profile("ada", "7", "Ada Quill", location="Leeds", seen_ms=TIME_MS),)
    assert (quote.author, quote.text, repost.author, repost.repost_id) == ("bo", "Fog", "bo", "4")


def test_graphql_users_and_a_broken_tweet_among_others():
    user = graphql_tweet()["core"]["user_results"]["result"]
    profile, broken, post = parse(graphql_page(user, graphql_tweet(text=3), graphql_tweet()))
    assert (profile.handle, broken.code, post.id) == ("ada", "bad_field", ID)


@pytest.mark.parametrize(
    "record", [examples.APIFY, {"status": "success", "data": {"tweets": [examples.APIFY]}}]
)
def test_apify_and_twitterapi(record):
    post = parse_one(record)
    assert (post.platform, post.parent_id, post.engagement) == ("twitter", "1", Engagement(3))
    assert (post.profiles[0].name, post.cards) == ("Ada Quill", (Page(FOG[0], "Fog closes port"),))


def test_v2_with_the_names_for_posts():
    reference = [{"type": "retweeted", "id": "3"}]
    original = {"id": "3", "text": "Cut…", "username": "Bo", "note_post": {"text": "Cut no more"}}
    page = {
        "data": [{"id": ID, "text": "RT @Bo: Cut…", "username": "Ada", "referenced_posts": reference}],
        "includes": {
            "posts": [original | {"edit_history_post_ids": ["2", "3"], "public_metrics": {"repost_count": 4}}]
        },
    }
    post = parse_one(page)
    assert (post.id, post.text, post.author, post.reposted_by) == ("2", "Cut no more", "bo", "ada")
    assert (post.repost_id, post.engagement) == (ID, Engagement(reposts=4))


def test_telegram_desktop():
    post, forward, reply = parse(examples.TELEGRAM)
    assert (post.id, post.author, post.time_ms) == ("5/1", "id:5@t.me", TIME_MS)
    assert (post.links, post.engagement, post.profiles[0].name) == (
        ("http://example.org/fog",),
        Engagement(3),
        "Harbour News",
    )
    assert (forward.author, forward.reposted_by, forward.repost_id) == ("id:8@t.me", "id:5@t.me", "5/2")
    assert (reply.parent_id, reply.reply_to) == ("5/1", ("bo@t.me",))


@pytest.mark.parametrize("indent", [None, 1])
def test_a_whole_telegram_account_is_streamed_without_its_private_chats(tmp_path, indent):
    texts = [f'{n} {{"id": 1, "type": "message"}} ]}} é' for n in range(1500)]
    chats = [
        telegram_chat(*({"text": text} for text in texts)),
        telegram_chat({"text": "secret"}, type="personal_chat", id=6),
        telegram_chat({"text": "Last"}, id=7),
    ]
    export = {
        "about": "Your Telegram data",
        "contacts": {"list": [{"phone": "secret"}]},
        "chats": {"list": chats},
    }
    (path := tmp_path / "result.json").write_text(json.dumps(export, indent=indent))
    sent = [
        raw for bundle in make_bundles("a", read_file(path, options=ReadOptions())) for raw in bundle.records
    ]
    *posts, private, last = [record for raw in sent for record in parse_record(raw)]
    assert [(post.id, post.text) for post in posts] == [(f"5/{n}", text) for n, text in enumerate(texts, 1)]
    assert (private, last.id) == (Notice("private"), "7/1")
    assert max(map(len, sent)) < 40_000 and b"secret" not in b"".join(sent)


def test_a_broken_telegram_message_costs_only_itself(tmp_path):
    text = json.dumps(telegram_chat({"text": "a"}, {"text": "broken"}, {"text": "c"}), indent=1)
    (path := tmp_path / "result.json").write_text(text.replace('"broken"', "broken"))
    assert [(line, type(record)) for line, record in read(path)] == [(6, Post), (14, Rejection), (22, Post)]


def test_telethon():
    post = parse_one(examples.TELETHON)
    assert (post.id, post.author, post.time_ms, post.links) == (
        "6/9",
        "id:6@t.me",
        TIME_MS,
        ("http://example.org/fog",),
    )
    assert (post.reposted_by, post.repost_id, post.repost_ms) == ("id:5@t.me", "5/2", TIME_MS + 60_000)
    assert parse(examples.TELETHON | {"peer_id": {"_": "PeerUser", "user_id": 7}}) == [Notice("private")]
    assert parse({"_": "Channel", "id": 5, "title": "News", "username": "News"}) == [
        Profile("news@t.me", "5@t.me", "News")
    ]


def test_reddit_comment_in_a_listing():
    def listing(*things):
        return {
            "kind": "Listing",
            "data": {"children": [{"kind": kind, "data": data} for kind, data in things]},
        }

    replies = listing(("t1", examples.REDDIT), ("more", {"children": ["c9"]}))
    removed = examples.REDDIT | {"body": "[removed]", "replies": replies}
    gone, post, _ = parse([listing(("t1", removed))])
    assert (gone, post) == (Notice("removed"), parse_one(examples.REDDIT))
    assert (post.id, post.parent_id, post.time_ms, post.engagement) == (
        "t1_c2",
        "t3_s1",
        TIME_MS,
        Engagement(3),
    )
    assert post.text == "/u/Bo see the fog & snake_case\n#Heading"
    assert (post.mentions, post.links, post.hashtags) == (("bo@reddit.com",), FOG, ())


def test_tiktok():
    post = parse_one(examples.TIKTOK)
    assert (post.author, post.mentions, post.hashtags) == ("ada.q@tiktok.com", ("bo@tiktok.com",), ("fog",))
    assert (post.time_ms, post.engagement, post.profiles[0].name) == (
        TIME_MS,
        Engagement(3, views=50),
        "Ada Quill",
    )
    common = {"create_time": TIME_MS // 1000}
    video = parse_one(
        {"data": {"videos": [common | {"id": 9, "username": "ada", "video_description": "Fog"}]}}
    )
    comment = parse_one(common | {"cid": "8", "aweme_id": "9", "text": "Yes", "user": {"unique_id": "bo"}})
    assert (video.text, video.author, comment.author, comment.parent_id) == (
        "Fog",
        "ada@tiktok.com",
        "bo@tiktok.com",
        "9",
    )


def test_one_name_on_several_platforms_is_several_accounts():
    records = [v1(), examples.REDDIT, examples.TIKTOK | {"author": "ada"}, MASTODON]
    posts = [parse_one(record) for record in records]
    assert len({post.author for post in posts}) == len(posts)
    assert json.loads(encode_record(posts[1]))["author"] == "ada"
    assert parse_one({"id": 1, "text": "a", "author": "Ada", "platform": "reddit"}).author == posts[1].author


def test_tap():
    created, updated = parse_one(tap()), parse_one(tap("update"))
    assert created == parse_one(examples.jetstream())
    assert updated.edited_ms == 1_688_137_381_887
    assert parse(tap("delete")) == [Deletion(created.id)]
    identity = {"did": "did:plc:ada", "handle": "ada.example.org", "status": "active"}
    assert parse({"id": 2, "type": "identity", "identity": identity}) == [
        Profile("ada.example.org", "did:plc:ada")
    ]
    gone = {"id": 3, "type": "user", "user": identity | {"status": "deleted"}}
    assert parse(gone) == [AccountDeletion("id:did:plc:ada")]


def test_the_python_sdk_for_bluesky_gives_the_same_posts():
    item = examples.BLUESKY_FEED_ITEM | {"post": examples.BLUESKY_FEED_ITEM["post"] | {"likeCount": 3}}
    dump = json.dumps(item)
    for word in ("At", "Name", "Start", "End", "Count"):
        dump = dump.replace(f'{word}":', f'_{word.lower()}":')
    assert parse_record(dump.encode()) == parse(item)


def test_a_mastodon_user_is_one_account_from_any_server():
    local = parse_one(MASTODON | {"account": {"acct": "ada", "url": "https://social.example.org/@ada"}})
    remote = parse_one(
        MASTODON | {"account": {"acct": "ada@example.org", "url": "https://social.example.org/@ada"}}
    )
    assert local.author == remote.author == "ada@social.example.org"
    known = ProfileIndex(remote.profiles + local.profiles, ())
    assert known.renamed["@ada@example.org"] == "@ada@social.example.org"


def test_truth_social_quote():
    quoted = MASTODON | {"uri": "https://truthsocial.com/@bo/1", "content": "<p>Fog</p>"}
    content = (
        '<p><span class="quote-inline"><br/>RT: https://truthsocial.com/users/bo/statuses/1</span>Yes</p>'
    )
    post, quote = parse(MASTODON | {"content": content, "quote": quoted})
    assert (post.text, post.quoted_id, quote.text) == ("Yes", quoted["uri"], "Fog")


@pytest.mark.parametrize(
    ("record", "bad"),
    [
        (v1(), {"coordinates": {"coordinates": ["absent", "absent"]}}),
        (v1(), {"entities": {"hashtags": {}}}),
        (v1(), {"retweet_count": "100+"}),
        (v1(), {"created_at": "yesterday"}),
        (MASTODON, {"edited_at": "never"}),
        (MASTODON, {"language": ["en"]}),
        (examples.GNIP, {"geo": "absent"}),
        (examples.SNSCRAPE, {"place": 3}),
        (examples.APIFY, {"lang": {}}),
        (examples.REDDIT, {"edited": "no"}),
        (examples.TELETHON, {"media": "photo"}),
        (examples.TIKTOK, {"textLanguage": 0}),
        ({"text": "a", "time": TIME}, {"edited": "no"}),
    ],
)
def test_an_unreadable_optional_value_costs_only_itself(record, bad):
    assert parse(record | bad) == [parse_one(record), UNREADABLE]


def test_a_page_with_the_same_unreadable_value_in_every_tweet():
    page = {
        "data": [{"id": str(n), "text": "a", "referenced_tweets": {}} for n in range(100)],
        "includes": {},
    }
    records = parse(page)
    assert [post.id for post in records[:100]] == [str(n) for n in range(100)]
    assert records[100:] == [UNREADABLE] * 100
