"""What collectors save besides their usual shape: mixed sites, local times, data frames and whole answers."""

import csv
import io
import json
from datetime import UTC, datetime

import pytest

from storyline.posts.records import Notice, Profile
from tests.sources.reading import read, report_on, saved
from tests.sources.test_layouts import ID, LINK, TIME, TIME_MS, TWEET, URI

THREAD = "https://www.reddit.com/r/port/comments/1abcde/fog/"
MESSAGE = {"_": "Message", "id": 6, "peer_id": {"_": "PeerChannel", "channel_id": 5}, "date": TIME}
MESSAGE |= {"message": "Fog"}
VIEW = {"uri": URI, "author": {"did": "did:plc:ada"}, "record": {"text": "Fog", "createdAt": TIME}}


def read_table(folder, *rows):
    csv.writer(out := io.StringIO()).writerows([rows[0], *(row.values() for row in rows)])
    return read(saved(folder, out.getvalue()))


def read_json(folder, value):
    return read(saved(folder, json.dumps(value)))


@pytest.mark.parametrize(
    ("link", "author", "post_id"),
    [
        (TWEET, "ada", ID),
        (f"{THREAD}l3abcde/", "ada@reddit.com", "t1_l3abcde"),
        (THREAD, "ada@reddit.com", "c1f0c1f0c1f0"),
        ("https://m.facebook.com/1/posts/2", "ada@facebook.com", "c1f0c1f0c1f0"),
        ("https://www.youtube.com/watch?v=a", "ada@youtube.com", "c1f0c1f0c1f0"),
        ("https://forum.example.org/t/1", "ada@forum.example.org", "c1f0c1f0c1f0"),
    ],
)
def test_a_listening_tools_authors_keep_their_site(tmp_path, link, author, post_id):
    row = {"Url": link, "Author": "ada", "Full Text": "Fog", "Resource Id": "c1f0c1f0c1f0"}
    [post] = read_table(tmp_path, row)
    assert (post.author, post.id) == (author, post_id)


def test_a_shared_link_says_nothing_of_the_platform(tmp_path):
    [post] = read_table(tmp_path, {"author": "ada", "text": "Fog", "url": "https://youtu.be/abc"})
    assert post.author == "ada"


@pytest.mark.parametrize("reader", [read_table, read_json])
@pytest.mark.parametrize(
    ("name", "author"), [("Truth Social", "ada@truthsocial.com"), ("X", "ada"), ("iPhone", "ada")]
)
def test_a_named_platform_keeps_handles_apart(tmp_path, reader, name, author):
    assert reader(tmp_path, {"author": "ada", "text": "Fog", "platform": name})[0].author == author


@pytest.mark.parametrize(
    ("written", "minutes_late"),
    [
        ("2024-05-13 10:00:00", 0),
        ("13-May-2024 01:30PM", 0),
        ("2024-05-13 01:00", 0),
        ("2024-05-13 10:07:00", 127),  # no zone is that far off
        ("2024-05-13 08:30:00", 30),
        ("2024-05-13T10:00:00Z", 120),
        ("2024-05-13 10:00:00+00:00", 120),
        ("2024-05-13 10:00 AM GMT", 120),
        ("1715594400", 120),
    ],
)
def test_a_tweets_id_shows_the_zone_of_a_local_time(tmp_path, written, minutes_late):
    [post] = read_table(tmp_path, {"id": ID, "date": written, "text": "Fog"})
    assert post.time_ms == TIME_MS + 60_000 * minutes_late


def test_meltwaters_whole_text_beats_its_hit_sentence(tmp_path):
    [post] = read_table(tmp_path, {"Opening Text": "Fog again. Thick too.", "Hit Sentence": "... Thick too."})
    assert post.text == "Fog again. Thick too."


def test_a_reddit_table_reads_as_its_json_does(tmp_path):
    comment = {"id": "l3abcde", "author": "ada", "created_utc": 1715587200, "score": -2, "subreddit": "port"}
    comment |= {"parent_id": "t3_1abcde", "body": f"&gt; So\n\n#Big [page]({LINK}\\_b) for u/bo_ito & co"}
    removed = comment | {"body": "[removed]"}
    posts = read_table(tmp_path, comment, removed)
    assert posts == read_json(tmp_path, [comment, removed])
    assert (posts[0].links, posts[1]) == ((f"{LINK}_b",), Notice("removed"))


def test_objects_that_pandas_printed_in_cells_are_read(tmp_path):
    sent = datetime(2024, 5, 12, 8, tzinfo=UTC)
    forward = {"date": sent, "from_id": {"channel_id": 9}, "channel_post": 7, "psa": b"\xff"}
    [post] = read_table(tmp_path, MESSAGE | {"fwd_from": forward, "views": 10.0})
    assert (post.id, post.time_ms, post.repost_id) == ("9/7", TIME_MS - 86_400_000, "5/6")
    tweet = {"created_at": TIME, "id_str": ID, "text": "Fog", "user": {"id": 1, "screen_name": "ada"}}
    assert read_table(tmp_path, tweet) == read_json(tmp_path, tweet)
    private = MESSAGE | {"peer_id": {"_": "PeerUser", "user_id": 1}}
    assert read_table(tmp_path, private, MESSAGE)[0] == Notice("private")


