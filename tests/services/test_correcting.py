from tests.system import write_lines

POSTS = [
    {"id": "1", "names": ["Ada Lund", "Otto Varga"]},
    {"id": "2", "names": ["The Professor", "Globex"]},
    {"id": "3", "names": ["Ada Lund", "Weather"], "mentions": ["ada_l"]},
]


def entities(system):
    return {entity["name"]: entity["posts"] for entity in system.json("entities")["entities"]}


def test_corrections_reach_a_running_service(system, tmp_path):
    with system.running(write_lines(tmp_path / "posts.jsonl", POSTS)) as service:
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

        assert "Otto Varga, 2 posts" in system.command("hide", "Oto Varga", code=1).stderr
        assert "one entity already" in system.command("merge", "Otto Varga", "The Professor", code=1).stderr
        assert "aliases: The Professor." in system.command("split", "Otto Varga", code=1).stderr
        system.command("split", "The Professor")
        assert tell()["status"] == "no_story"

        system.command("hide", "globex")
        assert tell()["status"] == "unknown_entity"
        assert "These are: Globex." in system.command("show", "Globx", code=1).stderr
        system.command("show", "Globex")
        assert tell()["status"] == "no_story"


def test_a_stopped_folder_is_corrected_and_rebuilt(embedded, tmp_path):
    posts = write_lines(tmp_path / "posts.jsonl", [{"hide": ["Weather"]}, *POSTS])
    embedded.command("publish", posts)
    embedded.command("merge", "Ada Lund", "ada_l")
    assert entities(embedded) == {"Ada Lund": 2, "Otto Varga": 1, "The Professor": 1, "Globex": 1}
    assert "can't be empty" in embedded.command("hide", " ", "--unchecked", code=1).stderr
