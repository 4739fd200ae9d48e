"""Talks to a running service over HTTP."""

import re
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection, IncompleteRead
from typing import TypeVar
from urllib.parse import urlencode, urlsplit

import msgspec

from storyline.errors import StorylineError
from storyline.kafka.bundles import Bundle
from storyline.stories.messages import (
    ClusterQuery,
    EntityList,
    EntityQuery,
    Expanded,
    GraphFile,
    GraphQuery,
    PostPage,
    PostQuery,
    Reply,
    Request,
    SeedQuery,
    Surroundings,
    TopicList,
    TopicQuery,
)
from storyline.stories.watches import Watches
from storyline.stories.wording import printable, shortened
from storyline.tallies import Tallies, total_of
from storyline_services.status import Status

T = TypeVar("T")

_UPLOAD_BYTES = 8_000_000
_DOWNLOAD_BYTES = 1 << 20
_TIMEOUT_S = 600
_CONNECTIONS = {"http": HTTPConnection, "https": HTTPSConnection}
_URL = re.compile(r"https?://(?:[\w.-]+|\[[\da-fA-F:.]+\])(?::\d{1,5})?(?:/[\w./~%-]*)?", re.ASCII)


class HttpClient:
    """Answers what a `Desk` does. Safe to share between threads: each call has a connection to itself.

    It is built on the standard library, which loads several times faster than httpx.
    """

    def __init__(self, url: str, token: str | None = None, *, timeout_s: float = _TIMEOUT_S) -> None:
        if not _URL.fullmatch(url):
            raise StorylineError(f"{url!r} is not an address like http://127.0.0.1:8642.")
        if token and not token.isprintable():
            raise StorylineError("The token has a line break or another control character.")
        self._url, self._address, self._timeout_s = url, urlsplit(url.rstrip("/")), timeout_s
        self._headers = {"Authorization": f"Bearer {token}".encode()} if token else {}
        self._idle: list[HTTPConnection] = []
        self._closed = False

    def close(self) -> None:
        self._closed = True
        with suppress(IndexError):
            while True:
                self._idle.pop().close()

    def check_open(self) -> None:
        if self._closed:
            raise StorylineError("The client is closed.")

    def tell(self, request: Request) -> Reply:
        return self._call("/api/stories", Reply, msgspec.json.encode(request))

    def entities(self, query: EntityQuery) -> EntityList:
        return self._call(_with_query("/api/entities", query), EntityList)

    def posts(self, query: PostQuery) -> PostPage:
        return self._call(_with_query("/api/posts", query), PostPage)

    def topics(self, query: TopicQuery) -> TopicList:
        return self._call(_with_query("/api/topics", query), TopicList)

    def expansion(self, query: SeedQuery) -> Expanded:
        return self._call(_with_query("/api/expansion", query), Expanded)

    def surroundings(self, query: ClusterQuery) -> Surroundings:
        return self._call(_with_query("/api/clusters", query), Surroundings)

    def graph(self, query: GraphQuery) -> GraphFile:
        """The file arrives as its chunks are read."""
        with self._explained():
            connection, response = self._send(_with_query("/api/exports/graph", query))
            if response.status == 200:
                return GraphFile(chunks=self._download(connection, response))
            return self._read(connection, response, GraphFile)

    def watch(self, request: Request) -> Watches:
        return self._call("/api/watches", Watches, msgspec.json.encode(request))

    def unwatch(self, name: str) -> Watches:
        with self._explained():
            return self._read(
                *self._send(_with_query("/api/watches", {"id": name}), method="DELETE"), Watches
            )

    def status(self) -> Status:
        return self._call("/api/status", Status)

    def publish(self, bundles: Iterable[Bundle]) -> Tallies | None:
        """Returns once the records are durable. The next upload is read while the last is counted."""
        uploads: list[Future[Tallies | None]] = []
        records: list[tuple[int, bytes]] = []
        origin, size = "", 0
        with ThreadPoolExecutor(1) as thread:

            def upload() -> None:
                if uploads:
                    uploads[-1].result()
                path, body = _with_query("/api/posts", {"origin": origin}), msgspec.msgpack.encode(records)
                records.clear()
                uploads.append(thread.submit(self._call, path, Tallies | None, body, "application/msgpack"))  # type: ignore[arg-type]

            try:
                for bundle in bundles:
                    records += zip(bundle.lines, bundle.records, strict=True)
                    origin, size = (
                        bundle.origin,
                        size + sum(map(len, bundle.records)) + 16 * len(bundle.lines),
                    )
                    if size >= _UPLOAD_BYTES:
                        size = 0
                        upload()
            finally:
                if size:
                    upload()
        return total_of([each.result() for each in uploads])

    def _call(
        self, path: str, kind: type[T], body: bytes | None = None, media: str = "application/json"
    ) -> T:
        with self._explained():
            return self._read(*self._send(path, body, media), kind)

    def _send(
        self, path: str, body: bytes | None = None, media: str = "application/json", method: str | None = None
    ) -> tuple[HTTPConnection, HTTPResponse]:
        """Servers close idle connections, so a request that finds one closed is sent again on another."""
        self.check_open()
        method = method or ("GET" if body is None else "POST")
        headers = self._headers | {"Content-Type": media.encode()}
        while True:
            try:
                connection = self._idle.pop()
            except IndexError:
                connection = _CONNECTIONS[self._address.scheme](self._address.netloc, timeout=self._timeout_s)
            reused = connection.sock is not None
            try:
                connection.request(method, self._address.path + path, body, headers)
                return connection, connection.getresponse()
            except (OSError, HTTPException) as error:
                connection.close()
                if not reused or isinstance(error, TimeoutError):
                    raise

    def _read(self, connection: HTTPConnection, response: HTTPResponse, kind: type[T]) -> T:
        answer = response.read()
        self._idle.append(connection)
        if self._closed:
            self.close()
        if response.status == 401:
            raise StorylineError(f"The service at {self._url} needs its token, as in STORYLINE_TOKEN.")
        if response.status == 200 or answer.startswith(b'{"status"'):
            with suppress(ValueError):
                return msgspec.json.decode(answer, type=kind)
        said = shortened(printable(answer.decode(errors="replace")), 300)
        raise StorylineError(f"The service at {self._url} answered {response.status}: {said}")

    def _download(self, connection: HTTPConnection, response: HTTPResponse) -> Iterator[bytes]:
        with self._explained(), closing(connection):
            while chunk := response.read(_DOWNLOAD_BYTES):
                yield chunk
            if response.length:  # reading by pieces doesn't notice
                raise IncompleteRead(b"", response.length)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except ConnectionRefusedError:
            raise StorylineError(f"Nothing answers at {self._url}. Is `storyline run` up?") from None
        except TimeoutError:
            raise StorylineError(
                f"The service at {self._url} was silent for {self._timeout_s:g} s."
            ) from None
        except (OSError, HTTPException, UnicodeError) as error:
            raise StorylineError(printable(f"Lost the service at {self._url}: {error}.")) from None


def _with_query(path: str, query: object) -> str:
    return f"{path}?{urlencode(msgspec.to_builtins(query), doseq=True)}"
