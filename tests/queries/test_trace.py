"""A trace's numbers against a plain count of the same records, and its bursts against planted ones."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from functools import cache
from random import Random

import numpy as np
import pytest

from storyline.exports.trace import draw_trace
from storyline.messages.errors import QueryError
from storyline.messages.queries import PostQuery
from storyline.messages.trace import TraceQuery
from storyline.queries.bursts import find_bursts, follow_texts
from storyline.queries.posts import list_posts
from storyline.queries.trace import trace_posts
from tests.memory import InMemoryPipeline, printed

START = datetime(2031, 3, 1, 9, 7, tzinfo=UTC)
HEADLINE = "Ferry owner paid for the holiday of the harbour master, leaked papers show"
WORDS = [f"w{number}" for number in range(400)]
MINUTE, DAY = 60_000, 86_400_000


def post(key, minutes, author, text, **fields):
    time = (START + timedelta(minutes=minutes)).isoformat()
    return {"id": key, "time": time, "author": author, "text": text, **fields}


@cache
def records():
    """Sixty days of talk, in which twelve accounts post one headline within eleven minutes."""
    random = Random(1)
    talk = [
        post(
            f"t{number}",
            number * 1441,
            f"user{number % 7}",
            f"ferry {' '.join(random.sample(WORDS, 8))}",
            engagement={"likes": number},
        )
        for number in range(60)
    ]
    ring = [
        post(f"r{number}", 30_000 + number, f"ring{number}", f"#tag{number} {HEADLINE}")
        for number in range(12)
    ]
    reposts = [
        talk[3] | {"reposted_by": handle, "repost_time": (START + timedelta(days=day)).isoformat()}
        for handle, day in (("user1", 5), ("fan", 70))
    ]
    parties = [
        {"profile": {"handle": f"user{number}", "attributes": {"party": "AB"[number % 2]}}}
        for number in range(6)
    ]
    others = [post("o", 5, "user0", "Nothing to do with it"), {"id": "u", "text": "an undated ferry"}]
    return talk + ring, [*talk, *ring, *reposts, *parties, *others]


@cache
def loaded():
    return InMemoryPipeline(records()[1]).loaded()


def opened(**fields):
    return list_posts(loaded(), PostQuery("ferry", **fields)).count


def test_the_numbers_are_those_of_the_records():
    posts, trace = records()[0], trace_posts(loaded(), TraceQuery("ferry"))
    assert (trace.count, trace.reposts, trace.undated, trace.authorless) == (73, 2, 1, 1)
    assert (trace.first.id, trace.tied, trace.dates_only) == ("t0", 0, False)
    assert {each.handle: each.posts for each in trace.authors if each.posts} == Counter(
        each["author"] for each in posts
    )
    user, fan = ({each.handle: each for each in trace.authors}[handle] for handle in ("user1", "fan"))
    assert (user.reposts, user.engagement) == (1, {"likes": sum(range(1, 60, 7))})
    assert (user.first, user.last) == tuple(START + timedelta(minutes=1441 * day) for day in (1, 57))
    assert (fan.posts, fan.reposts, fan.engagement, fan.first) == (0, 1, {}, START + timedelta(days=70))
    (burst,), (copies,) = trace.bursts, trace.copies
    assert (burst.accounts, burst.same_text, burst.last - burst.first) == (12, 12, timedelta(minutes=11))
    assert (burst.post.id, copies.post.id, copies.posts, copies.accounts) == ("r0", "r0", 12, 12)


def test_every_number_opens_its_posts():
    trace = trace_posts(loaded(), TraceQuery("ferry"))
    assert sum(each.posts for each in trace.timeline) + trace.undated == trace.count == opened()
    assert sum(each.reposts for each in trace.timeline) == trace.reposts
    for each in trace.timeline:
        assert opened(since=each.since.isoformat(), until=each.until.isoformat()) == each.posts
    for each in trace.bursts:
        assert opened(since=each.first.isoformat(), until=each.until.isoformat()) == each.posts
    for each in trace.copies:
        assert opened(copies_of=each.post.id) == each.posts
    for each in trace.authors:
        assert (opened(authors=(each.handle,)), opened(reposters=(each.handle,))) == (
            each.posts,
            each.reposts,
        )


def test_a_period_limits_reposts_too():
    trace = trace_posts(loaded(), TraceQuery("ferry", until="2031-04-01"))
    assert trace.reposts == 1 and "fan" not in {each.handle for each in trace.authors}
    assert [opened(reposters=(handle,), until="2031-04-01") for handle in ("user1", "fan")] == [1, 0]


def test_authors_are_grouped_by_an_attribute_whatever_page_is_shown():
    trace = trace_posts(loaded(), TraceQuery("ferry", by="Party", limit=1))
    assert {each.value: (each.accounts, each.posts) for each in trace.groups} == {
        "A": (3, 26),
        "B": (3, 26),
        None: (14, 20),
    }
    assert (trace.author_count, trace.authors[0].group, trace.attributes) == (20, "B", ["party"])
    with pytest.raises(QueryError, match="They have party"):
        trace_posts(loaded(), TraceQuery("ferry", by="state"))


def test_the_terminal_says_what_first_means_and_marks_the_burst_on_the_timeline():
    text = printed(draw_trace(trace_posts(loaded(), TraceQuery("ferry"))))
    assert "First in these posts. It may have begun elsewhere." in text
    assert "─A─" in text and "█" in text
    assert "A  22 Mar 2031 05:07 to 05:18: 12 accounts in 11 minutes, 12 posts; all had this text" in text


def test_dates_without_a_time_of_day_make_no_burst_at_midnight_and_show_no_clock():
    def day(number, count):
        date = f"{START + timedelta(days=number):%Y-%m-%d}"
        return [
            {"id": f"{number}-{at}", "time": date, "author": f"a{at}", "text": f"ferry {at}"}
            for at in range(count)
        ]

    steady = [each for number in range(40) for each in day(number, 6)]
    trace = trace_posts(InMemoryPipeline(steady).loaded(), TraceQuery("ferry", bins=1000))
    assert (trace.dates_only, trace.tied, trace.bursts, len(trace.timeline)) == (True, 5, [], 40)
    assert "00:00" not in printed(draw_trace(trace)) and "one of 6 with the same day" in printed(
        draw_trace(trace)
    )
    (burst,) = trace_posts(InMemoryPipeline(steady, day(50, 80)).loaded(), TraceQuery("ferry")).bursts
    assert (burst.posts, burst.first, burst.until - burst.first) == (80, burst.last, timedelta(days=1))


def test_a_post_far_from_the_rest_has_a_bin_of_its_own():
    posts = [post(f"p{at}", at, "a", f"ferry {at}") for at in (-(10**6), *range(60))]
    trace = trace_posts(InMemoryPipeline(posts).loaded(), TraceQuery())
    assert [each.posts for each in trace.timeline if each.outlying] == [1] and len(trace.timeline) > 20


@pytest.mark.parametrize(
    "posts", [[], [{"text": "ferry"}], [{"text": "ferry", "time": "9999-12-31T23:59:59Z"}]]
)
def test_too_little_to_trace_is_no_error(posts):
    trace = trace_posts(InMemoryPipeline([{"text": "other"}, *posts]).loaded(), TraceQuery("ferry"))
    assert trace.count == len(posts) and printed(draw_trace(trace)).startswith(f"{len(posts)} post")


@pytest.mark.parametrize(("size", "resolution"), [(30, 1000), (1000, MINUTE), (1000, DAY), (20_000, MINUTE)])
def test_steady_traffic_seldom_has_a_burst(size, resolution):
    random, span = np.random.default_rng(0), 30 * DAY
    runs = (np.sort(random.integers(0, span, size)) // resolution * resolution for _ in range(100))
    assert sum(len(find_bursts(times, span_ms=span, resolution_ms=resolution)) > 0 for times in runs) <= 5


def test_a_wave_of_one_text_is_one_burst_until_it_pauses_for_half_an_hour():
    minutes = [0, 40, 41, 42, 50, 60, 61, 62, 70, 85, 116]
    texts = np.array([7, 7, 7, 7, 3, 7, 7, 7, 3, 7, 7], np.int32)
    bursts, times = np.array([[1, 3], [5, 7]]), np.array(minutes) * MINUTE
    assert follow_texts(bursts, times, texts).tolist() == [[1, 9]]
    assert follow_texts(bursts, times, np.arange(11, dtype=np.int32)).tolist() == bursts.tolist()


def test_bursts_within_a_busy_week_are_found_and_the_week_is_not():
    random = np.random.default_rng(0)
    planted = [day * DAY + np.arange(30) * MINUTE for day in (102, 105)]
    noise = [random.integers(0, 1000 * DAY, 20), random.integers(100 * DAY, 107 * DAY, 60)]
    times = np.sort(np.concatenate(planted + noise))
    found = times[find_bursts(times, span_ms=1000 * DAY, resolution_ms=1)]
    assert np.abs(found - [each[[0, -1]] for each in planted]).max() < 60 * MINUTE  # a stray post may join
