"""Makes one HTTP request to an untrusted address: checked, bounded, and through no proxy."""

import socket
import ssl
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from http.client import HTTPConnection, HTTPException
from string import punctuation
from typing import NamedTuple
from urllib.parse import quote, urlsplit

AGENT = "Storyline"

Rule = Callable[[str, int], bool]  # whether an IP address and port may be connected to

_PORTS = {"http": 80, "https": 443}
_HEADERS = {"User-Agent": f"{AGENT} (link reader)", "Accept": "text/html, text/plain", "Connection": "close"}


class Unavailable(Exception):
    """The page can't be fetched for now. `outcome` is one of a few fixed words."""

    def __init__(self, outcome: str) -> None:
        super().__init__(outcome)
        self.outcome = outcome


class Target(NamedTuple):
    """A URL split into the scheme, host, port and path to request."""

    scheme: str
    host: str
    port: int
    path: str  # with the query

    @classmethod
    def of(cls, link: str) -> "Target":
        """Parses a link, or raises `Unavailable` if it may not be fetched."""
        try:
            parts = urlsplit(link)
            host, port = (parts.hostname or "").encode("idna").decode(), parts.port
            path = quote(f"{parts.path or '/'}{'?' * bool(parts.query)}{parts.query}", punctuation)
        except ValueError:
            raise Unavailable("refused") from None
        if parts.scheme not in _PORTS or not host or parts.username is not None:
            raise Unavailable("refused")
        return cls(parts.scheme, host, port or _PORTS[parts.scheme], path)


class Response(NamedTuple):
    """An HTTP response's status, redirect, content type and the start of its body."""

    status: int
    location: str | None
    kind: str  # such as text/html
    charset: str | None
    body: bytes  # its start


def get(target: Target, *, allowed: Rule, max_bytes: int, max_s: float) -> Response:
    """Resolves the host once, and connects only to addresses from that answer, all of which must pass."""
    deadline = time.monotonic() + max_s
    try:
        found = socket.getaddrinfo(target.host, target.port, type=socket.SOCK_STREAM)
        addresses = [str(address[0]) for *_, address in found]
        if not all(allowed(address, target.port) for address in addresses):
            raise Unavailable("refused")
        with _connect(addresses, target.port, deadline) as connected:
            response = _exchange(connected, target, max_bytes, deadline)
    except (OSError, HTTPException, ValueError, TypeError):  # the last, from a malformed charset
        raise Unavailable("failed") from None
    if time.monotonic() >= deadline:  # so the answer may have been cut short
        raise Unavailable("failed")
    return response


def _connect(addresses: list[str], port: int, deadline: float) -> socket.socket:
    for tried, address in enumerate(addresses):
        share_s = max(deadline - time.monotonic(), 0.001) / min(len(addresses) - tried, 2)
        with suppress(OSError):
            return socket.create_connection((address, port), share_s)
    raise Unavailable("failed")


def _exchange(connected: socket.socket, target: Target, max_bytes: int, deadline: float) -> Response:
    with ExitStack() as stack:
        # A socket's timeout starts again with each byte, so a timer ends the whole exchange.
        timer = threading.Timer(
            deadline - time.monotonic(), _disconnect, [stack.enter_context(connected.dup())]
        )
        timer.daemon = True
        timer.start()
        stack.callback(timer.join)
        stack.callback(timer.cancel)
        connected.settimeout(None)
        connection = HTTPConnection(target.host, target.port)
        connection.default_port, connection.auto_open, connection.sock = _PORTS[target.scheme], 0, connected
        stack.callback(connection.close)
        if target.scheme == "https":
            connection.sock = _tls().wrap_socket(connected, server_hostname=target.host)
        connection.request("GET", target.path, headers=_HEADERS)
        answer = stack.enter_context(connection.getresponse())
        headers, body = answer.headers, b""
        kind = headers.get_content_type()
        is_plain = headers.get("Content-Encoding", "identity") == "identity"  # nothing else was asked for
        if answer.status == 200 and not is_plain and target.path == "/robots.txt":
            raise Unavailable("failed")  # rules that can't be read forbid everything
        if answer.status == 200 and is_plain and kind.startswith(("text/", "application/xhtml")):
            while len(body) < max_bytes and (more := answer.read1(max_bytes - len(body))):
                body += more
        return Response(answer.status, headers.get("Location"), kind, headers.get_content_charset(), body)


def _disconnect(connected: socket.socket) -> None:
    with suppress(OSError):
        connected.shutdown(socket.SHUT_RDWR)


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()
