import shutil
from contextlib import contextmanager, nullcontext

import numpy as np
import pytest

from storyline.queries.nearest import SimilarQuery
from storyline.store.data_dir import DataDir
from storyline.store.vector_cache import SnapshotVectors
from tests.system import System, write_lines

SUBJECTS = {
    ("Alice Brown", "Robert Green"): "harbour ship dock crane cargo quay tide pilot",
    ("Carla White", "David Black"): "school teacher pupil exam lesson class café desk",
    ("Erin Gray", "Frank Stone"): "clinic nurse doctor ward patient drug bed cure",
}
HARBOUR = set(SUBJECTS["Alice Brown", "Robert Green"].split())


def posts():
    random = np.random.default_rng(0)
    yield {"text": "CÀFE seldom", "names": ["Gina Rare"]}
    for names, words in SUBJECTS.items():
        for post in range(60):
            text = " ".join(random.choice(words.split(), 4, replace=False))
            yield {"text": text, "names": [names[post % 2]]}
    yield from ({"text": "spam spam harbour", "id": f"copy{post}"} for post in range(2))
    yield from ({"text": "eggs harbour", "id": f"egg{post}"} for post in range(9))


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("similar")
    system = System(folder)
    system.command("publish", write_lines(folder / "posts.jsonl", posts()))
    return system


@pytest.fixture
def folder(stored, tmp_path):
    """A copy that has no vectors yet."""
    return DataDir(
        shutil.copytree(stored.data, tmp_path / "data", ignore=shutil.ignore_patterns("vectors-*"))
    )


def ask(folder, text, model="ppmi", waiting=nullcontext):
    return SnapshotVectors(folder, model, waiting).similar(SimilarQuery(text, limit=3))


def test_the_command_lists_near_words_and_entities(stored):
    found = stored.json("similar", "Ship", "--limit", "2")
    assert {each["text"] for each in found["words"]} < HARBOUR - {"ship"}
    assert {each["entity"]["name"] for each in found["entities"]} == {"Alice Brown", "Robert Green"}
    lines = stored.command("similar", "carla white", "--limit", "1").stdout.splitlines()
    assert lines[0] == "Like Carla White:"
    assert lines[-1].endswith("30  David Black")


@pytest.mark.parametrize("model", ["ppmi", "relegraph"])
@pytest.mark.parametrize("text", ["ship", "ship dock", "Alice Brown", "alice-brown"])
def test_a_word_words_or_an_entity(folder, text, model):
    found = ask(folder, text, model)
    assert len({each.text for each in found.words} & HARBOUR - set(text.split())) == 3
    assert found.entities[0].entity.name in {"Alice Brown", "Robert Green"} - {
        found.entity and found.entity.name
    }
    assert bool(found.entity) == ("lice" in text)


@pytest.mark.parametrize(
    ("text", "message", "suggestions"),
    [
        ("zebra", "No post has 'zebra'", []),
        ("?!", "No post has", []),
        ("@nobody ship", "No post has", []),
        ("Alise Brown", "No post has", ["Alice Brown"]),
        ("seldom", "too rare", []),
        ("eggs", "too rare", []),  # its nine posts are one text
        ("Gina Rare", "too rare", []),
    ],
)
def test_what_has_no_vector_gets_a_reason(folder, text, message, suggestions):
    found = ask(folder, text)
    assert message in found.message
    assert [each.name for each in found.suggestions] == suggestions


def test_mistakes_on_the_command_line(stored, tmp_path):
    assert "No post has 'zebra'" in stored.command("similar", "zebra", code=1).stderr
    assert "are ppmi, relegraph" in stored.command("similar", "ship", "--model", "bert", code=1).stderr
    assert "no snapshot yet" in System(tmp_path).command("vectors", "out.txt", code=1).stderr


def test_vectors_are_trained_once_and_again_if_their_file_is_damaged(folder):
    trainings = []

    def waiting():
        return nullcontext(trainings.append(1))

    first = ask(folder, "ship", waiting=waiting)
    assert (ask(folder, "ship", waiting=waiting), len(trainings)) == (first, 1)
    (kept,) = folder.snapshots.glob("*/vectors-*")
    kept.write_bytes(kept.read_bytes()[:500])
    assert (ask(folder, "ship", waiting=waiting), len(trainings)) == (first, 2)


def test_a_snapshot_may_be_removed_during_training(folder):
    @contextmanager
    def removing():
        shutil.rmtree(folder.snapshots)
        yield

    assert ask(folder, "ship", waiting=removing).words[0].text in HARBOUR
    assert not folder.snapshots.exists()


def test_vectors_that_cannot_be_kept_are_used_and_leave_nothing(folder):
    expected = ask(folder, "ship")
    (kept,) = folder.snapshots.glob("*/vectors-*")
    kept.unlink()
    kept.mkdir()  # stops root too, unlike permissions
    before = set(kept.parent.iterdir())
    assert ask(folder, "ship") == expected
    assert set(kept.parent.iterdir()) == before


def test_a_read_only_snapshot_is_opened_without_writing_to_its_stores(folder, monkeypatch):
    def written():
        return {path: path.stat().st_mtime_ns for path in folder.snapshots.glob("*/*/*")}

    before = written()
    monkeypatch.setattr("os.access", lambda *_: False)  # root may write anywhere
    assert ask(folder, "ship").words[0].text in HARBOUR
    assert written() == before


def test_a_running_service_is_not_in_the_way(stored):
    with stored.running():
        assert stored.json("similar", "ship")["words"][0]["text"] in HARBOUR


def test_both_word2vec_formats_hold_the_same_vectors(stored, tmp_path):
    for name in ("out.txt", "out.bin"):
        assert "Wrote 30 vectors" in stored.command("vectors", tmp_path / name).stderr
    header, *lines = (tmp_path / "out.txt").read_text("utf-8").splitlines()
    vectors = {label: np.array(numbers, float) for label, *numbers in map(str.split, lines)}
    assert set(list(vectors)[:24]) == set(" ".join(SUBJECTS.values()).split())
    assert "entity:alice-brown" in vectors
    assert vectors["ship"] @ vectors["dock"] > vectors["ship"] @ vectors["nurse"] + 0.1
    with (tmp_path / "out.bin").open("rb") as binary:
        assert binary.readline() == b"30 100\n" == f"{header}\n".encode()
        for label, vector in vectors.items():
            assert binary.read(len(label.encode()) + 1) == f"{label} ".encode()
            assert np.frombuffer(binary.read(401)[:400], "<f4") == pytest.approx(vector, abs=1e-6)
        assert not binary.read()
