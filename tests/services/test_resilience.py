"""No request or watch ends the serve role, and each gets a truthful reply."""

import json
import os
import resource
import socket
import subprocess
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

import httpx
import pytest
from confluent_kafka import Consumer, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic

from storyline.kafka.bundles import WATCH_KEY
from storyline_services.client import Client, KafkaClient, Unanswered
from tests.system import System, eventually, write_lines

POSTS = [
    {"id": f"p{day}", "time": f"2015-04-{day:02}T12:00Z", "text": f"day {day}", "names": ["Ann", "Bob"]}
    for day in range(1, 29)
] + [
    {"id": f"w{each}", "text": " ".join(uuid.uuid4().hex for _ in range(200)), "names": ["Wordy", "Windy"]}
    for each in range(5)
]
PERIODS = [{"from": "Ann", "to": "Bob", "id": day, "since": f"2015-04-{day:02}"} for day in range(2, 27)]
BROKEN, LONG, SHORT = ({"from": a, "to": b} for a, b in [("Boom", "Ann"), ("Wordy", "Windy"), ("Ann", "Bob")])
TOPIC_BYTES = 12_000


@pytest.fixture(scope="module")
def system(tmp_path_factory, kafka):
    prefix, admin = f"{uuid.uuid4().hex[:8]}.", AdminClient({"bootstrap.servers": kafka})
    config = {"max.message.bytes": str(TOPIC_BYTES)}
    small = [NewTopic(prefix + name, 1, config=config) for name in ("story-replies", "story-updates")]
    for future in admin.create_topics(small).values():
        future.result()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(Path(__file__).with_name("faulty")), prepend=os.pathsep)
        return System(tmp_path_factory.mktemp("resilience"), kafka, prefix)


@pytest.fixture(scope="module")
def node(system):
    with system.running("--extractors", "1") as service:
        system.command("publish", write_lines(system.data.with_name("posts.jsonl"), POSTS))
        service.await_snapshot(posts=len(POSTS))
        yield service


@pytest.fixture
def service(node):
    roles = node.roles()
    yield node
    assert (node.is_ready(), node.roles()) == (True, roles)


def ask_on_kafka(service, requests, **fields):
    """Sends them at once, and returns the replies by id."""
    producer = Producer({"bootstrap.servers": service.brokers})
    for request in requests:
        producer.produce(f"{service.prefix}story-requests", json.dumps(request).encode(), **fields)
    assert producer.flush(60) == 0
    wanted, found = {request["id"] for request in requests}, {}

    def all_came():
        replies = (json.loads(each.value()) for each in consumer.consume(1000, 0.1))
        found.update((reply["id"], reply) for reply in replies if reply["id"] in wanted)
        return len(found) == len(wanted)

    with closing(Consumer({"bootstrap.servers": service.brokers, "group.id": "test"})) as consumer:
        consumer.assign([TopicPartition(f"{service.prefix}story-replies", 0, 0)])
        eventually(all_came)
    return found


def test_concurrent_requests_for_different_periods_are_all_answered(service):
    with ThreadPoolExecutor(len(PERIODS)) as threads:
        answers = list(threads.map(lambda each: service.http.post("/api/stories", json=each), PERIODS))
    assert [each.json()["direct"]["count"] for each in answers] == [29 - each["id"] for each in PERIODS]
    replies = ask_on_kafka(service, [each | {"until": "2015-04-28"} for each in PERIODS])
    assert all(reply["direct"]["count"] == 28 - day for day, reply in replies.items())


@pytest.mark.parametrize(
    "call",
    [
        *(f"POST {path}" for path in ("stories", "explanations", "exports/story", "watches")),
        *(f"GET {path}?entity=Boom" for path in ("clusters", "topics", "exports/graph")),
        *(f"GET {path}?entities=Boom" for path in ("posts", "activity", "trace", "exports/posts")),
    ],
)
def test_a_bug_is_an_internal_error_over_http(call, service):
    method, path = call.split()
    answer = service.http.request(method, f"/api/{path}", json=BROKEN if method == "POST" else None)
    assert (answer.status_code, answer.json()["status"]) == (500, "internal_error")
    assert "planted" not in answer.text and "a planted bug" in service.log.read_text()


