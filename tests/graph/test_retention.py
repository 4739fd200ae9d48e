import numpy as np
from msgspec import to_builtins

from storyline.graph import compaction
from storyline.graph.counts import count, total
from storyline.graph.segments import merged
from storyline.tallies import Tallies
from tests.graph.test_ledger import counts_of, messy_stream
from tests.memory import NOW_MS, Memory, ask, batch_of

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
        clean, messy = Memory(survivors), Memory(window="20d")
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
        plain, rewritten = Memory(window=window), Memory(window=window)
        for part in np.array_split(random.permutation(len(stream)), 6):
            for memory in (plain, rewritten):
                memory.add(batch_of([stream[i] for i in part]))
            rewritten.compact()
        assert (plain.tallies, plain.digest) == (rewritten.tallies, rewritten.digest)
        entities, table, counts = rewritten.corpus("all")
        assert entities == plain.corpus("all").entities
        assert total([counts]).counts.tolist() == count(table.members, table.features).counts.tolist()
        tellers = [memory.teller(authors="all") for memory in (plain, rewritten)]
        for start, end in random.choice([each.id for each in entities], (10, 2), replace=len(entities) < 20):
            if start != end:
                assert ask(tellers[0], str(start), str(end)) == ask(tellers[1], str(start), str(end))


def test_a_rewrite_keeps_nothing_of_a_deleted_post_but_still_refuses_it():
    secret = {"id": "s", "author": "leaker", "text": "a secret #plan", "names": ["Deep Throat"]}
    memory = Memory([post(1), secret], [{"delete": "s"}])
    memory.compact()
    alone = Memory([post(1)]).segments[0]
    (segment,) = memory.segments
    assert segment.spellings == alone.spellings
    assert [each.tolist() for each in segment.vocabulary[1:]] == [
        each.tolist() for each in alone.vocabulary[1:]
    ]
    change = memory.add(batch_of([secret]))
    assert (kept(memory), change.traces) == ({"p1"}, True)


def test_stray_dates_expire_nothing():
    future = [post(n, id=f"f{n}", time="2099-01-01T00:00:00Z") for n in range(50)]
    strays = [post(n, id=f"s{n}", time="2026-01-01T00:00:00Z") for n in range(2)]
    memory = Memory(future, strays, strays, [post(day) for day in range(10)], window="30d")
    assert memory.tallies == Tallies(stored=62, duplicate=2)


def test_undated_and_future_posts_leave_a_window_after_they_came():
    memory = Memory(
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
    memory = Memory(
        [by(0, "old"), by(1, "new"), *profiles, *follows, *pages], deletions, recent, window="10d"
    )
    memory.compact(forget=True)
    history = merged(memory.segments)
    assert {profile.handle for profile in history.profiles} == {"new"}
    assert [follow.follower for follow in history.follows] == ["new", "last"]
    assert sorted(history.spellings[name].text for name in history.pages.names.ids) == ["a", "c"]
    assert len(history.deleted) == 2
    memory.add(batch_of([by(1, "new"), *recent, post(53, id="unseen")]))
    assert kept(memory) == {"p51", "p52"}


def test_a_window_that_creeps_expires_each_post_on_time():
    memory, random = Memory(window="1000s"), np.random.default_rng(0)
    times = START_S + np.arange(0, 1500, 3) + random.integers(-990, 1, 500) * (random.random(500) < 0.2)
    for sent in range(5, 501, 5):
        memory.add(batch_of([post(0, id=f"p{n}", time=int(times[n])) for n in range(sent - 5, sent)]))
        assert memory.tallies.stored == (times[:sent] >= np.sort(times[:sent])[-3] - 1000).sum()


def test_a_restart_changes_nothing_after_one_of_the_newest_posts_is_redated():
    tallies = []
    for restarting in (False, True):
        memory = Memory([post(day) for day in (1, 20, 21, 28, 29, 30)], window="10d")
        memory.add(batch_of([post(30, time=None, text="a longer copy")]))
        if restarting:
            memory.restart()
        memory.add(batch_of([post(15)]))
        tallies.append((memory.tallies, memory.digest))
    assert tallies[0] == tallies[1]
