"""A damaged store is refused as it stands: never emptied, and never backed up or restored as if whole."""

import json
import resource
import shutil
import tarfile
from contextlib import closing
from io import BytesIO

import numpy as np
import pytest
from xxhash import xxh3_128_hexdigest

from storyline.errors import StorylineError
from storyline.local.engine import open_engine
from storyline.messages.queries import PostQuery
from storyline.processors.build import SnapshotBuilder
from storyline.processors.count_processor import CountProcessor
from storyline.queries.registry import Questions
from storyline.settings import Settings
from storyline.store.backups import back_up, restore
from storyline.store.data_dir import DataDir
from tests.memory import NOW_MS, batch_of


def add_posts(counter, size):
    offset, first = counter.progress.offset + 1, counter.progress.posts.stored
    words = np.random.default_rng(offset).integers(2**60, size=(size, 40))
    posts = [
        {"id": f"p{first + n}", "text": " ".join(f"w{word:x}" for word in row), "names": ["Ann", "Bob"]}
        for n, row in enumerate(words.tolist())
    ]
    counter.add(batch_of(posts, first_offset=first), offset, NOW_MS)


def flush(counter, folder):
    counter.state.checkpoint(folder.checkpoint)
    shutil.rmtree(folder.checkpoint)


@pytest.fixture(scope="module")
def killed(tmp_path_factory):
    """A folder as SIGKILL leaves it, with 700 posts in tables, blob files and the write-ahead log."""
    folder, copy = DataDir(tmp_path_factory.mktemp("live")), tmp_path_factory.mktemp("killed") / "data"
    with closing(CountProcessor(folder, "log")) as counter:
        for _ in range(2):
            add_posts(counter, 300)
            flush(counter, folder)
        for _ in range(2):
            add_posts(counter, 50)
        shutil.copytree(folder.path, copy)
    return copy


@pytest.fixture
def folder(killed, tmp_path):
    return DataDir(shutil.copytree(killed, tmp_path / "data"))


def zero(path):
    data = bytearray(path.read_bytes())
    start = len(data) // 2
    data[start : start + 4096] = bytes(len(data[start : start + 4096]))
    with path.open("r+b") as file:
        file.write(data)


def halve(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def empty(path):
    path.write_bytes(b"")


def remove(path):
    path.unlink()


def contents(folder):
    return {path: path.read_bytes() for path in folder.state.iterdir()}, folder.progress()


@pytest.mark.parametrize("harm", [zero, halve, empty, remove])
@pytest.mark.parametrize("files", ["CURRENT", "MANIFEST-*", "*.log", "*.sst", "*.blob"])
def test_a_damaged_file_is_refused_each_time_and_nothing_is_written(folder, tmp_path, files, harm):
    harm(max(folder.state.glob(files)))
    before = contents(folder)
    for _ in range(2):
        with pytest.raises(StorylineError, match="is damaged"):
            CountProcessor(folder, "log").close()
        with pytest.raises(StorylineError, match="is damaged"):
            back_up(folder, tmp_path)
    assert contents(folder) == before
    assert not list(tmp_path.glob("*.tar*"))


@pytest.mark.parametrize("files, harm", [("CURRENT", remove), ("*.log", zero), ("*.sst", zero)])
def test_damage_is_found_without_the_reported_progress(folder, files, harm):
    (folder.path / "progress.json").unlink()
    harm(max(folder.state.glob(files)))
    with pytest.raises(StorylineError, match="is damaged"):
        CountProcessor(folder, "log").close()


def test_a_store_whose_folder_is_gone_is_not_begun_anew(folder):
    shutil.rmtree(folder.state)
    with pytest.raises(StorylineError, match="the folder is missing"):
        CountProcessor(folder, "log").close()
    assert not folder.state.exists()


@pytest.mark.parametrize("harm", [zero, remove])
def test_files_that_hold_no_data_and_a_write_that_was_cut_short_do_no_harm(folder, harm):
    for pattern in ("OPTIONS-*", "IDENTITY", "LOG", "rocksdict-config.json"):
        for path in folder.state.glob(pattern):
            harm(path)
    with max(folder.state.glob("*.log")).open("ab") as log:
        log.write(b"\x01\x02\x03\x04\x09\x00\x01half of a record")
    with closing(CountProcessor(folder, "log")) as counter:
        assert counter.progress.posts.stored == 700


@pytest.mark.parametrize("files", ["*.sst", "*.blob"])
def test_a_backup_of_a_damaged_store_is_not_restored(folder, tmp_path, files):
    """Its checksums are right, as they are in one made without a check."""
    good, _ = back_up(folder, tmp_path / "good.tar")
    shutil.unpack_archive(good, tmp_path / "open", filter="data")
    zero(damaged := max((tmp_path / "open" / "state").glob(files), key=lambda path: path.stat().st_size))
    manifest = json.loads((tmp_path / "open" / "storyline-backup.json").read_text())
    manifest["checksums"][damaged.name] = xxh3_128_hexdigest(damaged.read_bytes())
    with tarfile.open(tmp_path / "bad.tar", "w") as archive:
        entry = tarfile.TarInfo("storyline-backup.json")
        entry.size = len(listed := json.dumps(manifest).encode())
        archive.addfile(entry, BytesIO(listed))
        archive.add(tmp_path / "open" / "state", "state")
    new = DataDir(tmp_path / "new")
    with new.locked():
        with pytest.raises(StorylineError, match="made from a damaged store"):
            restore(tmp_path / "bad.tar", new, new_log=False)
        assert [path.name for path in new.path.iterdir()] == ["lock"]
        restore(good, new, new_log=False)
    assert new.progress().posts.stored == 700


@pytest.mark.slow
def test_a_store_of_many_batches_opens_builds_and_is_backed_up_with_few_open_files(tmp_path):
    folder, limits = DataDir(tmp_path), resource.getrlimit(resource.RLIMIT_NOFILE)
    with closing(CountProcessor(folder, "log")) as counter:
        for _ in range(130):
            add_posts(counter, 150)
            flush(counter, folder)
    assert len(list(folder.state.glob("*.blob"))) >= 130
    with (tmp_path / "probe").open("w") as probe:
        resource.setrlimit(resource.RLIMIT_NOFILE, (probe.fileno() + 120, limits[1]))
    try:
        with closing(CountProcessor(folder, "log")) as counter:
            counter.state.checkpoint(folder.checkpoint)
        back_up(folder, tmp_path / "backup.tar")
        settings = Settings(data=str(tmp_path), senses=False)
        SnapshotBuilder(settings).build(hurry=True)
        engine = open_engine(settings)
        engine.refresh()
        shutil.rmtree(folder.snapshots)
        assert engine.ask(Questions.posts, PostQuery()).count == 130 * 150
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
