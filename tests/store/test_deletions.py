"""After any deletion, in any order, nothing of what was deleted is in the data folder or a new backup."""

import json
import shutil
from contextlib import closing
from itertools import count

import numpy as np
import pytest
from msgspec.structs import astuple
from rocksdict import Options, Rdict

from storyline.counts.sightings import live_profiles
from storyline.processors.build import SnapshotBuilder
from storyline.processors.count_processor import CountProcessor
from storyline.settings import Settings
from storyline.store.backups import back_up
from storyline.store.data_dir import DataDir
from tests.memory import NOW_MS, InMemoryPipeline, batch_of
from tests.posts.platform_records import ID, bluesky, tweet, user

DAY = "2020-03-01T12:00:00Z"
LONG = "Zqxvka Secretson met the harbour board and then went on about it so long that no retweet holds it all"
KEPT = [
    tweet("700000000000000001", "wire", "Ann Ash met Bob Birch"),
    {"id": "7", "author": "keeper", "text": "another seven", "names": ["Ann Ash"]},
    bluesky("stay", "feed.post", "k", {"text": "Ann Ash again"}),
    {"text": "RT @wire: a retweet that stays", "author": "fan", "id": "r1"},
]
STAYS = {"subject": {"uri": "at://did:plc:stay/app.bsky.feed.post/k"}}

# What is sent, and what deletes it. All that must go has `zqxvk` in it.
CASES = {
    "the RT copies of a post": (
        [tweet(ID, "zqxvka", LONG), {"author": "zqxvkb", "text": f"RT @zqxvka: {LONG[:95]}…"}],
        {"delete": ID},
    ),
    "a retweet known only as text": (
        [{"id": "55", "author": "zqxvkc", "text": "RT @zqxvkd: zqxvke"}],
        {"delete": "55"},
    ),
    "a numbered row": ([{"id": "3", "numbered": True, "time": DAY, "text": "zqxvkf"}], {"delete": "3"}),
    "one of two posts with an id": (
        [{"id": "7", "author": "zqxvkg", "text": "zqxvkh"}],
        {"delete": "7", "author": "zqxvkg"},
    ),
    "the profiles that a post gave": (
        [tweet("21", user("zqxvki", description="zqxvkj"), "hi @zqxvkk", [user("zqxvkk")])],
        {"delete": {"status": {"id_str": "21"}}},
    ),
    "a rejected record": ([{"id": "31", "text": "zqxvkl", "time": "zqxvkm"}], {"delete": "31"}),
    "a rejected record whose id comes last": (
        [{"text": "zqxvku " * 100, "time": "never", "id": "32"}],
        {"delete": "32"},
    ),
    "a repost": (
        [tweet("700000000000000002", user("zqxvkn", location="zqxvko"), "RT", retweeted_status=KEPT[0])],
        {"delete": "700000000000000002"},
    ),
    "a Bluesky repost": (
        [bluesky("zqxvkp", "feed.repost", "r", STAYS)],
        bluesky("zqxvkp", "feed.repost", "r"),
    ),
    "a follow": (
        [bluesky("zqxvkq", "graph.follow", "f", {"subject": "did:plc:stay"})],
        bluesky("zqxvkq", "graph.follow", "f"),
    ),
    "a Bluesky account": (
        [
            bluesky("zqxvkr", "feed.post", "p", {"text": "Zqxvks Secretson"}),
            bluesky("zqxvkr", "feed.repost", "r", STAYS),
            bluesky("zqxvkr", "graph.follow", "f", {"subject": "did:plc:stay"}),
            {"profile": {"handle": "zqxvkr.example.org", "id": "did:plc:zqxvkr"}},
            {"id": "41", "author": "zqxvkr.example.org", "text": "zqxvkt, known only by handle"},
        ],
        {
            "did": "did:plc:zqxvkr",
            "time_us": 1,
            "kind": "account",
            "account": {"active": False, "did": "did:plc:zqxvkr", "status": "deleted"},
        },
    ),
}
SENT = [record for records, _ in CASES.values() for record in records]
DELETIONS = [deletion for _, deletion in CASES.values()]


def read_everything(path, scratch):
    """Every file under `path`, and every record of each RocksDB there, which undoes its compression."""
    found = [file.read_bytes() for file in path.rglob("*") if file.is_file()]
    for number, current in enumerate(path.rglob("CURRENT")):
        copy = shutil.copytree(current.parent, scratch / f"{path.name}-{number}")
        db = Rdict(str(copy), Options(raw_mode=True))
        found += db.values()
        db.close()
    return b"\n".join(found).lower()


