import json
import socket

import pytest

from tests.system import System, write_lines

POSTS = [
    {"id": "1", "author": "ann", "text": "Alice Brown met Robert Green about the harbour plan #port"},
    {"id": "2", "text": "Robert Green briefed Carla White on the harbour plan"},
    {"id": "3", "text": "[bold]x[/] \x1b]0;title\x07 :smile:", "names": ["[red]Eve", "Alice Brown"]},
    b"{broken",
]


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("commands")
    system = System(folder)
    summary = system.command("publish", write_lines(folder / "posts.jsonl", POSTS + POSTS[:1])).stderr
    assert "posts.jsonl: 5 read, 3 stored, 1 duplicate, 0 notices, 1 rejected" in summary
    return system


def test_tell_prints_the_chain_and_under_each_hop_why(stored):
    printed = stored.command("tell", "alice brown", "Carla White", "--route", "strongest").stdout
    assert "Alice Brown → Robert Green → Carla White" in printed
    assert "1. Alice Brown and Robert Green are named together\n     Why: 1 shared post" in printed
    assert "“Robert Green briefed Carla White on the harbour plan”" in printed


def test_a_chain_that_chance_explains_is_folded_away(stored):
    printed = stored.command("tell", "[red]Eve", "Carla White").stdout
    assert "No notable connection" in printed
    assert "“" not in printed


def test_users_text_stays_text(stored):
    printed = stored.command("tell", "[red]Eve", "Alice Brown").stdout
    assert "“[bold]x[/] ]0;title :smile:”" in printed
    assert "[red]Eve" in printed


def test_a_misspelt_name_gets_suggestions(stored):
    assert (
        "Did you mean:\n  Carla White, 1 post"
        in stored.command("tell", "Karla Whyte", "Alice Brown", code=1).stderr
    )


def test_batch_answers_each_line(stored):
    requests = '{"id": 1, "from": "Alice Brown", "to": "Carla White"}\n\n{"id": 2}\n'
    replies = map(json.loads, stored.command("tell", "--batch", "-", stdin=requests).stdout.splitlines())
    assert [(reply["id"], reply["status"]) for reply in replies] == [(1, "ok"), (2, "bad_request")]


def test_looking_around(stored):
    assert [each["name"] for each in stored.json("entities", "r")["entities"]][:2] == [
        "Alice Brown",
        "Robert Green",
    ]
    assert stored.json("posts", "harbour", "--entity", "Carla White")["count"] == 1
    assert "Robert Green" in stored.command("clusters", "Carla White").stdout
    assert "posts.jsonl:4: " in stored.command("rejected").stdout
    assert "3 stored, 1 duplicate, 1 rejected" in stored.command("status").stdout


def test_an_unchanged_store_is_not_built_again_unless_a_setting_changed(stored):
    before = stored.json("status")["snapshot"]["id"]
    stored.command("run", "--until-idle")
    assert stored.json("status")["snapshot"]["id"] == before
    stored.command("run", "--until-idle", "--weights", "paper")
    assert stored.json("status")["snapshot"]["id"] == before + 1


def test_a_focus_filters_the_rest(embedded, tmp_path):
    embedded.command(
        "run", write_lines(tmp_path / "posts.jsonl", POSTS), "--until-idle", "--focus", "harbour"
    )
    tallies = embedded.json("status")["posts"]
    assert (tallies["stored"], tallies["filtered"]) == (2, 1)
    embedded.command("publish", "-", stdin='{"text": "something else"}')
    assert embedded.json("status")["posts"]["filtered"] == 2
    assert embedded.json("expand", "briefed")["matching"] == 1


def test_the_demo_keeps_out_of_the_users_folder(embedded):
    assert "Helena Marsh → Victor Alden → Corvane Holdings" in embedded.command("demo", "--until-idle").stdout
    assert not embedded.data.exists()


def test_inspect_prints_posts_with_their_names_and_stores_nothing(embedded, tmp_path):
    done = embedded.command("inspect", write_lines(tmp_path / "posts.jsonl", POSTS))
    first = json.loads(done.stdout.splitlines()[0])
    assert (first["names"], first["hashtags"]) == (["Alice Brown", "Robert Green"], ["port"])
    assert "posts.jsonl:4: " in done.stderr
    assert not embedded.data.exists()


def test_a_file_with_no_usable_post_is_an_error(embedded, tmp_path):
    path = write_lines(tmp_path / "odd.jsonl", [{"height": 2}, {"weight": 3}])
    assert "odd.jsonl" in embedded.command("publish", path, code=1).stderr
    assert embedded.json("tell", "a", "b", code=1)["status"] == "not_ready"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run", "missing.csv"], "no file or folder missing.csv"),
        (["run", "--roles", "cook"], "Unknown role 'cook'"),
        (["run", "--roles", "serve"], "Give --brokers"),
        (["run", "--weights", "smell=1"], "weights must be"),
        (["run", "--port", "x"], "port"),
        (["entities", b"Jos\xe9"], "not valid UTF-8"),
        (["tell", "--batch", "-", "--indirect"], "leave out the other flags"),
        (["tell"], "Give one or two names"),
        (["tell", "a", "b", "--max-hops", "0"], "max_hops"),
    ],
)
def test_a_mistake_gets_a_message(embedded, arguments, words):
    assert words in embedded.command(*arguments, code=1).stderr


def test_a_taken_port_and_an_absent_broker_get_messages(embedded):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        assert f"Can't listen on port {port}" in embedded.command("run", "--port", port, code=1).stderr
        assert (
            "Can't use Kafka at" in embedded.command("run", "--brokers", f"127.0.0.1:{port}", code=1).stderr
        )


def test_the_http_api(stored):
    with stored.running() as service:
        service.await_snapshot(3)
        http = service.http
        assert (
            http.get("/api/entities", params={"text": "carla"}).json()["entities"][0]["id"] == "carla-white"
        )
        assert stored.json("posts", "--hop", "Alice Brown", "Robert Green")["posts"][0]["id"] == "1"
        assert stored.json("clusters", "Carla White")["neighbours"][0]["entity"]["name"] == "Robert Green"
        assert http.get("/api/entities", params={"limit": "many"}).status_code == 400
        assert http.post("/api/stories", content=b"x" * 100_000).status_code == 400
        assert http.post("/api/posts", content=b"x" * 1_000_000).status_code == 413
        for header in ({"Host": "example.org"}, {"Origin": "https://example.org"}):
            assert http.post("/api/posts", json={"delete": "1"}, headers=header).status_code == 403
        assert service.status()["posts"]["deleted"] == 0


def test_reread_gives_stored_posts_the_names_of_a_new_list(tmp_path):
    system, names = System(tmp_path), tmp_path / "names.txt"
    names.write_text("harbour plan\n")
    system.command("publish", write_lines(tmp_path / "posts.jsonl", POSTS[:3]))
    assert "2 with other names" in system.command("reread", "--names-file", names).stderr
    assert "harbour plan" in system.command("entities", "harbour").stdout
    assert system.command("reread", "--names-file", names).stderr.startswith("0 posts read again")
