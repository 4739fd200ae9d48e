"""What a data folder keeps through damage, stray dates, idle time, restarts and backups."""

import json
import shutil
import time

import pytest

from tests.store.test_damage import zero
from tests.store.test_formats import FORMATS
from tests.system import System, eventually, write_lines

ONE = "--extractors", "1"


def daily(first, last):
    days = range(first, last + 1)
    return [{"id": f"d{day}", "time": f"2015-04-{day:02}T12:00Z", "names": ["A", "B"]} for day in days]


def built_with(system):
    newest = max((system.data / "snapshots").glob("[0-9]*"), key=lambda path: int(path.name))
    return json.loads((newest / "info.json").read_text())["recipe"]


@pytest.fixture
def system(tmp_path):
    return System(tmp_path)


def test_a_store_without_its_current_file_is_refused_every_time_and_kept(system, tmp_path):
    system.command("publish", write_lines(tmp_path / "a.jsonl", daily(1, 5)), *ONE)
    (system.data / "state" / "CURRENT").unlink()
    files = sorted((system.data / "state").iterdir())
    for command in (("run", "--until-idle"), ("run", "--until-idle"), ("backup", "a.tar")):
        said = system.command(*command, code=1).stderr
    assert "CURRENT is missing" in said
    assert sorted((system.data / "state").iterdir()) == files


def test_a_running_node_with_a_damaged_table_is_not_backed_up(system, tmp_path):
    with system.running(write_lines(tmp_path / "a.jsonl", daily(1, 30)), *ONE) as service:
        service.await_snapshot(posts=30)
        zero(max((system.data / "state").glob("*.sst"), key=lambda path: path.stat().st_size))
        assert "state is damaged" in system.command("backup", "a.tar", code=1).stderr
    assert not list(tmp_path.glob("a.tar*"))


def test_settings_last_through_runs_and_a_backup_until_they_are_changed(system, tmp_path):
    flags = "--window", "1w", "--authors", "all", "--infer-places"
    system.command("publish", write_lines(tmp_path / "a.jsonl", daily(1, 20)), *flags, *ONE)
    chosen = built_with(system)
    shutil.rmtree(system.data / "snapshots")
    system.command("backup", "a.tar")
    other = System(tmp_path / "other")
    other.command("restore", tmp_path / "a.tar")
    other.command("run", write_lines(tmp_path / "b.jsonl", daily(21, 25)), "--until-idle", *ONE)
    assert (other.json("status")["posts"]["stored"], built_with(other)) == (10, chosen)
    flags = "--window", "all", "--authors", "mentioned"
    other.command("publish", write_lines(tmp_path / "c.jsonl", daily(26, 30)), *flags, *ONE)
    assert other.json("status")["posts"]["stored"] == 15
    assert built_with(other) == chosen | {"window": None, "authors": "mentioned"}


def test_a_folder_of_format_1_keeps_its_settings_but_stops_inferring_places(system, tmp_path):
    shutil.unpack_archive(FORMATS / "1.tar.xz", tmp_path, filter="data")
    recipe = {"authors": "all", "weights": "paper", "focus": None, "window": "30d", "senses": False}
    counts = dict.fromkeys(("id", "posts", "filtered", "entities", "revision", "format", "links"), 1)
    info = counts | {
        "built": "2027-01-01T00:00:00Z",
        "settled": True,
        "recipe": recipe | {"infer_places": True},
    }
    (snapshot := system.data / "snapshots" / "1").mkdir(parents=True)
    (snapshot / "info.json").write_text(json.dumps(info))
    system.command("backup", "a.tar")
    other = System(tmp_path / "other")
    other.command("restore", tmp_path / "a.tar", "--new-log")
    other.command("run", "--until-idle", *ONE)
    assert built_with(other) == recipe | {"infer_places": False, "auto_split": False}


def test_the_window_of_an_idle_stream_moves(system):
    with system.running("--window", "15s", *ONE) as service:
        eventually(service.is_ready)
        posts = [{"id": f"p{n}", "time": int(time.time()), "names": ["A", "B"]} for n in range(5)]
        service.http.post("/api/posts", json=posts)
        eventually(lambda: service.status()["posts"]["expired"] == 5)
        service.await_snapshot(posts=0)