def test_an_account_printed_in_a_cell_gives_its_handle(tmp_path):
    [post] = read_table(tmp_path, {"text": "Fog", "author": {"name": "Ada Reed", "username": "ada"}})
    assert (post.author, post.profiles) == ("ada", ())


@pytest.mark.parametrize(
    "record",
    [
        {"text": "Fog", "time": TIME, "user": {"id": "1", "screen_name": "ada"}},
        {"text": "Fog", "created_at": TIME, "user": {"id": "1", "handle": "ada"}},
        {"text": "Fog", "created_at": TIME, "user": {"name": "ada"}},
        {"full_text": "Fog", "created_at": TIME, "username": "ada", "entities": {"hashtags": []}},
        {"text": "Fog", "created_at": TIME, "author": "ada", "entities": {}},
        {"text": "Fog", "date": TIME, "screen_name": "ada", "public_metrics": {}},
        {"text": "Fog", "ts": TIME, "author_name": "ada"},
    ],
)
def test_keys_like_twitters_dont_hide_the_time_or_author(tmp_path, record):
    [post] = read_json(tmp_path, record)
    assert (post.time_ms, post.author) == (TIME_MS, "ada")


def test_an_envelopes_posts_and_accounts_are_both_read(tmp_path):
    channel = {"_": "Channel", "id": 5, "title": "Port", "usernames": [{"username": "port", "active": True}]}
    post, profile = read_json(tmp_path, {"users": [], "chats": [channel], "messages": [MESSAGE]})
    assert (post.author, profile) == ("id:5@t.me", Profile("port@t.me", "5@t.me", "Port"))


@pytest.mark.parametrize(("top", "parent"), [(None, None), (1, "5/3")])
def test_a_telegram_forums_topic_is_no_parent(tmp_path, top, parent):
    reply = {"forum_topic": True, "reply_to_msg_id": 3, "reply_to_top_id": top}
    assert read_json(tmp_path, MESSAGE | {"reply_to": reply})[0].parent_id == parent


@pytest.mark.parametrize(("sender", "post_id"), [("channel5", "5/1"), ("user5", None)])
def test_a_telegram_message_without_its_chat(tmp_path, sender, post_id):
    message = {"id": 1, "date_unixtime": "1715587200", "from_id": sender, "text": ["Fog ", {"text": "now"}]}
    [post] = read_json(tmp_path, message)
    assert (post.id, post.text, post.author, post.time_ms) == (post_id, "Fog now", "id:5@t.me", TIME_MS)


def test_a_bluesky_thread_and_a_list_of_records(tmp_path):
    replies = [{"notFound": True}, {"post": VIEW | {"uri": f"{URI}b"}}]
    thread = read_json(tmp_path, {"thread": {"post": VIEW, "replies": replies}})
    assert [post.id for post in thread] == [URI, f"{URI}b"]
    assert read_json(tmp_path, {"records": [{"uri": URI, "cid": "b", "value": VIEW["record"]}]}) == thread[:1]


def test_a_v2_page_without_includes_and_a_single_user(tmp_path):
    [post] = read_json(tmp_path, {"data": [{"id": ID, "text": "Fog"}], "meta": {"result_count": 1}})
    assert (post.platform, post.time_ms) == ("twitter", TIME_MS)
    user = {"id": "1", "username": "ada", "name": "Ada", "created_at": TIME, "public_metrics": {}}
    assert read_json(tmp_path, {"data": user}) == [Profile("ada", "1", "Ada")]


def test_the_report_names_the_format_in_an_envelope_and_what_it_lacks(tmp_path):
    path = saved(tmp_path, json.dumps({"data": {"id_str": "1", "full_text": "Fog", "entities": {}}}))
    assert report_on(path).endswith("each Twitter v1.1 tweet (the first has no time or author)")


def test_a_submission_without_a_body_and_a_link_in_brackets(tmp_path):
    submission = {
        "id": "1abcde",
        "created_utc": 1715587200,
        "subreddit": "port",
        "title": f"See ({LINK}_(b)).",
    }
    [post] = read_json(tmp_path, submission)
    assert (post.id, post.links) == ("t3_1abcde", (f"{LINK}_(b)",))


def test_gaps_are_counted_to_the_end_of_our_own_json(tmp_path):
    whole = {"text": "Fog " * 100, "time": TIME, "author": "ada"}
    records = [whole] * 300 + [whole | {"time": None}, {"text": "Fog"}, {"delete": "1"}, whole]
    path = saved(tmp_path, "\n".join(map(json.dumps, records)))
    assert "time from time (missing in 2), author from author (missing in 1)" in report_on(path)
