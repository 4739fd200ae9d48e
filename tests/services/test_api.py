"""The HTTP API, on a running system that needs a token."""

import gzip
import json
import socket
from contextlib import closing

import httpx
import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from storyline.tallies import Tallies
from storyline_services.api.ingest import MAX_FILE_BYTES
from storyline_services.client import Client
from storyline_services.serve.health import OPEN_PATHS
from tests.system import System, write_lines

EXAMPLES = 6  # for each operation, valid and invalid
TOKEN = "sesame"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
POSTS = [
    {"id": "1", "time": "2031-03-01", "text": "Ada Lund met Bo Chen", "names": ["Ada Lund", "Bo Chen"]},
    {"id": "2", "time": "2031-03-09", "text": "Bo Chen of Globex", "names": ["Bo Chen", "Globex"]},
]
STORY = {"from": "Ada Lund", "to": "Globex"}


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    folder = tmp_path_factory.mktemp("api")
    posts = write_lines(folder / "posts.jsonl", POSTS)
    with System(folder).running(posts, "--token", TOKEN, "--extractors", "1") as service:
        service.http.headers.update(BEARER)
        service.await_snapshot(len(POSTS))
        yield service


@pytest.fixture(scope="module")
def document(service):
    return service.http.get("/openapi.json").json()


def upload(service, name, content, **options):
    answer = service.http.post("/api/files", params={"name": name, **options}, content=content)
    return [json.loads(line) for line in answer.iter_lines()]


def start_upload(service, length):
    connection = socket.create_connection((service.http.base_url.host, service.http.base_url.port))
    headers = f"Host: a\r\nAuthorization: Bearer {TOKEN}\r\nContent-Length: {length}"
    connection.sendall(f"POST /api/files?name=a HTTP/1.1\r\n{headers}\r\n\r\n{{".encode())
    return closing(connection)


def test_only_the_page_and_the_probes_need_no_token(service, document):
    with httpx.Client(base_url=service.http.base_url, trust_env=False) as stranger:
        for path, operations in [*document["paths"].items(), ("/openapi.json", ["get"])]:
            for method in operations:
                assert (stranger.request(method, path).status_code == 401) == (path not in OPEN_PATHS), path
        for wrong in ("Bearer", "Bearer sesam", f"Bearer {TOKEN}e", f"Basic {TOKEN}", TOKEN):
            assert stranger.get("/api/status", headers={"Authorization": wrong}).status_code == 401
        assert "default-src 'none'" in stranger.get("/").headers["content-security-policy"]
        assert stranger.get("/explorer/main.js").headers["content-type"].startswith("text/javascript")
        assert stranger.get("/explorer/%2e%2e/api/auth.py").status_code == 404


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "stories.example"}, 200),
        ({"Host": "stories.example", "Origin": "https://stories.example"}, 200),
        ({"Host": "stories.example", "Origin": "https://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"}, 403),
    ],
)
def test_with_a_token_any_host_may_ask_but_no_other_site(service, headers, status):
    assert service.http.get("/api/status", headers=headers).status_code == status


def test_an_explanation_words_the_same_reply(service):
    asked = STORY | {"route": "strongest"}
    explained = service.http.post("/api/explanations", json=asked).json()
    assert explained["reply"] == service.http.post("/api/stories", json=asked).json()
    assert [(hop["relation"], hop["reasons"]) for hop in explained["stories"][0]["hops"]] == [
        ("Ada Lund and Bo Chen are named together", ["1 shared post"]),
        ("Bo Chen and Globex are named together", ["1 shared post"]),
    ]


def test_a_refused_export_is_never_a_file(service):
    story = service.http.post("/api/exports/story", json=STORY | {"to": "Zzyzx"})
    graph = service.http.get("/api/exports/graph", params={"entity": "Zzyzx"})
    for answer in (story, graph):
        assert (answer.status_code, answer.json()["about"]) == (404, "Zzyzx")
    assert service.http.post("/api/exports/story?format=pdf", json=STORY).status_code == 400


