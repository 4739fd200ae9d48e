"""After `scrub_geo`, in any order, the store is that of posts that never had a location."""

import shutil
import struct
from contextlib import closing

import numpy as np
import pytest
from msgspec.structs import astuple, replace

from storyline.counts.consistency import check_batch
from storyline.counts.segment import merge_segments
from storyline.posts.records import LocationDeletion
from storyline.processors.build import SnapshotBuilder
from storyline.processors.count_processor import CountProcessor
from storyline.settings import Settings
from storyline.store.backups import back_up
from storyline.store.data_dir import DataDir
from tests.memory import NOW_MS, InMemoryPipeline, batch_of
from tests.posts.platform_records import tweet, user
from tests.store.test_deletions import count_all, count_shuffled, read_everything

ADA, LIMIT = user("ada", id_str="77"), 700000000000000010
LAT, LON, DAY_MS = 53.812345, -1.554321, 86_400_000
SECRET = {"coordinates": {"coordinates": [LON, LAT]}, "place": {"full_name": "Zqxville"}}
PUBLIC = {"coordinates": {"coordinates": [-0.12, 51.5]}, "place": {"full_name": "Openton"}}
NOTICES = [
    {"scrub_geo": {"user_id": 77, "up_to_status_id": LIMIT - 8}},
    {"data": {"scrub_geo": {"user": {"id": "77"}, "up_to_tweet_id": str(LIMIT)}}},
]


def posts(located):
    """The posts that the notices reach have a location only if `located`."""
    geo, own = (SECRET, {"lat": LAT, "lon": LON, "place": "Zqxville"}) if located else ({}, {})

    def by_ada(before, text, **fields):
        return tweet(str(LIMIT - before), ADA, text, **fields)

    return [
        by_ada(9, "Ann Ash met Bob Birch", **geo),
        by_ada(0, "Ann Ash met Cy Cole", **({"place": geo["place"]} if geo else {})),
        by_ada(-1, "Bob Birch came later", **PUBLIC),
        tweet(str(LIMIT - 1), "bo", "Cy Cole is another's", **PUBLIC),
        tweet(str(LIMIT + 2), "bo", "RT", retweeted_status=by_ada(2, "Dee Dunn, reposted", **geo)),
        tweet(str(LIMIT + 3), "bo", "So she says", quoted_status=by_ada(3, "Dee Dunn, quoted", **geo)),
        by_ada(4, "Ann Ash, cut", **geo),
        by_ada(4, "Ann Ash, cut short no more"),
        {"id": str(LIMIT - 5), "author": "ada", "text": "known by handle"} | own,
        {"id": str(LIMIT - 6), "author": "id:77", "text": "known by number"} | own,
        {"author": "ada", "text": "without an id"} | own,
        *(
            {"id": str(LIMIT - 7), "author": "ada", "text": "tied", "hashtags": [f"t{n}"]}
            | (own if n % 3 else {})
            for n in range(9)
        ),
        tweet(str(LIMIT - 8), user("ada", id_str="78"), "by the handle's next holder", **PUBLIC),
    ]


def describe(memory):
    history = merge_segments(memory.segments)
    rows = history.live_rows()
    places = dict(history.live_places())
    contents = dict(zip(history.copies.slots.tolist(), history.copies.contents.tolist(), strict=True))
    stored = {body: (contents[slot], places.get(rows[slot])) for slot, body in memory.bodies.items()}
    return memory.digest, stored


def holds_location(found):
    traces = [struct.pack(order, value) for order in ("<d", ">d") for value in (LAT, LON)]
    return any(trace.lower() in found for trace in (b"zqxville", str(LAT).encode(), *traces))


