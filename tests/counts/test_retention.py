import numpy as np
import pytest
from msgspec import to_builtins

from storyline.counts import compaction
from storyline.counts.cooccurrence import count_cooccurrences, sum_counts
from storyline.counts.segment import merge_segments
from storyline.tallies import Tallies
from tests.counts.test_ingest import counts_of, messy_stream
from tests.memory import NOW_MS, InMemoryPipeline, ask, batch_of

DAY_S = 86_400
START_S = 1_500_000_000


def post(day, **fields):
    return {"id": f"p{day}", "time": START_S + day * DAY_S, "names": ["Ann", f"Bob {day}"]} | fields


def kept(memory):
    return {memory.post(slot).key for slot in memory.bodies}


def dated_stream(random):
    stream, survivors = messy_stream(random)
    days = {record["id"]: int(random.integers(60)) for record in stream if "id" in record}
    for record in stream:
        if "id" in record:
            record["time"] = START_S + DAY_S * days[record["id"]]
    first = sorted(days.values())[-3] - 20
    return stream, [record for record in survivors if days[record["id"]] >= first]


def test_any_order_cuts_restarts_and_rewrites_give_the_posts_of_the_window():
    for seed in range(15):
        random = np.random.default_rng(seed)
        stream, survivors = dated_stream(random)
        clean, messy = InMemoryPipeline(survivors), InMemoryPipeline(window="20d")
        for part in np.array_split(random.permutation(len(stream)), random.integers(1, 25)):
            messy.add(batch_of([stream[i] for i in part]))
            if (dice := random.random()) < 0.3:
                messy.restart()
            elif dice < 0.6 and messy.segments:
                messy.compact(forget=dice < 0.45)
        assert messy.digest == clean.digest != 0
        assert counts_of(messy) == counts_of(clean)
        assert sorted(messy.bodies.values()) == sorted(clean.bodies.values())
        assert messy.tallies.stored == len(clean.bodies) and messy.tallies.expired > 0
        assert sum(to_builtins(messy.tallies).values()) == len(stream)


def test_a_rewrite_changes_no_answer_and_no_later_tally():
    for seed in range(8):
        random = np.random.default_rng(seed)
        stream, _ = dated_stream(random)
        stream += [{"follower": f"user{n}", "followed": f"user{n // 2}"} for n in range(1, 8)]
        for record in stream[:60:4]:
            record |= {"lat": 51.5, "lon": -0.1}
        window = "30d" if seed % 2 else None
        plain, rewritten = InMemoryPipeline(window=window), InMemoryPipeline(window=window)
        for part in np.array_split(random.permutation(len(stream)), 6):
            for memory in (plain, rewritten):
                memory.add(batch_of([stream[i] for i in part]))
            rewritten.compact()
        assert (plain.tallies, plain.digest) == (rewritten.tallies, rewritten.digest)
        entities, table, counts, _ = rewritten.corpus("all")
        assert entities == plain.corpus("all").entities
        assert (
            sum_counts([counts]).counts.tolist()
            == count_cooccurrences(table.members, table.features).counts.tolist()
        )
        tellers = [memory.loaded(authors="all") for memory in (plain, rewritten)]
        for start, end in random.choice([each.id for each in entities], (10, 2), replace=len(entities) < 20):
            if start != end:
                assert ask(tellers[0], str(start), str(end)) == ask(tellers[1], str(start), str(end))


def test_a_rewrite_keeps_nothing_of_a_deleted_post_but_still_refuses_it():
    secret = {"id": "s", "author": "leaker", "text": "a secret #plan", "names": ["Deep Throat"]}
    memory = InMemoryPipeline([post(1), secret], [{"delete": "s"}])
    memory.compact()
    alone = InMemoryPipeline([post(1)]).segments[0]
    (segment,) = memory.segments
    assert segment.spellings == alone.spellings
    assert [each.tolist() for each in segment.vocabulary[1:]] == [
        each.tolist() for each in alone.vocabulary[1:]
    ]
    change = memory.add(batch_of([secret]))
    assert (kept(memory), change.segment, change.needs_purge) == ({"p1"}, None, False)


def test_stray_dates_expire_nothing():
    future = [post(n, id=f"f{n}", time="2099-01-01T00:00:00Z") for n in range(50)]
    strays = [post(n, id=f"s{n}", time="2026-01-01T00:00:00Z") for n in range(2)]
    memory = InMemoryPipeline(future, strays, strays, [post(day) for day in range(10)], window="30d")
    assert memory.tallies == Tallies(stored=62, duplicate=2)


