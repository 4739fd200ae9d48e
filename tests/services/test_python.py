"""The four clients, the notebook and the exporting commands, against one running node."""

import asyncio
import inspect
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import date

import networkx as nx
import pytest

import storyline
from storyline_services.client import (
    AsyncClient,
    AsyncKafkaClient,
    Client,
    KafkaClient,
    StorylineError,
    Unanswered,
)
from tests.exports.town import CHAIN, HOSTILE, MARKUP, POSTS, post
from tests.system import STORYLINE, System, eventually, write_lines

TOKEN = "open-sesame"


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    return System(tmp_path_factory.mktemp("town"))


@pytest.fixture(scope="module")
def service(town):
    with town.running(write_lines(town.data.with_name("posts.jsonl"), POSTS), "--token", TOKEN) as service:
        service.http.headers["Authorization"] = f"Bearer {TOKEN}"
        service.url = str(service.http.base_url)
        service.await_snapshot(len(POSTS))
        yield service


@contextmanager
def threads(asker):
    with ThreadPoolExecutor(8) as pool:
        yield lambda questions: list(pool.map(lambda fields: asker.tell(**fields), questions))


@contextmanager
def tasks(client):
    async def ask(questions):
        return await asyncio.gather(*(client.tell(**fields) for fields in questions))

    with asyncio.Runner() as loop:
        loop.run(client.__aenter__())
        yield lambda questions: loop.run(ask(questions))
        loop.run(client.__aexit__())


@pytest.fixture(params=["notebook", "http", "kafka", "async http", "async kafka"])
def tell_all(request, town, service):
    """Asks all its questions at once."""
    match request.param:
        case "notebook":
            with threads(storyline.open(town.data)) as ask:
                yield ask
        case "http" | "kafka" as way:
            client = Client(service.url, token=TOKEN) if way == "http" else KafkaClient(service.brokers)
            with client, threads(client) as ask:
                yield ask
        case way:
            client = (
                AsyncClient(service.url, token=TOKEN) if "http" in way else AsyncKafkaClient(service.brokers)
            )
            with tasks(client) as ask:
                yield ask


def test_each_of_many_questions_gets_its_own_reply(tell_all):
    ends = CHAIN[1:] * 5
    replies = tell_all([{"start": CHAIN[0], "to": end, "route": "strongest", "id": "same"} for end in ends])
    assert [(reply.ends[1].name, len(reply.stories[0].hops)) for reply in replies] == [
        (end, CHAIN.index(end)) for end in ends
    ]


def test_no_story_is_an_answer_and_the_rest_are_errors(tell_all):
    question = {"start": "Al Link", "to": "Cy Link", "since": date(2031, 1, 1)}
    assert [each.status for each in tell_all([question, question | {"avoid": ["Bo Link"]}])] == [
        "ok",
        "no_story",
    ]
    with pytest.raises(Unanswered, match="Did you mean Una Tagg") as refused:
        tell_all([{"start": "Ona Tag"}])
    assert (refused.value.status, refused.value.suggestions[0].name) == ("unknown_entity", "Una Tagg")
    for bad in ({"max_hops": 0}, {"avoid": "Bo Link"}, {"route": "scenic"}, {"focus": object()}):
        with pytest.raises(StorylineError, match="Bad argument"):
            tell_all([question | bad])


def test_help_shows_one_signature():
    shown = {tuple(inspect.signature(kind.tell).parameters) for kind in (Client, AsyncClient, KafkaClient)}
    assert [names[:5] for names in shown] == [("self", "start", "to", "id", "route")]


def test_results_show_themselves(town, service, tmp_path):
    notebook = storyline.open(town.data)
    reply = notebook.tell("Zoë Plain", HOSTILE)
    for result in (reply, reply.stories[0], notebook.entities("Eve"), notebook.posts("quoted")):
        assert MARKUP[:25] in repr(result)
        assert "&lt;script&gt;" in result._repr_html_()
        assert "<script" not in result._repr_html_()
    reply.save(tmp_path / "story.html")
    assert reply._repr_html_().partition("<footer")[0] in (tmp_path / "story.html").read_text()