def test_any_order_cuts_restarts_and_rewrites_leave_the_posts_without_their_locations():
    stream = [*posts(True), *NOTICES, *posts(True)[::2], NOTICES[0]]
    clean = InMemoryPipeline([*posts(False), *posts(False)[::2], *[{"notice": "limit"}] * 3])
    assert sum(place is not None for _, place in describe(clean)[1].values()) == 3
    for seed in range(40):
        memory = count_shuffled(stream, seed)
        assert describe(memory) == describe(clean)
        assert astuple(memory.tallies) == astuple(clean.tallies)


def test_the_place_feature_loses_the_locations():
    memory = InMemoryPipeline(posts(True))
    assert len(memory.corpus().table.place_features.tagged) > 3
    memory.add(batch_of(NOTICES))
    after, clean = (each.corpus().table.place_features for each in (memory, InMemoryPipeline(posts(False))))
    assert len(after.tagged) == 3
    np.testing.assert_equal(after, clean)


def test_a_resend_changes_nothing():
    change = InMemoryPipeline(posts(True), NOTICES).add(batch_of([*posts(True), *NOTICES]))
    assert (change.segment, change.bodies, change.needs_purge) == (None, {}, False)


@pytest.mark.parametrize("first", [False, True], ids=["notice last", "notice first"])
def test_neither_a_new_backup_nor_the_rewritten_folder_holds_a_location(tmp_path, first):
    broken = {"text": "broken", "time": "never", "lat": LAT, "lon": LON}
    sent = [*posts(True), broken | {"author": "Ada"}, broken | {"user_id": "77"}]
    folder = DataDir(tmp_path / "data")
    count_all(folder, [NOTICES, sent] if first else [sent, NOTICES])
    assert holds_location(read_everything(folder.path, tmp_path / "before")) != first
    shutil.unpack_archive(back_up(folder, tmp_path / "new.tar")[0], tmp_path / "backup", filter="data")
    with closing(CountProcessor(folder, "log")) as counter:
        assert counter.progress.needs_purge and counter.progress.posts.rejected == 2
        counter.compact()
        counter.add(batch_of(sent, first_offset=2000), 2000, NOW_MS)
        counter.state.checkpoint(folder.checkpoint)
    SnapshotBuilder(Settings(data=str(folder.path))).build(hurry=True)
    for path in (tmp_path / "backup", folder.path):
        found = read_everything(path, tmp_path / "after")
        assert not holds_location(found) and b"openton" in found and b"ann ash met bob" in found


def test_a_location_that_only_a_replaced_version_had_is_purged():
    memory = InMemoryPipeline(NOTICES[:1], posts(True)[6:7], posts(True)[7:8])
    assert memory.add(batch_of(NOTICES[1:])).needs_purge


def test_a_window_forgets_the_deletion_only_once_the_account_has_no_posts():
    post = {"id": "5", "author": "ada", "text": "fog", "lat": LAT, "lon": LON}
    memory = InMemoryPipeline([{"delete_locations": name, "up_to": 5} for name in ("ada", "bo")], window="2d")
    memory.add(batch_of([post]), now_ms=NOW_MS + 2 * DAY_MS)
    memory.add(batch_of([]), now_ms=NOW_MS + 3 * DAY_MS)
    memory.compact(forget=True)
    memory.add(batch_of([post, post | {"author": "bo"}]), now_ms=NOW_MS + 3 * DAY_MS)
    stored = [memory.post(slot).post for slot in memory.bodies]
    assert {each.author: each.lat for each in stored} == {"ada": None, "bo": LAT}


@pytest.mark.parametrize("up_to", [None, "soon", 0, -1, 2**63, "9" * 5000, 7e17])
def test_a_notice_without_a_usable_id_is_rejected(up_to):
    assert InMemoryPipeline([{"scrub_geo": {"user_id": 77, "up_to_status_id": up_to}}]).tallies.rejected == 1


def test_a_batch_with_an_id_out_of_range_is_refused():
    check_batch(batch := batch_of(NOTICES))
    with pytest.raises(ValueError, match="an id is out of range"):
        check_batch(replace(batch, location_deletions=[(0, LocationDeletion("ada", 2**63))]))