def archive(size, days):
    return [post(0, id=f"a{n}", time=START_S + n * days * DAY_S // size) for n in range(size)]


def dated(name, times):
    return [post(0, id=f"{name}{n}", time=int(time)) for n, time in enumerate(times)]


STRAYS = {
    "three": [START_S + 900 * DAY_S] * 3,
    "at one time": [START_S + 900 * DAY_S] * 40,
    "scattered": START_S + DAY_S * np.arange(200, 3000, 70),
    "of today": [NOW_MS // 1000] * 40,
}


@pytest.mark.parametrize("times", STRAYS.values(), ids=STRAYS)
@pytest.mark.parametrize("order", ["before", "among", "after"])
@pytest.mark.parametrize("window", ["7d", "120d"])
def test_stray_dates_cost_an_archive_nothing(times, order, window):
    posts, strays = archive(600, 100), dated("s", times)
    batches = {
        "before": [strays, posts[:300], posts[300:]],
        "among": [posts[:200] + strays[::2], posts[200:] + strays[1::2]],
        "after": [posts, *([each] for each in strays)],
    }[order]
    memory = InMemoryPipeline(*batches, window=window)
    memory.add(batch_of([]), now_ms=NOW_MS + 1000 * 1000 * DAY_S)
    assert {key for key in kept(memory) if key[0] == "a"} == kept(InMemoryPipeline(posts, window=window))


def test_strays_just_after_an_archive_move_its_window_by_their_share():
    posts, strays = archive(600, 30), dated("s", [START_S + 50 * DAY_S] * 6)
    assert InMemoryPipeline(posts, strays, window="30d").tallies.expired <= 3 * 6


def test_an_archive_that_trickles_in_after_strays_takes_the_window_back():
    memory = InMemoryPipeline(
        dated("s", STRAYS["three"]), *([each] for each in archive(60, 20)), window="30d"
    )
    assert memory.tallies == Tallies(stored=57, expired=6)


def test_an_archive_ends_alike_from_either_end_and_sending_it_again_brings_nothing_back():
    posts = archive(400, 200)
    forward = InMemoryPipeline(posts, window="10d")
    backward = InMemoryPipeline(*(posts[at - 20 : at] for at in range(400, 0, -20)), window="10d")
    for _ in range(4):
        backward.add(batch_of(posts[:300]))
    assert kept(forward) == kept(backward) == {f"a{n}" for n in range(377, 400)}


def test_a_later_archive_moves_the_window():
    later = dated("b", START_S + 400 * DAY_S + 3600 * np.arange(100))
    assert kept(InMemoryPipeline(archive(150, 20), later, window="30d")) == {each["id"] for each in later}


@pytest.mark.parametrize("size", [1, 50])
def test_a_live_window_follows_the_logs_time_through_restarts(size):
    memory = InMemoryPipeline(dated("p", NOW_MS // 1000 - 60 * np.arange(size)), window="1h")
    for minutes in (5, 30, 61):
        memory.compact()
        memory.add(batch_of([]), now_ms=NOW_MS + minutes * 60_000)
        assert memory.tallies.stored == min(size, 61 - minutes)


def test_restarts_never_change_where_the_window_is():
    for seed in range(10):
        random = np.random.default_rng(seed)
        times = START_S + DAY_S * np.append(random.normal(0, 20, 200), random.uniform(50, 900, 15))
        stream = [
            *dated("p", times),
            *dated("p", times[:20] + DAY_S),
            *({"delete": f"p{n}"} for n in range(30)),
        ]
        steady, restarted = InMemoryPipeline(window="15d"), InMemoryPipeline(window="15d")
        for part in np.array_split(random.permutation(len(stream)), 20):
            for memory in (steady, restarted):
                memory.add(batch_of([stream[at] for at in part]))
            restarted.compact() if restarted.segments else restarted.restart()
            assert (steady.window_state, steady.digest) == (restarted.window_state, restarted.digest)


def test_undated_and_future_posts_leave_a_window_after_they_came():
    memory = InMemoryPipeline(
        [{"id": "u", "text": "undated"}, post(1, time="2099-01-01T00:00:00Z"), post(2)], window="1d"
    )
    memory.add(batch_of([post(3)]), now_ms=NOW_MS + 1000 * DAY_S)
    assert kept(memory) == {"u", "p1", "p2", "p3"}
    memory.add(batch_of([]), now_ms=NOW_MS + 1001 * DAY_S)
    assert kept(memory) == {"p2", "p3"}


def test_forgetting_keeps_what_the_windows_posts_need(monkeypatch):
    monkeypatch.setattr(compaction, "SPARE", 1)

    def by(day, author, **fields):
        return post(day, author=author, **fields)

    profiles = [{"profile": {"handle": who, "seen": START_S}} for who in ("old", "new")]
    follows = [{"follower": who, "followed": "zed"} for who in ("old", "new", "other", "last")]
    pages = [
        {"page": {"link": f"https://example.org/{n}", "names": [n], "time": 1e9 + at}}
        for at, n in enumerate("abc")
    ]
    recent = [by(day, "new", links=["https://example.org/a"]) for day in (50, 51, 52)]
    deletions = [{"delete": key} for key in ("p1", "p50", "unseen")]
    memory = InMemoryPipeline(
        [by(0, "old"), by(1, "new"), *profiles, *follows, *pages], deletions, recent, window="10d"
    )
    memory.compact(forget=True)
    history = merge_segments(memory.segments)
    assert {profile.handle for profile in history.profiles} == {"new"}
    assert [follow.follower for follow in history.follows] == ["new", "last"]
    assert sorted(history.spellings[name].text for name in history.pages.names.ids) == ["a", "c"]
    assert len(history.deleted) == 1
    memory.add(batch_of([by(1, "new"), *recent, post(53, id="unseen")]))
    assert kept(memory) == {"p51", "p52"}


def test_a_window_that_creeps_expires_each_post_on_time():
    memory, random = InMemoryPipeline(window="1000s"), np.random.default_rng(0)
    times = START_S + np.arange(0, 1500, 3) + random.integers(-990, 1, 500) * (random.random(500) < 0.2)
    for sent in range(5, 501, 5):
        memory.add(batch_of([post(0, id=f"p{n}", time=int(times[n])) for n in range(sent - 5, sent)]))
        assert memory.tallies.stored == (times[:sent] >= np.sort(times[:sent])[-3] - 1000).sum()


def test_a_restart_changes_nothing_after_one_of_the_newest_posts_is_redated():
    tallies = []
    for restarting in (False, True):
        memory = InMemoryPipeline([post(day) for day in (1, 20, 21, 28, 29, 30)], window="10d")
        memory.add(batch_of([post(30, time=None, text="a longer copy")]))
        if restarting:
            memory.restart()
        memory.add(batch_of([post(15)]))
        tallies.append((memory.tallies, memory.digest))
    assert tallies[0] == tallies[1]
