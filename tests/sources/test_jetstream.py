import json
import threading
from contextlib import closing
from urllib.parse import parse_qs, urlsplit

import pytest

from storyline.posts.parse import parse_record
from storyline.sources.jetstream import UnreachableStream, follow, subscription_url
from tests.posts.examples import jetstream
from tests.sources.replaying import replaying

START_US = 1_700_000_000_000_000


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def collect(url, until, cursor=None):
    received, stop = [], threading.Event()
    for batch in follow(url, cursor=cursor, stop=stop):
        received += batch
        if received and json.loads(received[-1][1]) == until:
            stop.set()
    return received


def posts(count):
    return [jetstream(record={"text": str(n)}, time_us=START_US + n * 1_500_000) for n in range(count)]


def test_resumes_after_a_dropped_connection_and_a_busy_server():
    events = posts(8)
    with replaying(events, drop_after=5, refusals=[None, 503]) as (url, queries):
        received = collect(url, events[-1])
    assert "".join(parse_record(raw)[0].text for _, raw in received) == "01234" + "34567"
    assert [query.get("cursor") for query in queries] == [None, [str(events[4]["time_us"] - 2_000_000)]]
    cursors = [cursor for cursor, _ in received]
    assert (cursors, cursors[-1]) == (sorted(cursors), events[-1]["time_us"])


def test_starts_just_before_a_saved_cursor():
    events = posts(8)
    with replaying(events) as (url, _):
        received = collect(url, events[-1], cursor=events[6]["time_us"])
    assert [json.loads(raw) for _, raw in received] == events[5:]


def test_a_quiet_stream_gives_empty_batches():
    with replaying([]) as (url, _), closing(follow(url, cursor=None, stop=threading.Event())) as batches:
        assert [next(batches), next(batches)] == [[], []]


def test_a_refused_subscription_is_an_error():
    with replaying([], refusals=[400]) as (url, _), pytest.raises(UnreachableStream, match="HTTP 400"):
        collect(url, None)


def test_the_users_filters_are_kept():
    url = subscription_url("wss://example.org?wantedCollections=a.b.*&cursor=5&compress=true", 9_000_000)
    assert url == "wss://example.org/subscribe?wantedCollections=a.b.%2A&cursor=7000000"
    assert parse_qs(urlsplit(subscription_url("wss://example.org/subscribe", None)).query) == {
        "wantedCollections": ["app.bsky.feed.post", "app.bsky.feed.repost", "app.bsky.graph.follow"]
    }


def test_replays_the_sample_events(shared_data):
    events = list(
        map(json.loads, (shared_data / "formats/bluesky/expected_v1.jsonl").read_bytes().splitlines())
    )
    with replaying(events, drop_after=60) as (url, _):
        received = collect(url, events[-1])
    assert [json.loads(raw) for raw in dict.fromkeys(raw for _, raw in received)] == events


@pytest.mark.parametrize("in_url", [False, True])
def test_a_cursor_older_than_the_server_keeps_is_reported(in_url, caplog):
    events, cursor = posts(2), START_US - 3_600_000_000
    with replaying(events) as (url, _):
        received = collect(url + f"?cursor={cursor}" * in_url, events[-1], None if in_url else cursor)
    gap, *rest = (parse_record(raw)[0] for _, raw in received)
    assert [post.text for post in rest] == ["0", "1"]
    assert gap.code == "expired" and "from 2023-11-14T21:13:20Z to 2023-11-14T22:13:20Z" in gap.reason
    assert gap.reason in caplog.text
