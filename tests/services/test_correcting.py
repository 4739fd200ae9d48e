import re
from contextlib import nullcontext
from functools import partial

import pytest
from typer.testing import CliRunner

from storyline.stories.answer import answer_request
from storyline_services.cli import app, correct
from storyline_services.client import Client, discovery
from tests.memory import InMemoryPipeline
from tests.system import eventually, write_lines

POSTS = [
    {"id": "1", "names": ["Ada Lund", "Otto Varga"]},
    {"id": "2", "names": ["The Professor", "Globex"]},
    {"id": "3", "names": ["Ada Lund", "Weather"], "mentions": ["ada_l"]},
]


def entities(system):
    return {entity["name"]: entity["posts"] for entity in system.json("entities")["entities"]}


def test_corrections_reach_a_running_service(system, tmp_path):
    with system.running(write_lines(tmp_path / "posts.jsonl", POSTS), "--build-interval", "0") as service:
        service.await_snapshot(3)

        def tell():
            return service.http.post("/api/stories", json={"from": "Ada Lund", "to": "Globex"}).json()

        assert tell()["status"] == "no_story"
        done = system.command("merge", "otto varga", "the-professor")
        assert "Merged Otto Varga and The Professor.\n" in done.stderr
        chain = tell()["stories"][-1]["entities"]
        assert [entity["name"] for entity in chain] == ["Ada Lund", "Otto Varga", "Globex"]
        if system.brokers:
            return

        assert "Did you mean Otto Varga?" in system.command("hide", "Oto Varga", code=1).stderr
        system.command("split", "The Professor")
        assert tell()["status"] == "no_story"

        system.command("hide", "globex")
        assert tell()["status"] == "unknown_entity"
        assert "These are: Globex." in system.command("show", "Globx", code=1).stderr
        system.command("show", "Globex")
        assert tell()["status"] == "no_story"

        (table := tmp_path / "council.csv").write_text("name,aka,party\nAda Lund,The Professor,Green\n")
        assert "The roster council has 1 row." in system.command("roster", table).stderr
        assert (tell()["direct"]["count"], tell()["ends"][0]["attributes"]) == (1, {"party": "Green"})
        with Client(str(service.http.base_url)) as client:
            sent = client.publish_roster("council", [{"name": "Ada Lund", "party": "Blue"}])
            eventually(lambda: tell()["ends"][0]["attributes"] == {"party": "Blue"})
            client.undo(sent)
            eventually(lambda: tell()["ends"][0]["attributes"] == {"party": "Green"})
            assert client.corrections(sent).corrections[1].state == "undone"


@pytest.mark.parametrize(
    ("command", "outcome"),
    [
        (["merge", "Otto Varga", "Varga"], "one entity already"),
        (["merge", "Otto Varga"], "two names or more"),
        (["merge", "varga", "ada_l"], ("merge", ["Otto Varga", "@ada_l"])),
        (["split", "ov"], ("split", ["@ov", "Otto Varga"])),
        (["split", "otto-varga"], "Split one of its aliases: Mr Varga, Varga, @ov. To tell namesakes"),
        (["split", "ada_l"], "own name.$"),
        (["separate", "ov", "varga"], ("separate", ["@ov", "varga"])),
        (["separate", "varga", "ada_l"], ("separate", ["Otto Varga", "@ada_l"])),
        (["separate", "Varga", "varga"], "two different names"),
        (["hide", "Otto Vraga"], "Did you mean Otto Varga"),
        (["hide", "Varga + ada_l"], "as separate names"),
        (["hide", '"met"'], "is a phrase"),
        (["hide", " "], "can't be empty"),
        (["hide", "Nobody Yet", "--unchecked"], ("hide", ["Nobody Yet"])),
        (["show", "Varga"], "Nothing is hidden"),
    ],
)
def test_names_are_checked_before_anything_is_sent(monkeypatch, tmp_path, command, outcome):
    posts = [
        {"text": "Otto Varga met Tony Blair, said Mr Varga", "mentions": ["ada_l"]},
        {"text": "I met Varga"},
    ]
    loaded = InMemoryPipeline([*posts, {"merge": ["Otto Varga", "@ov"]}]).loaded()
    sent = []
    monkeypatch.setattr(discovery, "story_client", lambda *_: nullcontext(partial(answer_request, loaded)))
    monkeypatch.setattr(correct, "_publish", lambda _, action, names, done: sent.append((action, names)))
    result = CliRunner().invoke(app, [*command, "--data", str(tmp_path)])
    if isinstance(outcome, str):
        assert re.search(outcome, str(result.exception))
    assert sent == ([] if isinstance(outcome, str) else [outcome])


def test_a_stopped_folder_is_corrected_and_rebuilt(embedded, tmp_path):
    posts = write_lines(tmp_path / "posts.jsonl", [{"hide": ["Weather"]}, *POSTS])
    embedded.command("publish", posts)
    embedded.command("merge", "Ada Lund", "ada_l")
    assert entities(embedded) == {"Ada Lund": 2, "Otto Varga": 1, "The Professor": 1, "Globex": 1}
    merge, hide = embedded.json("corrections")["corrections"]
    assert (merge["names"], hide["names"]) == (["Ada Lund", "@ada_l"], ["Weather"])
    assert (
        "Undid merge Ada Lund and @ada_l; hide Weather."
        in embedded.command("undo", merge["id"], hide["id"]).stderr
    )
    assert {"@ada_l", "Weather"} <= entities(embedded).keys()
    assert "undone already" in embedded.command("undo", hide["id"], code=1).stderr
