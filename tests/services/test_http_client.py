"""The HTTP client against servers that misbehave."""

import socket
import socketserver
import threading
from contextlib import contextmanager

import pytest

from storyline_services.client import Client, StorylineError
from storyline_services.client.http import HttpClient

OK = b'HTTP/1.1 200 OK\r\nContent-Length: 15\r\n\r\n{"status":"ok"}'
BUSY = b'HTTP/1.1 429 Busy\r\nRetry-After: %d\r\n\r\n{"status":"overloaded","message":"Too busy."}'


@contextmanager
def serving(*answers, then_wait=False, hung_up=lambda: None):
    """Gives each connection the next answer, or the last, whatever it asks, and hangs up without notice."""
    heads, done = [], threading.Event()

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            heads.append(b"".join(iter(self.rfile.readline, b"\r\n")).decode())
            self.wfile.write(answers[min(len(heads), len(answers)) - 1])
            done.wait(None if then_wait else 0)
            self.connection.shutdown(socket.SHUT_WR)
            hung_up()

    with socketserver.TCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}", heads
        finally:
            done.set()
            server.shutdown()


def test_a_connection_closed_while_idle_is_replaced(monkeypatch):
    monkeypatch.setenv("STORYLINE_TOKEN", "secret")
    closed = threading.Semaphore(0)
    with serving(OK, hung_up=closed.release) as (url, heads), Client(f"{url}/behind/a/proxy/") as client:
        for _ in range(3):
            assert client.entities().status == "ok"
            closed.acquire()
    assert heads[2].startswith("GET /behind/a/proxy/api/entities")
    assert "Authorization: Bearer secret\r\n" in heads[2]


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (b"", "Lost the service"),
        (b"SSH-2.0\r\n", "Lost the service"),
        (OK[:-3], "Lost the service"),
        (b"HTTP/1.1 200 OK\r\n\r\n<html>\xff", "answered 200: <html>"),
        (b"HTTP/1.1 502 Bad\r\n\r\nBad \x1b gateway", "answered 502: Bad gateway"),
    ],
)
def test_a_bad_answer_is_a_clear_error(answer, message):
    with serving(answer) as (url, _), Client(url) as client, pytest.raises(StorylineError, match=message):
        client.entities()


def test_silence_is_a_clear_error():
    with serving(b"", then_wait=True) as (url, _), pytest.raises(StorylineError, match=r"silent for 0\.05 s"):
        Client(url, timeout_s=0.05).entities()


@pytest.mark.parametrize(
    "answer", [OK[:-3], b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\n<gex\r\n"]
)
def test_a_download_that_is_cut_short_leaves_no_file(answer, tmp_path):
    with serving(answer) as (url, _), pytest.raises(StorylineError, match="Lost the service"):
        Client(url).save_graph(tmp_path / "graph.gexf")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("url", ["127.0.0.1:8642", "ftp://127.0.0.1", "http://", "http://127.0.0.1:port"])
def test_a_bad_address_is_refused(url):
    with pytest.raises(StorylineError, match="is not an address"):
        Client(url)


def test_a_proxy_in_the_environment_is_not_used(monkeypatch):
    with serving(OK) as (proxy, seen), serving(OK) as (url, heads):
        for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, proxy)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        with Client(url) as client:
            client.entities()
    assert (len(seen), len(heads)) == (0, 1)


def test_a_port_where_nothing_listens_is_a_clear_error():
    with socket.socket() as unheard, pytest.raises(StorylineError, match="Nothing answers at"):
        unheard.bind(("127.0.0.1", 0))
        Client(f"http://127.0.0.1:{unheard.getsockname()[1]}").entities()


def test_an_overloaded_service_is_asked_again_until_the_timeout():
    with serving(BUSY % 0, BUSY % 0, OK) as (url, heads), Client(url) as client:
        assert (client.entities().status, len(heads)) == ("ok", 3)
    with serving(BUSY % 9) as (url, _), pytest.raises(StorylineError, match=r"answered 429: .*Too busy"):
        HttpClient(url, timeout_s=5).status()