def count_shuffled(stream, seed):
    """In any order and cuts, with restarts and rewrites between them."""
    random, memory = np.random.default_rng(seed), InMemoryPipeline()
    for part in np.array_split(random.permutation(len(stream)), random.integers(1, 15)):
        memory.add(batch_of([stream[at] for at in part]))
        if (dice := random.random()) < 0.3:
            memory.restart()
        elif dice < 0.6 and memory.segments:
            memory.compact()
    return memory


def count_all(folder, batches):
    folder.path.mkdir()
    offsets = count(step=100)
    with closing(CountProcessor(folder, "log")) as counter:
        for records in batches:
            counter.add(batch_of(records, first_offset=(offset := next(offsets))), offset, NOW_MS)


@pytest.mark.parametrize("first", [False, True], ids=["deletion last", "deletion first"])
@pytest.mark.parametrize("case", CASES)
def test_a_new_backup_holds_nothing_that_was_deleted(tmp_path, case, first):
    (records, deletion), folder = CASES[case], DataDir(tmp_path / "data")
    count_all(folder, [KEPT, [deletion], records] if first else [KEPT, records, [deletion]])
    shutil.unpack_archive(back_up(folder, tmp_path / "new.tar")[0], tmp_path / "backup", filter="data")
    found = read_everything(tmp_path / "backup", tmp_path)
    assert b"zqxvk" not in found
    assert all(text in found for text in (b"ann ash met", b"another seven", b"ann ash again", b"that stays"))


def test_the_data_folder_holds_nothing_that_was_deleted_once_it_is_rewritten(tmp_path):
    folder = DataDir(tmp_path / "data")
    count_all(folder, [KEPT, SENT])
    assert b"zqxvk" in read_everything(folder.path, tmp_path / "before")
    with closing(CountProcessor(folder, "log")) as counter:
        counter.add(batch_of(DELETIONS, first_offset=1000), 1000, NOW_MS)
        assert counter.progress.needs_purge
        counter.compact()
        counter.add(batch_of(SENT, first_offset=2000), 2000, NOW_MS)
        counter.state.checkpoint(folder.checkpoint)
    SnapshotBuilder(Settings(data=str(folder.path))).build(hurry=True)
    assert b"zqxvk" not in read_everything(folder.path, tmp_path / "after")
    assert [json.loads(line)["code"] for line in folder.rejected.read_bytes().splitlines()] == [
        "bad_time"
    ] * 4


def test_any_order_cuts_restarts_and_rewrites_leave_what_was_never_deleted():
    clean, stream = InMemoryPipeline(KEPT), [*KEPT, *SENT, *DELETIONS, *KEPT, *SENT[::2]]
    for seed in range(25):
        memory = count_shuffled(stream, seed)
        assert (memory.digest, sorted(memory.bodies.values())) == (
            clean.digest,
            sorted(clean.bodies.values()),
        )
        assert memory.corpus("all").entities == clean.corpus("all").entities
        assert (memory.tallies.stored, memory.tallies.reposts) == (len(KEPT), 0)
        assert sum(astuple(memory.tallies)) == len(stream) and min(astuple(memory.tallies)) >= 0


def test_a_copy_stays_while_any_of_its_reposts_does():
    reposts = [{"id": id, "author": by, "text": "RT @ada: fog"} for id, by in (("1", "bo"), ("2", "cy"))]
    memory = InMemoryPipeline(reposts, [{"delete": "1"}])
    assert (memory.digest, memory.tallies.stored) == (InMemoryPipeline(reposts[1:]).digest, 1)


def test_a_profile_stays_while_another_post_gives_it():
    posts = [tweet(id, "wire", "hi @ada", [user("ada", name="Ada Quill")]) for id in ("21", "22")]
    memory = InMemoryPipeline(posts, [{"delete": "21"}])
    memory.compact()
    assert [profile.name for profile in live_profiles(memory.segments[0])] == ["Wire", "Ada Quill"]


def test_deleting_an_account_spares_the_next_holder_of_its_handle():
    posts = [tweet(id, user("ada", id_str=id), f"by {id}") for id in ("21", "22")]
    memory = InMemoryPipeline(posts, [{"delete_account": 21}])
    assert [memory.post(slot).post.text for slot in memory.bodies] == ["by 22"]
