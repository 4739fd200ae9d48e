"""formats/1-tweets.tar.xz is the data folder in which format 1 counted `SENT`, as one batch."""

import shutil
from contextlib import closing
from pathlib import Path

import pytest

from storyline.processors.count_processor import CountProcessor
from storyline.store.backups import back_up
from storyline.store.data_dir import DataDir
from storyline.store.state import FORMAT, StateStore
from tests.memory import NOW_MS, batch_of
from tests.posts.platform_records import ID, bluesky, tweet, user
from tests.processors.test_reread import with_names_file
from tests.store.test_deletions import read_everything

ORIGINAL = tweet(ID, "zqxa", "zqxb at the gasworks with @zqxc", [user("zqxc")])
SENT = [
    ORIGINAL,
    tweet(str(int(ID) + 1), "zqxd", "RT", retweeted_status=ORIGINAL),
    {"author": "zqxe", "text": f"RT @zqxa: {ORIGINAL['text']}"},
    tweet("20", "early", "the gasworks, before ids held times"),
    bluesky("ada", "feed.post", "k", {"text": "the gasworks again"}),
    {"id": "1", "author": "ada", "text": "my own gasworks"},
    {"id": "2", "text": "nobody's gasworks"},
    {"id": "3", "numbered": True, "text": "zqxf"},
    {"text": "gasworks without an id"},
    {"delete": "3"},
]


@pytest.fixture
def folder(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("formats") / "1-tweets.tar.xz", tmp_path, filter="data")
    return DataDir(tmp_path / "data")


def test_posts_that_are_sent_again_count_once_and_keep_their_names(folder, tmp_path):
    before = folder.progress()
    with closing(CountProcessor(folder, "log")) as counter:
        migrated = counter.progress
        counter.add(batch_of(SENT[:-1], first_offset=100, read_by=with_names_file(tmp_path)), 1, NOW_MS)
        after = counter.progress
        assert "twitter" in {
            each.post.platform for each in counter.state.posts(next(counter.state.segments()).slots)
        }
    assert before.digest == migrated.digest == after.digest
    assert (before.posts.duplicate, migrated.posts.duplicate, migrated.posts.reposts) == (1, 0, 1)
    assert (after.posts.stored, after.posts.reposts, after.posts.duplicate) == (before.posts.stored, 1, 9)


def test_deletions_reach_what_format_1_stored(folder, tmp_path):
    with closing(CountProcessor(folder, "log")) as counter:
        counter.add(batch_of([{"delete": ID}, {"delete": "3"}], first_offset=100), 1, NOW_MS)
        assert counter.progress.posts.stored == 5
    shutil.unpack_archive(back_up(folder, tmp_path / "new.tar")[0], tmp_path / "backup", filter="data")
    assert b"zqx" not in read_everything(tmp_path / "backup", tmp_path)


@pytest.mark.parametrize("renames", [0, 1], ids=["before the swap", "amid the swap"])
def test_a_migration_that_is_cut_short_is_finished_at_the_next_start(folder, monkeypatch, renames):
    before, rename, left = folder.progress(), Path.rename, iter(range(renames))

    def rename_or_die(path, target):
        if next(left, None) is None:
            raise KeyboardInterrupt
        return rename(path, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "rename", rename_or_die)
        CountProcessor(folder, "log")
    assert folder.state.with_suffix(".new").exists()
    with closing(CountProcessor(folder, "log")) as counter:
        assert (counter.state.format, counter.progress.digest) == (FORMAT, before.digest)
        assert len(next(counter.state.segments()).slots) == before.posts.stored


def test_a_backup_leaves_a_store_in_its_format(folder, tmp_path):
    back_up(folder, tmp_path / "new.tar")
    with closing(StateStore(folder.state)) as state:
        assert state.format == 1