def test_a_bug_is_an_internal_error_for_every_client(system, service):
    assert system.json("tell", "Boom", "Ann", code=1)["status"] == "internal_error"
    for client in (
        Client(str(service.http.base_url)),
        KafkaClient(system.brokers, topic_prefix=system.prefix),
    ):
        with client, pytest.raises(Unanswered, match="Its log has the cause") as raised:
            client.tell("Boom", "Ann")
        assert raised.value.status == "internal_error"


def test_a_reply_past_the_topics_limit_is_a_refusal_and_costs_no_other_its_answer(service):
    assert len(service.http.post("/api/stories", json=LONG).content) > TOPIC_BYTES
    requests = [(SHORT if each % 10 else LONG) | {"id": f"r{each}"} for each in range(100)]
    replies = ask_on_kafka(service, requests)
    assert [replies[each["id"]]["status"] for each in requests] == ["bad_request", *["ok"] * 9] * 10
    assert "max.message.bytes" in replies["r0"]["message"]


@pytest.mark.parametrize("field", ["key", "headers"])
def test_a_request_whose_key_or_headers_fit_no_reply_gets_one_without(field, service):
    bulk = os.urandom(2 * TOPIC_BYTES)
    fields = {field: bulk if field == "key" else {"trace": bulk}}
    assert ask_on_kafka(service, [SHORT | {"id": field}], **fields)[field]["status"] == "bad_request"


def test_an_endpoint_that_holds_too_much_is_overloaded_until_it_has_room(service):
    address = service.http.base_url.host, service.http.base_url.port

    def publish_nothing():
        return service.http.post("/api/posts", content=b"")

    def hold_another_upload():
        upload = uploads.enter_context(socket.create_connection(address))
        upload.sendall(b"POST /api/posts HTTP/1.1\r\nHost: localhost\r\nContent-Length: 33423360\r\n\r\n")

    with ExitStack() as uploads:
        for _ in range(40):
            hold_another_upload()
            if (answer := publish_nothing()).status_code != 200:
                break
        assert answer.status_code == 429
        assert (answer.json()["status"], answer.headers["Retry-After"]) == ("overloaded", "1")
        assert service.http.post("/api/stories", json=SHORT).status_code == 200
    eventually(lambda: publish_nothing().status_code == 200)


def test_a_watch_that_fails_or_is_too_large_holds_up_no_other(service):
    for name, request in {"broken": BROKEN, "long": LONG, "short": SHORT}.items():
        service.produce("tweets", {"id": name, "request": request, "set_ms": 1}, key=WATCH_KEY)
    eventually(
        lambda: "The watch 'broken' failed" in (log := service.log.read_text()) or "started again" in log
    )
    assert "started again" not in service.log.read_text()
    updates = {
        each["watch"]: each for each in (json.loads(m.value()) for m in service.consume("story-updates", 2))
    }
    assert updates["short"]["reply"]["status"] == "ok"
    assert "max.message.bytes" in updates["long"]["reply"]["message"]


def test_more_connections_than_open_files_end_no_role(embedded, monkeypatch):
    def with_few_files(*arguments, **options):
        limit = partial(resource.setrlimit, resource.RLIMIT_NOFILE, (256, 256))
        return popen(*arguments, preexec_fn=limit, **options)

    popen = subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", with_few_files)
    with embedded.running("--extractors", "1") as service:
        eventually(service.is_ready)
        roles, address = service.roles(), (service.http.base_url.host, service.http.base_url.port)
        with ExitStack() as connections:
            for _ in range(300):
                last = connections.enter_context(socket.create_connection(address, timeout=60))
            assert last.recv(1) == b""
            assert service.http.post("/api/posts", json=POSTS[0]).json()["stored"] == 1
            service.await_snapshot(posts=1)
        assert httpx.get(service.http.base_url.join("/readyz"), trust_env=False).is_success
        assert service.roles() == roles