def test_a_trace_and_its_evidence_file_have_the_posts_of_a_hop(service):
    selection = {"hop": ["Ada Lund", "Bo Chen"]}
    trace = service.http.get("/api/trace", params=selection).json()
    rows = service.http.get("/api/exports/posts", params=selection | {"format": "jsonl"}).text.splitlines()
    assert trace["count"] == len(rows) == 1
    assert json.loads(rows[0])["question"] == "Which posts link Ada Lund and Bo Chen?"


def test_a_stalled_upload_holds_up_nothing_and_a_huge_one_is_refused_unread(service):
    with start_upload(service, 1000):
        assert service.http.post("/api/stories", json=STORY).json()["status"] == "ok"
        assert service.http.post("/api/posts", json=POSTS[0]).json()["duplicate"] == 1
    with start_upload(service, MAX_FILE_BYTES + 1) as connection:
        assert connection.recv(100).startswith(b"HTTP/1.1 413")
    assert "Traceback" not in service.log.read_text()


def test_a_large_file_reports_its_progress(service):
    lines = [json.dumps(POSTS[0]).encode()] * 50_000 + [b"{broken"] * 30
    *progress, last = upload(service, "many.jsonl.gz", gzip.compress(b"\n".join(lines)))
    assert 0 < progress[0]["read"] < last["read"] == len(lines)
    assert (last["done"], last["share"], last["error"]) == (True, 1, None)
    assert (last["tallies"]["duplicate"], last["tallies"]["rejected"]) == (50_000, 30)
    assert [each["line"] for each in last["rejections"]] == list(range(50_001, 50_021))


def test_uploads_and_python_report_the_columns_used_and_the_values_left_out(service):
    row = {
        "id": "1",
        "Wann": "2031-03-01",
        "text": POSTS[0]["text"],
        "names": "Ada Lund|Bo Chen",
        "lat": "absent",
    }
    fields = (
        "text from text + names, time from Wann, no author, id from id; unreadable values left out: lat 1"
    )
    last = upload(service, "a.jsonl", json.dumps(row))[-1]
    assert (last["fields"], last["tallies"]["duplicate"], last["tallies"]["unreadable_values"]) == (
        fields,
        1,
        1,
    )
    with Client(str(service.http.base_url), token=TOKEN) as client:
        assert client.publish(iter([row])) == (Tallies(duplicate=1, unreadable_values=1), fields)


def test_a_useless_file_is_reported_by_its_own_name(service):
    assert upload(service, "empty.csv", b"")[-1]["error"].startswith("empty.csv: ")
    for name in ("../a.csv", "..", "a\0", "é" * 200):
        assert upload(service, name, b"text\na")[-1]["status"] == "bad_request"
    assert "no field 'mood'" in upload(service, "a.csv", b"text\na", column="mood=text")[-1]["message"]


@pytest.mark.parametrize("mode", schemathesis.GenerationMode)
def test_no_request_fails_the_server_or_strays_from_the_document(service, document, mode):
    """It publishes what it makes up, and so comes last."""
    checks = [
        not_a_server_error,
        status_code_conformance,
        content_type_conformance,
        response_schema_conformance,
    ]
    schemathesis.serializer.alias("application/x-ndjson", "application/octet-stream")

    @settings(
        max_examples=EXAMPLES,
        derandomize=True,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(data=st.data())
    def try_out(operation, data):
        case = data.draw(operation.as_strategy(mode))
        case.call_and_validate(
            str(service.http.base_url), headers=BEARER, checks=checks, allow_redirects=False
        )

    for found in schemathesis.openapi.from_dict(document).get_all_operations():
        if found.ok().query or found.ok().body or mode.is_positive:
            try_out(found.ok())
    assert "Traceback" not in service.log.read_text()
