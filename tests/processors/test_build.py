import shutil
from contextlib import closing

from storyline.packing import pack
from storyline.processors import refining
from storyline.processors.build import Builder
from storyline.processors.counter import Counter
from storyline.settings import Settings
from storyline.store.folder import Folder
from storyline.store.snapshots import load_snapshot
from tests.graph.test_inferring import friend_of, villagers
from tests.memory import NOW_MS, batch_of
from tests.system import eventually


def test_warm_builds_settle_on_just_what_a_cold_start_builds(tmp_path, monkeypatch):
    monkeypatch.setattr(refining, "_FEW_POSTS", 0)
    monkeypatch.setattr(refining, "_REST", 0)
    folder, settings = Folder(tmp_path), Settings(data=str(tmp_path))
    warm, first = Builder(settings), [*villagers(), {"id": "gone", "names": ["Ed Fox", "Di Orr"]}]

    def built_by(builder):
        counter.state.checkpoint(folder.checkpoint)
        built = builder.build(hurry=False)
        return built, pack(load_snapshot(folder, built))

    with closing(Counter(folder, "log")) as counter:
        counter.add(batch_of(first), 0, NOW_MS)
        assert built_by(warm)[0].settled
        counter.add(batch_of([{"delete": "gone"}], first_offset=len(first)), 1, NOW_MS)
        counter.compact()
        counter.add(batch_of([friend_of("York", "ann")], first_offset=len(first) + 1), 2, NOW_MS)
        built, early = built_by(warm)
        assert not built.settled
        eventually(lambda: warm.rest(built) or folder.rebuild_wanted.exists())
        built, settled = built_by(warm)
        assert built.settled
        shutil.rmtree(folder.snapshots)
        assert early != settled == built_by(Builder(settings))[1]
