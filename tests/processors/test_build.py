import shutil
from contextlib import closing

from storyline.arrays.serialisation import pack
from storyline.processors import enrichment
from storyline.processors.build import SnapshotBuilder
from storyline.processors.count_processor import CountProcessor
from storyline.settings import Settings
from storyline.store.data_dir import DataDir
from storyline.store.snapshots import load_snapshot, open_snapshot
from tests.corpus.test_geolocation import friend_of, villagers
from tests.memory import NOW_MS, ask, batch_of
from tests.namesakes import NAME, posts_on, two_worlds
from tests.system import eventually


def test_warm_builds_settle_on_just_what_a_cold_start_builds(tmp_path, monkeypatch):
    monkeypatch.setattr(enrichment, "_FEW_POSTS", 0)
    monkeypatch.setattr(enrichment, "_REST", 0)
    folder, settings = DataDir(tmp_path), Settings(data=str(tmp_path), infer_places=True)
    warm, first = SnapshotBuilder(settings), [*villagers(), {"id": "gone", "names": ["Ed Fox", "Di Orr"]}]

    def built_by(builder):
        counter.state.checkpoint(folder.checkpoint)
        built = builder.build(hurry=False)
        return built, pack(load_snapshot(folder, built))

    with closing(CountProcessor(folder, "log")) as counter:
        counter.add(batch_of(first), 0, NOW_MS)
        assert built_by(warm)[0].enrichment_current
        counter.add(batch_of([{"delete": "gone"}], first_offset=len(first)), 1, NOW_MS)
        counter.compact()
        counter.add(batch_of([friend_of("York", "ann")], first_offset=len(first) + 1), 2, NOW_MS)
        built, early = built_by(warm)
        assert not built.enrichment_current
        eventually(lambda: warm.poll_enrichers(built) or folder.rebuild_wanted.exists())
        built, settled = built_by(warm)
        assert built.enrichment_current
        shutil.rmtree(folder.snapshots)
        assert early != settled == built_by(SnapshotBuilder(settings))[1]


def test_by_default_a_warm_and_a_cold_node_tell_the_same_stories_at_once(tmp_path, monkeypatch):
    monkeypatch.setattr(enrichment, "_FEW_POSTS", 0)
    folder, settings = DataDir(tmp_path), Settings(data=str(tmp_path))
    examples = {"split": {"name": NAME, "examples": {"keeper": ["sport-R1"], "chemist": ["science-R1"]}}}
    doubtful = [post for subject in ("sport", "science") for post in posts_on(subject, 20, name="Jo Park")]
    warm, first = SnapshotBuilder(settings), [*two_worlds(), examples, *doubtful[:15], *doubtful[20:35]]

    def built_by(builder):
        counter.state.checkpoint(folder.checkpoint)
        built = builder.build(hurry=False)
        loaded = open_snapshot(folder, built, view_memory_mb=1)
        stories = ask(loaded, "Tom Acker", "Ida Voss", via=("Jo Park",)).stories
        return built.enrichment_current, stories, pack(load_snapshot(folder, built).table)

    with closing(CountProcessor(folder, "log")) as counter:
        counter.add(batch_of(first), 0, NOW_MS)
        built_by(warm)
        counter.add(batch_of(doubtful, first_offset=len(first)), 1, NOW_MS)
        (settled, *early), (_, *cold) = built_by(warm), built_by(SnapshotBuilder(settings))
    assert not settled and cold[0]
    assert early == cold
