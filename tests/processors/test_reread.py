from contextlib import closing

from storyline.posts.formats.native import encode_record
from storyline.processors.count_processor import CountProcessor
from storyline.processors.rereader import find_rereads
from storyline.resources.recognisers import load_recogniser
from storyline.store.data_dir import DataDir
from tests.memory import NOW_MS, InMemoryPipeline, batch_of

CARD = {"link": "https://example.org/a", "text": "all about the gasworks"}
POSTS = [
    {"id": f"p{n}", "author": "ada", "text": f"the gasworks and the harbour board, {n}"}
    | {"links": [CARD["link"]], "cards": [CARD]}
    for n in range(20)
]


def with_names_file(tmp_path):
    (tmp_path / "names.txt").write_text("gasworks\nharbour board\n")
    return load_recogniser("small", str(tmp_path / "names.txt"))


def test_resending_with_another_recogniser_changes_nothing(tmp_path):
    memory = InMemoryPipeline(POSTS)
    change = memory.add(batch_of(POSTS, read_by=with_names_file(tmp_path)))
    assert (change.segment, change.digest, change.tallies.duplicate) == (None, 0, len(POSTS))


def test_reading_again_gives_every_node_what_a_clean_run_with_that_recogniser_has(tmp_path):
    recogniser, edit = (
        with_names_file(tmp_path),
        POSTS[1] | {"text": "all gone", "edited": "2020-01-01T00:00:00Z"},
    )
    with closing(CountProcessor(DataDir(tmp_path), "log")) as counter:
        counter.add(batch_of(POSTS), 0, NOW_MS)
        records = [encode_record(reread) for _, reread in find_rereads(counter.state, recogniser)]
        meanwhile = [{"delete": "p0"}, edit]
        counter.add(batch_of(meanwhile + records, first_offset=100), 1, NOW_MS)
        assert [stored.key for stored, _ in find_rereads(counter.state, recogniser)] == ["p1"]
    other, clean = InMemoryPipeline(POSTS[::-1], meanwhile), InMemoryPipeline([edit])
    other.compact()
    other.add(batch_of(records))
    clean.add(batch_of(POSTS[2:], read_by=recogniser))
    assert (
        counter.progress.digest == other.digest == clean.digest != InMemoryPipeline(POSTS, meanwhile).digest
    )
    assert sorted(other.bodies.values()) == sorted(clean.bodies.values())
    assert other.corpus().table.pages.entities.tolist() == clean.corpus().table.pages.entities.tolist() != []
