"""What a question costs over HTTP, against an empty request to the same process.

The empty request goes to a bare FastAPI app with one route, which sends no body and checks nothing.
The client is a socket. Pairs are drawn at random, so most of a story's evidence has never been read before.
The last column asks the same questions again; no reply is cached, but the evidence of its hops is.
"""

import json
import multiprocessing
import socket
import time
from contextlib import closing, contextmanager
from itertools import product
from urllib.parse import urlencode

import numpy as np
import uvicorn
from fastapi import FastAPI, Response

from storyline.local.engine import open_engine
from storyline.settings import Settings
from storyline.stories.answer import FEW_POSTS
from storyline_services.api import http_app
from storyline_services.node.node import listen
from storyline_services.serve.dispatcher import RequestDispatcher
from tests.benchmarks.corpora import folder_of, parser_for, print_table, random_pairs

HOST = "Host: localhost\r\n"
ROUNDS = 1000
TURN = 50  # the first only warms up
KINDS = ("Empty request", "Suggestions", "`strongest` story", "Default reply")


def serve(data, listener):
    settings, bare = Settings(data=data), FastAPI(openapi_url=None)
    engine = open_engine(settings)
    engine.refresh(warm=True)
    storyline = http_app(settings, RequestDispatcher(engine), None, [])

    @bare.get("/empty")
    async def empty():
        return Response(status_code=204)

    async def both(scope, receive, send):
        await (bare if scope["path"] == "/empty" else storyline)(scope, receive, send)

    uvicorn.Server(uvicorn.Config(both, lifespan="off", log_level="error", ws="none")).run([listener])


@contextmanager
def connection_to(folder):
    with listen("127.0.0.1", 0) as listener:
        server = multiprocessing.get_context("spawn").Process(target=serve, args=(str(folder.path), listener))
        server.start()
        try:
            with closing(socket.create_connection(listener.getsockname(), timeout=200)) as connection:
                yield connection
        finally:
            server.kill()


def get(path, **query):
    return f"GET {path}?{urlencode(query)} HTTP/1.1\r\n{HOST}\r\n".encode()


def story(start, end, **fields):
    body = json.dumps({"from": start, "to": end, **fields})
    return f"POST /api/stories HTTP/1.1\r\n{HOST}Content-Length: {len(body)}\r\n\r\n{body}".encode()


def exchange(connection, request):
    """The seconds that it took, and the answer's body."""
    started = time.perf_counter()
    connection.sendall(request)
    head, _, body = connection.recv(1 << 17).partition(b"\r\n\r\n")
    length = int(head.partition(b"content-length: ")[2].partition(b"\r")[0] or 0)
    while len(body) < length:
        body += connection.recv(1 << 17)
    seconds = time.perf_counter() - started
    assert head.startswith(b"HTTP/1.1 20"), head
    return seconds, body


def measure(connection):
    """Seconds by round and kind, at first and again.

    The kinds take turns, so that a busy moment slows them all. A turn is many requests, because an empty
    one straight after a story is slower than it need be.
    """
    entities = json.loads(exchange(connection, get("/api/entities", limit=1_000_000))[1])["entities"]
    names = {entity["id"]: entity["name"] for entity in entities if entity["posts"] >= FEW_POSTS}
    random, ids, rounds = np.random.default_rng(0), np.array(list(names)), []
    for _ in range(TURN + ROUNDS):
        typed, strongest, default = random_pairs(random, ids, 3)
        name = names[typed[0]]
        rounds.append(
            [
                get("/empty"),
                get("/api/suggestions", text=name[: random.integers(len(name)) + 1]),
                story(*strongest, route="strongest"),
                story(*default),
            ]
        )
    seconds = np.empty((2, len(rounds), len(KINDS)))
    for start, again, kind in product(range(0, len(rounds), TURN), range(2), range(len(KINDS))):
        for at in range(start, start + TURN):
            seconds[again, at, kind] = exchange(connection, rounds[at][kind])[0]
    return seconds[:, TURN:]


def main():
    arguments = parser_for(__doc__, corpora=["ira"]).parse_args()
    for corpus in arguments.corpora:
        folder = folder_of(arguments.data, corpus)
        for posts in folder.snapshots.glob("*/posts/*.sst"):
            posts.read_bytes()  # so that the disk is not what is timed
        with connection_to(folder) as connection:
            first, again = measure(connection)
        medians, slow = np.percentile(first, [50, 95], axis=0) * 1000
        repeated = np.median(again, axis=0)
        rows = [
            (
                name,
                f"{medians[at]:.2f}",
                f"{slow[at]:.2f}",
                f"{medians[at] / medians[0]:.1f}×",
                f"{repeated[at] / repeated[0]:.1f}×",
            )
            for at, name in enumerate(KINDS)
        ]
        print_table([corpus, "Median, ms", "95th percentile, ms", "Against empty", "Asked again"], rows)


if __name__ == "__main__":
    main()
