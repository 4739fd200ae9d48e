import json
from contextlib import closing

import msgspec
from confluent_kafka import Consumer, TopicPartition
from msgspec.structs import replace

from storyline.messages.stories import NOTABLE, Request
from storyline.messages.watches import AN_ISSUE, REMOVED, Watch, merge_watches, name_chain, next_turn
from tests.memory import InMemoryPipeline, ask, batch_of
from tests.system import System, eventually

ASK = {"id": "ab", "from": "Ann Ash", "to": "Bob Birch", "route": "strongest"}
DIRECT = [{"id": f"m{n}", "names": ["Ann Ash", "Bob Birch"]} for n in range(3)]


def meeting(key, *names):
    return {"id": key, "names": names}


def link(service, *records):
    service.http.post("/api/posts", content="\n".join(map(json.dumps, records))).raise_for_status()


def turn_of(service):
    (watch,) = service.http.get("/api/watches").json()["watches"]
    return watch["turn"]


def test_a_watch_announces_once_a_change_across_restarts_and_nodes(real, tmp_path):
    second = System(tmp_path / "second", real.brokers, real.prefix)
    with real.running("--extractors", "1") as first:
        assert (
            "is watched"
            in real.command("watch", "Ann Ash", "Bob Birch", "--route=strongest", "--id=ab").stderr
        )
        link(first, DIRECT[0], meeting("1", "Ann Ash", "Cy Cole"), meeting("2", "Cy Cole", "Bob Birch"))
        eventually(lambda: turn_of(first) == 1)
        assert first.http.post("/api/watches", json=ASK).json()["watches"][0]["turn"] == 1
        assert "Ann Ash → Bob Birch" in real.command("watches").stdout
    with real.running("--extractors", "1") as first, second.running("--roles", "count,build,serve") as other:
        eventually(other.is_ready)
        link(first, meeting("3", "Dee Dunn", "Eve East"))
        other.await_snapshot(posts=4)
        link(other, {"delete": "m0"})
        eventually(lambda: turn_of(first) == turn_of(other) == 2)
        link(other, *DIRECT[1:])
        eventually(lambda: turn_of(first) == turn_of(other) == 3)

        messages = first.consume("story-updates", 2)
        updates = [json.loads(message.value()) for message in messages]
        assert [(each["watch"], each["change"]) for each in updates] == [
            ("ab", "appeared"),
            ("ab", "appeared"),
        ]
        assert [message.key().decode() for message in messages] == [each["key"] for each in updates]
        assert len(updates[1]["reply"]["stories"][0]["hops"]) == 1
        with closing(Consumer({"bootstrap.servers": real.brokers, "group.id": "test"})) as consumer:
            assert consumer.get_watermark_offsets(TopicPartition(f"{real.prefix}story-updates", 0))[1] == 2

        assert "same entity" in real.command("watch", "Ann Ash", "ann ash", code=1).stderr
        second.command("unwatch", "ab")
        eventually(lambda: not first.http.get("/api/watches").json()["watches"])
        assert "No watch has" in real.command("unwatch", "ab", code=1).stderr
        assert first.status()["posts"]["notice"] == 1  # the deletion, and no watch


def test_a_repeat_has_the_same_key_and_a_chain_that_comes_back_a_new_one():
    story = ask(InMemoryPipeline([meeting("1", "A", "B")]).loaded(), "A", "B")
    nothing = ask(InMemoryPipeline([meeting("1", "A", "C"), meeting("2", "B", "D")]).loaded(), "A", "B")
    watch = Watch("w", Request("A", "B"), 5)
    assert next_turn(watch, nothing) is None
    told, first = next_turn(watch, story)
    assert next_turn(watch, story)[1].key == first.key
    assert next_turn(told, story) is None
    gone, silence = next_turn(told, nothing)
    _, again = next_turn(gone, story)
    assert (silence, again.change) == (None, "appeared") and again.key != first.key


def rated(reply, chance):
    stories = [replace(story, chance=chance) for story in reply.stories]
    return replace(reply, stories=stories, notable=chance <= NOTABLE)


def test_only_a_notable_chain_is_news_and_only_when_the_old_one_has_gone():
    def through(bridge, *more):
        posts = [meeting("1", "A", bridge), meeting("2", bridge, "B"), *more]
        return ask(InMemoryPipeline(posts).loaded(), "A", "B", route="strongest")

    watch, by_c, by_d = Watch("w", Request("A", "B"), 5), through("C"), through("D")
    assert next_turn(watch, rated(by_c, 0.4)) is next_turn(watch, rated(by_d, 0.3)) is None
    told, update = next_turn(watch, rated(by_c, 0.01))
    assert update.change == "appeared"
    assert next_turn(told, rated(replace(by_d, stories=by_d.stories + by_c.stories), 0.01)) is None
    _, update = next_turn(told, rated(by_d, 0.01), ("A", "C", "B"))
    assert (update.change, update.before) == ("changed", ("A", "C", "B"))
    linked, update = next_turn(told, through("C", meeting("3", "A", "B")))
    assert update.change == "changed"
    assert next_turn(linked, through("D", meeting("3", "A", "B"))) is None


def test_a_stored_watch_keeps_no_name_of_its_chain_and_a_deleted_one_is_not_shown():
    memory = InMemoryPipeline([meeting("1", "A", "Qzjx"), meeting("2", "Qzjx", "B"), meeting("3", "A", "C")])
    loaded = memory.loaded()
    told, _ = next_turn(
        Watch("w", Request("A", "B"), 5), rated(ask(loaded, "A", "B", route="strongest"), 0.01)
    )
    released = Watch("w", told.request, 5, 1, ("a", "qzjx", "b"), ("A", "Qzjx", "B"))
    assert b"qzjx" not in msgspec.json.encode(told).lower()
    assert merge_watches({}, [released]) == {"w": told}
    assert name_chain(told, loaded.entity_index.find_by_id_hash) == released
    memory.add(batch_of([{"delete": "1"}, {"delete": "2"}], first_offset=3))
    assert name_chain(told, memory.loaded().entity_index.find_by_id_hash).names == ("A", REMOVED, REMOVED)


def test_a_stop_that_is_no_entity_is_not_called_removed():
    find = InMemoryPipeline([meeting("1", "A", "B")]).loaded().entity_index.find_by_id_hash
    watch = Watch("w", Request("A + B", '"the bids"'), 5, 1, ("a + b", "issue:qzjx", "b", '"the bids"'))
    stored = merge_watches({}, [watch])["w"]
    assert b"qzjx" not in msgspec.json.encode(stored)
    assert name_chain(stored, find).names == ("A + B", AN_ISSUE, "B", '"the bids"')


def test_a_late_announcement_does_not_bring_back_a_removed_watch():
    watch, removed = Watch("w", Request("A", "B"), 5), Watch("w", None, 6)
    late = Watch("w", watch.request, 5, turn=3)
    assert (
        merge_watches({}, [watch, removed, late])
        == merge_watches({}, [late, removed, watch])
        == {"w": removed}
    )
