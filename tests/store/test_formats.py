"""Every released format keeps opening. To add the present one: python -m tests.store.test_formats

Never remake or edit a file in formats/: a release that can't read one needs a migration.
"""

import json
import shutil
import tarfile
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import pytest

from storyline.local.engine import open_engine
from storyline.messages.queries import PostQuery
from storyline.messages.stories import Request
from storyline.messages.watches import Watch
from storyline.processors.build import SnapshotBuilder
from storyline.processors.count_processor import CountProcessor
from storyline.queries.registry import Questions
from storyline.settings import Settings
from storyline.store.backups import back_up, restore
from storyline.store.data_dir import DataDir
from storyline.store.state import FORMAT
from storyline.tallies import Tallies
from storyline.topics.model import BATCH_POSTS
from tests.memory import NOW_MS, batch_of

FORMATS = Path(__file__).with_name("formats")
DAY = "2020-03-01T12:00:00Z"
FIRST = [
    {"id": "old", "time": "2001-01-01T00:00:00Z", "names": ["Long Gone"]},
    *(
        {"id": f"f{n}", "time": DAY, "text": f"s{n % 9}a s{n % 9}b s{n % 9}c s{n % 9}d", "names": []}
        for n in range(BATCH_POSTS)
    ),
    {
        "id": "1",
        "time": DAY,
        "author": "wire",
        "text": "Ann met Bob #port",
        "names": ["Ann Ash", "Bob Birch"],
        "lat": 53.96,
        "lon": -1.08,
    },
    {"id": "gone", "time": DAY, "names": ["Ann Ash", "Cy Cole"]},
    {"delete": "gone"},
    b"{broken",
]
SECOND = [
    {
        "id": "2",
        "time": DAY,
        "author": "wire",
        "text": "Bobby met Cy @wire",
        "names": ["Bobby B", "Cy Cole"],
        "links": ["https://example.org/a"],
    },
    {"id": "1", "time": DAY, "author": "wire", "text": "Ann met Bob", "repost": True, "reposted_by": "fan"},
    {"merge": ["Bob Birch", "Bobby B"]},
    {"profile": {"handle": "wire", "name": "Harbour Wire"}},
    {"follower": "fan", "followed": "wire"},
    {"page": {"link": "https://example.org/a", "names": ["Cy Cole"]}},
    {"delete": "unseen"},
]
WATCH = Watch("w", Request("Ann Ash", "Cy Cole"), NOW_MS)
TALLIES = Tallies(stored=BATCH_POSTS + 2, reposts=1, notice=6, rejected=1, deleted=1, expired=1)


def write_present_format():
    """A rewritten store with a batch in its write-ahead log, and a backup of it."""
    with TemporaryDirectory() as scratch, tarfile.open(FORMATS / f"{FORMAT}.tar.xz", "x:xz") as archive:
        folder = DataDir(Path(scratch, "data"))
        folder.path.mkdir()
        with closing(CountProcessor(folder, "log", "30d")) as counter:
            counter.add(batch_of(FIRST), 0, NOW_MS)
            counter.compact()
            second = batch_of(SECOND, first_offset=len(FIRST))
            counter.add(msgspec.structs.replace(second, watches=[msgspec.json.encode(WATCH)]), 1, NOW_MS)
            shutil.copytree(folder.path, Path(scratch, "killed"), ignore=shutil.ignore_patterns("LOG*"))
        back_up(folder, Path(scratch, "backup.tar"))
        archive.add(Path(scratch, "killed"), "data")
        archive.add(Path(scratch, "backup.tar"), "backup.tar")


@pytest.mark.parametrize("restored", [False, True], ids=["folder", "backup"])
@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_stored_format_opens_whole_and_goes_on(tmp_path, version, restored):
    shutil.unpack_archive(FORMATS / f"{version}.tar.xz", tmp_path, filter="data")
    digest = json.loads((tmp_path / "data" / "progress.json").read_text())["digest"]
    folder = DataDir(tmp_path / ("restored" if restored else "data"))
    if restored:
        with folder.locked():
            restore(tmp_path / "backup.tar", folder, new_log=False)
    with closing(CountProcessor(folder, "log", "30d")) as counter:
        assert (counter.progress.posts, counter.progress.offset) == (TALLIES, 1)
        assert counter.state.watches() == {"w": WATCH}
        assert counter.state.topic_memory().posts == BATCH_POSTS
        again = [FIRST[0], *FIRST[-4:-2], {"id": "unseen", "time": DAY, "names": ["Dee Dunn"]}]
        counter.add(batch_of(again, first_offset=10**6), 2, NOW_MS)
        assert (counter.progress.posts.stored, counter.progress.digest) == (TALLIES.stored, digest)
        counter.state.checkpoint(folder.checkpoint)
    settings = Settings(data=str(folder.path))
    SnapshotBuilder(settings).build(hurry=True)
    engine = open_engine(settings)
    engine.refresh()
    (story,) = engine.tell(Request("Ann Ash", "Cy Cole", route="coherent", avoid=("@wire",))).stories
    assert [entity.name for entity in story.entities] == ["Ann Ash", "Bob Birch", "Cy Cole"]
    assert [hop.quote.text for hop in story.hops] == ["Ann met Bob #port", "Bobby met Cy @wire"]
    assert engine.ask(Questions.posts, PostQuery()).count == TALLIES.stored
    assert [each.posts for each in folder.newest().coverage.platforms] == [TALLIES.stored]
    assert "{broken" in folder.rejected.read_text()


if __name__ == "__main__":
    write_present_format()
