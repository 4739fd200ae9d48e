import shutil
from contextlib import closing

import pytest

from storyline.arrays.serialisation import pack, unpack
from storyline.corpus.build import build_corpus
from storyline.counts.segment import Segment
from storyline.errors import StorylineError
from storyline.processors import count_processor as counter_module
from storyline.processors.count_processor import CountProcessor
from storyline.store import state
from storyline.store.data_dir import DataDir
from storyline.tallies import Tallies
from tests.memory import NOW_MS, batch_of

RECORDS = [{"id": "1", "text": "first"}, b"{broken", {"id": "2", "text": "second"}]


def test_offsets_tallies_and_rejections_come_back_from_rocksdb_alone(tmp_path):
    folder = DataDir(tmp_path)
    with closing(CountProcessor(folder, "log")) as counter:
        counter.add(batch_of(RECORDS[:2]), 0, NOW_MS)
    (tmp_path / "progress.json").unlink()
    folder.rejected.unlink()
    with closing(CountProcessor(folder, "log")) as counter:
        assert folder.progress().offset_in("log") == 0
        counter.add(batch_of(RECORDS), 1, NOW_MS)
    assert folder.progress().posts == Tallies(stored=2, rejected=1)
    assert folder.rejected.read_text().count("{broken") == 1


def test_a_checkpoint_keeps_a_post_that_the_store_then_deletes(tmp_path):
    folder = DataDir(tmp_path)
    with closing(CountProcessor(folder, "log")) as counter:
        counter.add(batch_of(RECORDS[:1]), 0, NOW_MS)
        counter.state.checkpoint(folder.checkpoint)
        counter.add(batch_of([{"delete": "1"}], first_offset=1), 1, NOW_MS)
        with pytest.raises(KeyError):
            counter.state.post(0)
    with closing(state.StateReader(folder.checkpoint / "posts")) as frozen:
        assert frozen.post(0).post.text == "first"


def test_a_store_from_a_newer_version_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as newer, closing(CountProcessor(DataDir(tmp_path), "log")) as counter:
        newer.setattr(state, "FORMAT", state.FORMAT + 1)
        counter.add(batch_of(RECORDS), 0, NOW_MS)
    with pytest.raises(StorylineError, match=f"has format {state.FORMAT + 1}"):
        CountProcessor(DataDir(tmp_path), "log")


def test_a_store_keeps_to_its_log(tmp_path):
    for first, second, said in [
        ("log", "other", "another Kafka's log"),
        ("log", "embedded-1", "Give its --brokers"),
        ("embedded-1", "log", "the embedded broker's log"),
    ]:
        folder = DataDir(tmp_path / second)
        folder.path.mkdir()
        with closing(CountProcessor(folder, first)) as counter:
            counter.add(batch_of(RECORDS), 0, NOW_MS)
        before = folder.progress()
        with pytest.raises(StorylineError, match=said):
            CountProcessor(folder, second)
        with closing(CountProcessor(folder, first)):
            assert folder.progress() == before


@pytest.mark.parametrize("cut", ["while writing", "between the renames", "before clearing up"])
def test_a_rewrite_that_is_cut_short_loses_nothing(tmp_path, cut):
    folder = DataDir(tmp_path)
    with closing(CountProcessor(folder, "log")) as counter:
        counter.add(batch_of([*RECORDS, {"delete": "1"}]), 0, NOW_MS)
    shutil.copytree(folder.state, tmp_path / "before")
    with closing(CountProcessor(folder, "log")) as counter:
        reported = counter.progress
        counter.compact()
    folder.report(reported)
    if cut == "while writing":
        folder.state.rename(tmp_path / "state.new")
        (tmp_path / "state.new" / "CURRENT").unlink()
        (tmp_path / "before").rename(folder.state)
    else:
        (tmp_path / "before").rename(tmp_path / "state.old")
    if cut == "between the renames":
        folder.state.rename(tmp_path / "state.new")
    with closing(CountProcessor(folder, "log")) as counter:
        counter.add(batch_of(RECORDS[::2], first_offset=9), 1, NOW_MS)
        (slot,) = build_corpus(list(counter.state.segments()), authors="all").table.slots.tolist()
        assert counter.state.post(slot).post.text == "second"
    assert folder.progress().posts == Tallies(stored=1, duplicate=2, notice=1, rejected=1, deleted=1)
    assert [path.name for path in tmp_path.glob("state*")] == ["state"]
    assert "{broken" in folder.rejected.read_text()


def test_a_window_bounds_the_store_and_a_trickle_its_segments(tmp_path, monkeypatch):
    monkeypatch.setattr(counter_module, "_FEW", 20)
    monkeypatch.setattr(counter_module, "SPARE", 5)
    with closing(CountProcessor(DataDir(tmp_path), "log", "10h")) as counter:
        for hour in range(150):
            post = {"id": f"p{hour}", "time": 1_500_000_000 + 3600 * hour, "names": [f"Name {hour}"]}
            counter.add(batch_of([post, b"{broken"], first_offset=2 * hour), hour, NOW_MS)
        segments = list(counter.state.segments())
        assert counter.progress.posts == Tallies(stored=13, expired=137, rejected=150)
        assert len(segments) <= 21
        assert sum(len(each.spellings) for each in segments) <= 13 + 21
        assert (
            len(list(counter.state.rejected()))
            == len(DataDir(tmp_path).rejected.read_text().splitlines())
            < 30
        )
    with closing(CountProcessor(DataDir(tmp_path), "log", "1h")) as counter:
        assert counter.progress.posts.stored == 4


@pytest.mark.parametrize("spare", [0, 1, 300])
def test_a_segment_too_large_for_one_value_is_stored_in_parts(tmp_path, monkeypatch, spare):
    with closing(CountProcessor(DataDir(tmp_path), "log")) as counter:
        counter.add(batch_of(RECORDS), 0, NOW_MS)
        counter.compact()
        (whole,) = map(pack, counter.state.segments())
        monkeypatch.setattr(state, "_PART_BYTES", len(whole) - spare)
        monkeypatch.setattr(counter.state, "segments", lambda: iter([unpack(whole, Segment)]))
        counter.compact()
        assert list(map(pack, state.StateStore.segments(counter.state))) == [whole]
