"""No message or request ends a role, and each is accounted for. STORYLINE_SEEDS=20 tries more mixes."""

import json
import os
import re

import pytest

from tests.system import eventually
from tests.traffic import KAFKA_DEFAULT_BYTES, TOPICS, Traffic, await_tallies, create_topics, produce

LINE_BYTES = 850_000  # that fit every topic, and a line of an upload
ROUNDS = 4


@pytest.mark.parametrize("seed", range(int(os.environ.get("STORYLINE_SEEDS", "1"))))
@pytest.mark.parametrize("broker", ["embedded", "real", "small"])
def test_a_mix_of_input_restarts_nothing_and_is_tallied(request, broker, seed):
    system = request.getfixturevalue("embedded" if broker == "embedded" else "real")
    if broker == "small":
        create_topics(system, KAFKA_DEFAULT_BYTES)
    traffic = Traffic(f"{broker} {seed}")
    most = 3_000_000 if broker == "real" else LINE_BYTES
    with system.running() as service:
        eventually(service.is_ready)
        roles, routes = service.roles(), list_routes(service)
        for _ in range(ROUNDS):
            steps = [send_to_tweets, post_lines, upload_file, send_strays]
            for step in traffic.random.sample(steps, len(steps)):
                step(service, traffic, most)
                await_tallies(service, traffic.expected)  # the embedded broker holds only 5 MiB
        service.await_snapshot(posts=traffic.expected["stored"])
        for route in routes:
            for _ in range(3):
                ask_nonsense(service, traffic, *route)

        last = json.dumps({"id": "last", "from": "Name1", "to": "Name2"}).encode()
        produce(service, "story-requests", [(last, b"last")])
        eventually(
            lambda: any(each.key() == b"last" for each in service.consume("story-replies", 2 * ROUNDS + 1))
        )
        await_tallies(service, traffic.expected)
        assert service.roles() == roles
        assert service.interrupt() == 0
    assert "Traceback" not in service.log.read_text()


def send_to_tweets(service, traffic, most):
    produce(service, "tweets", [(traffic.record(most), traffic.key()) for _ in range(3)])


def post_lines(service, traffic, most):
    body = b"\n".join(traffic.record(LINE_BYTES) for _ in range(3))
    assert service.http.post("/api/posts", content=body).status_code == 200


def upload_file(service, traffic, most):
    lines = [json.dumps(traffic.post()).encode(), traffic.record(most), json.dumps(traffic.post()).encode()]
    answer = service.http.post("/api/files", params={"name": "posts.jsonl"}, content=b"\n".join(lines))
    report = json.loads(answer.text.splitlines()[-1])
    assert (report["done"], report["error"]) == (True, None)


def send_strays(service, traffic, most):
    most = most if most > LINE_BYTES else most // 2
    for topic in TOPICS[1:]:
        value = traffic.random.choice([None, traffic.junk(most), traffic.junk(most), b'{"text": "Fog"}'])
        produce(service, topic, [(value, traffic.key())])
    traffic.expected["rejected"] += 1  # the one on the log


def list_routes(service):
    """The method, path and parameters of each route that takes no posts."""
    paths = service.http.get("/openapi.json").json()["paths"]
    assert len(paths) > 10
    return [
        (method, path, operation.get("parameters", []))
        for path, methods in paths.items()
        for method, operation in methods.items()
        if method == "get" or path not in ("/api/posts", "/api/files")
    ]


def ask_nonsense(service, traffic, method, path, declared):
    words = ["", "-1", "1e999", "9" * 30, "\x00", "Name1", "é" * 2000, "0000-00-00", "../..", "%"]
    choose = traffic.random.choice
    query = {each["name"]: choose(words) for each in declared if each.get("required") or choose([0, 0, 1])}
    body = choose([traffic.junk(2_000_000), json.dumps({"from": choose(words), "max_hops": choose(words)})])
    answer = service.http.request(
        method, re.sub(r"\{.*?\}", "x", path), params=query, content=None if method == "get" else body
    )
    assert answer.status_code < 500, (method, path, query, answer.text)