def test_lookups_and_graphs_come_over_http(service, tmp_path):
    async def use():
        async with AsyncClient(service.url, token=TOKEN) as client:
            await client.save_graph(tmp_path / "near.gexf", around="Bo Link")
            with pytest.raises(Unanswered):
                await client.save_graph(tmp_path / "none.gexf", around="Nobody")
            return await client.entities("Tagg"), await client.posts(hop=("Al Link", "Bo Link"))

    found, page = asyncio.run(use())
    assert (len(found.entities), page.count) == (2, 3)
    assert [len(nx.read_gexf(path)) for path in tmp_path.iterdir()] == [3]


def test_coordination_and_its_graph_come_over_http(service, tmp_path):
    async def use():
        async with AsyncClient(service.url, token=TOKEN) as client:
            await client.save_accounts(tmp_path / "accounts.gexf", entities=["Bo Link"], window=90)
            return await client.coordination(hop=("Al Link", "Bo Link"))

    found = asyncio.run(use())
    assert (found.count, found.groups) == (3, [])
    assert (
        "hold Bo Link? Which accounts shared them within 90 seconds"
        in (tmp_path / "accounts.gexf").read_text()
    )


def test_a_wrong_token_is_explained(service):
    with Client(service.url, token="guess") as client, pytest.raises(StorylineError, match="its token"):
        client.tell("Al Link")


def test_topics_that_nobody_serves_time_out_or_fail_on_closing(service):
    client = KafkaClient(service.brokers, topic_prefix="nobody.", timeout_s=0.1)
    with client, pytest.raises(StorylineError, match=r"No reply came on nobody\.story-replies"):
        client.tell("Al Link")
    with pytest.raises(StorylineError, match="closed"):
        client.tell("Al Link")

    async def abandon():
        async with AsyncKafkaClient(service.brokers, topic_prefix="nobody.") as client:
            waiting = asyncio.create_task(client.tell("Al Link"))
            await asyncio.sleep(0.1)
        await waiting

    with pytest.raises(StorylineError, match="closed"):
        asyncio.run(abandon())


def test_commands_export(town, service, tmp_path):
    files = [tmp_path / f"story.{suffix}" for suffix in ("html", "svg", "json", "csv")]
    told = town.command(
        "tell", "Al Link", "Cy Link", "--route=strongest", *(f"--export={file}" for file in files)
    )
    assert all("Bo Link" in text for text in (told.stdout, *(file.read_text() for file in files)))
    town.command("export", tmp_path / "near.graphml", "--around", "Al Link", "--hops", "3")
    assert [name for _, name in nx.read_graphml(tmp_path / "near.graphml").nodes(data="label")] == CHAIN[:4]


def test_a_refused_command_writes_nothing(town, service, tmp_path):
    assert "must end in" in town.command("tell", "Al Link", "--export", tmp_path / "a.pdf", code=1).stderr
    assert "No entity" in town.command("tell", "Nobody", "--export", tmp_path / "a.csv", code=1).stderr
    assert "Una Tagg" in town.command("export", tmp_path / "a.gexf", "--around", "Una Tag", code=1).stderr
    assert not list(tmp_path.iterdir())


def test_telling_from_a_service_loads_no_heavy_library(town, service):
    command = [STORYLINE, "tell", "Al Link", "Cy Link", "--data", town.data]
    done = subprocess.run(
        command, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}, capture_output=True, text=True, check=True
    )
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert loaded & {"typer", "numpy", "numba", "rich.syntax", "jinja2", "confluent_kafka"} == {"typer"}


def test_importing_the_package_loads_nothing_else():
    code = "import storyline, sys; print(*(name for name in sys.modules if 'storyline' in name))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "storyline\n"


def test_a_notebook_follows_a_running_node(town, service):
    notebook = storyline.open(town.data)
    assert not notebook.entities("Newcomer").entities
    service.http.post("/api/posts", json=post("new", "Hello", "Nia Newcomer", "Old Hand")).raise_for_status()
    eventually(lambda: notebook.entities("Newcomer").entities)
    assert notebook.tell("Nia Newcomer", "Old Hand").direct.count == 1


def test_a_notebook_refuses_what_is_no_data_folder(tmp_path):
    with pytest.raises(StorylineError, match="not a data folder"):
        storyline.open(tmp_path / "typo")
    assert not list(tmp_path.iterdir())
