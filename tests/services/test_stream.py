"""`publish` and `inspect` on streams, folders and files that break off."""

import gzip
import json

import pytest

from tests.posts.examples import jetstream
from tests.sources.reading import saved
from tests.sources.replaying import replaying
from tests.system import System, eventually

START_US = 1_700_000_000_000_000
STEP_US = 1_500_000
LABELS = '{"tweetid": "1", "stance": "for"}\n' * 3


@pytest.fixture
def offline(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return System(tmp_path)


def event(number):
    made = jetstream(record={"text": f"Alice Brown, day {number}"}, time_us=START_US + number * STEP_US)
    return made | {"commit": made["commit"] | {"rkey": str(number)}}


def follow_to_the_end(system, url, events):
    def cursors():
        return [json.loads(path.read_text()) for path in system.data.glob("cursors/*.json")]

    with system.running(url, command="publish") as service:
        eventually(lambda: cursors() == [events[-1]["time_us"]] or service.process.poll() is not None)
        assert service.interrupt() == 0
        return service.log.read_text()


def test_a_stream_is_stopped_and_resumed_from_its_saved_cursor(offline):
    events = [event(number) for number in range(5)]
    with replaying(events) as (url, queries):
        first = follow_to_the_end(offline, url, events)
        events += map(event, range(5, 8))
        second = follow_to_the_end(offline, url, events)
    assert f"{url}: 5 read, 5 stored, 0 duplicate" in first
    assert f"{url}: 5 read, 3 stored, 2 duplicate" in second
    assert [query.get("cursor") for query in queries] == [None, [str(START_US + 4 * STEP_US - 2_000_000)]]
    assert offline.json("status")["posts"]["stored"] == 8


def test_a_stream_that_refuses_gets_a_message(offline):
    with replaying([], refusals=[404]) as (url, _):
        assert f"Can't follow {url}: " in offline.command("publish", url, code=1).stderr
        assert "`inspect` reads files" in offline.command("inspect", url, code=1).stderr


def test_a_folder_of_numbered_tables_and_side_files(offline, tmp_path):
    files = {"a.csv": "id,text\n1,Fog\n2,Rain\n", "b.csv": "id,text\n1,Sun\n2,Rain\n", "labels.json": LABELS}
    for name, content in (files | {"README.md": "About"}).items():
        saved(tmp_path / "set", content, name)
    said = offline.command("publish", "set").stderr
    assert "set/b.csv: 2 read, 1 stored, 1 duplicate" in said
    assert "Passed over set/labels.json: it holds no posts" in said
    assert "Passed over in set: README.md" in said
    posts = offline.json("status")["posts"]
    assert (posts["stored"], posts["rejected"]) == (3, 0)


@pytest.mark.parametrize(
    ("files", "arguments", "words"),
    [
        ({"README.md": "About"}, ["publish", "set"], "set: the folder has no data files"),
        (
            {"a": '{"limit": {"track": 1}}\n\n'},
            ["publish", "set/a"],
            "set/a: it holds no posts, only notices",
        ),
        ({"a": LABELS}, ["inspect", "set"], "set has no usable post"),
        ({"a": "text\nFog\n", "b": "date,text\n1/5/2015,Fog\n"}, ["inspect", "set"], "--date-order"),
        ({"a": "text\nFog\n"}, ["inspect", "set", "--encoding", "hex"], "--encoding hex is unknown"),
    ],
)
def test_what_is_an_error(offline, tmp_path, files, arguments, words):
    for name, content in files.items():
        saved(tmp_path / "set", content, name)
    assert words in offline.command(*arguments, code=1).stderr


def test_inspect_prints_what_came_before_the_damage(offline, tmp_path):
    whole = gzip.compress(b'{"text": "Fog"}\n{"text": "Rain"}\n')
    path = saved(tmp_path, "date,text\n2015-04-30,Fog\n1/5/2015,Rain\n")
    done = offline.command("inspect", path, saved(tmp_path, whole, "next"), code=1)
    assert [json.loads(line)["text"] for line in done.stdout.splitlines()] == ["Fog", "Fog", "Rain"]
    assert "line 3: the date '1/5/2015'" in done.stderr
