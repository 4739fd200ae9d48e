from datetime import UTC, datetime

from storyline.corpus.weights import parse_weights
from storyline.snapshot.snapshot import build_snapshot
from storyline.store.data_dir import SNAPSHOT_FORMAT, DataDir, SnapshotManifest
from storyline.store.snapshots import save_snapshot
from tests.corpus.test_geolocation import corpus_of, friend_of, villagers
from tests.system import System


def save(system, corpus, number):
    folder = DataDir(system.data)
    folder.checkpoint.mkdir(parents=True)
    built = SnapshotManifest(
        number, datetime.now(UTC), 1, 0, 1, 1, {}, SNAPSHOT_FORMAT, links=0, enrichment_current=True
    )
    save_snapshot(folder, build_snapshot(corpus, parse_weights("default")), built)


def test_locate_reads_the_newest_snapshot(tmp_path):
    system, corpus = System(tmp_path), corpus_of([*villagers(), friend_of("York", "ann")])
    assert "no snapshot yet" in system.command("locate", "@ann", code=1).stderr
    save(system, corpus, 1)
    rows = system.command("locate", "@Ann").stdout.splitlines()[1:3]
    assert [row.split()[:2] + row.split()[3:5] for row in rows] == [
        ["weekday", "day", "inferred", "York,"],
        ["any", "time", "inferred", "York,"],
    ]
    place = system.json("locate", "oxford2")["places"][0]
    assert (place["slot"], place["source"], place["geotags"]) == ("weekday_day", "observed", 1)
    save(system, corpus._replace(table=corpus.table._replace(inferences=None)), 2)
    assert "inference of places off" in system.command("locate", "@ann", code=1).stderr
