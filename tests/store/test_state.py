from contextlib import closing

import pytest

from storyline.errors import StorylineError
from storyline.processors.count import Counter
from storyline.store import state
from storyline.store.folder import Folder
from storyline.tallies import Tallies
from tests.memory import batch_of

RECORDS = [{"id": "1", "text": "first"}, b"{broken", {"id": "2", "text": "second"}]


def test_offsets_tallies_and_rejections_come_back_from_rocksdb_alone(tmp_path):
    folder = Folder(tmp_path)
    with closing(Counter(folder, "log")) as counter:
        counter.add(batch_of(RECORDS[:2]), 0)
    (tmp_path / "progress.json").unlink()
    folder.rejected.unlink()
    with closing(Counter(folder, "log")) as counter:
        assert folder.progress().logs == {"log": 0}
        counter.add(batch_of(RECORDS), 1)
    assert folder.progress().posts == Tallies(stored=2, rejected=1)
    assert folder.rejected.read_text().count("{broken") == 1


def test_a_checkpoint_keeps_a_post_that_the_store_then_deletes(tmp_path):
    folder = Folder(tmp_path)
    with closing(Counter(folder, "log")) as counter:
        counter.add(batch_of(RECORDS[:1]), 0)
        counter.state.checkpoint(folder.checkpoint)
        counter.add(batch_of([{"delete": "1"}], first_offset=1), 1)
        with pytest.raises(KeyError):
            counter.state.post(0)
    with closing(state.StateReader(folder.checkpoint)) as frozen:
        assert frozen.post(0).post.text == "first"


def test_a_store_from_a_newer_version_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as newer, closing(Counter(Folder(tmp_path), "log")) as counter:
        newer.setattr(state, "FORMAT", state.FORMAT + 1)
        counter.add(batch_of(RECORDS), 0)
    with pytest.raises(StorylineError, match="has format 2"):
        Counter(Folder(tmp_path), "log")
