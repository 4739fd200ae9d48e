"""A Jetstream on a loopback port."""

import json
import threading
from contextlib import contextmanager, suppress
from urllib.parse import parse_qs, urlsplit

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve


@contextmanager
def replaying(events, *, drop_after=None, refusals=()):
    """A Jetstream that drops its first client after some events, and answers some attempts with a status."""
    queries, attempts = [], iter(refusals)

    def refuse(connection, request):
        status = next(attempts, None)
        return connection.respond(status, "No") if status else None

    def replay(connection):
        queries.append(parse_qs(urlsplit(connection.request.path).query))
        cursor = int(queries[-1].get("cursor", [0])[0])
        for sent, event in enumerate(event for event in events if event["time_us"] >= cursor):
            if sent == drop_after and len(queries) == 1:
                return connection.close(1011)
            connection.send(json.dumps(event))
        with suppress(ConnectionClosed):
            list(connection)
        return None

    with serve(replay, "127.0.0.1", 0, process_request=refuse) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"ws://127.0.0.1:{server.socket.getsockname()[1]}/subscribe", queries
