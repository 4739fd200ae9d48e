"""Talks to a running service over HTTP."""

from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from http.client import HTTPConnection, HTTPException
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
    PostPage,
    PostQuery,
    Reply,
    Request,
    SeedQuery,
    Surroundings,
)
from storyline.tallies import Tallies, total_of
from storyline_services.status import Status

T = TypeVar("T")

_UPLOAD_BYTES = 8_000_000
_TIMEOUT_S = 600


class HttpClient:
    def __init__(self, url: str) -> None:
        self._url = url
        self._connection = HTTPConnection(urlsplit(url).netloc, timeout=_TIMEOUT_S)

    def tell(self, request: Request) -> Reply:
        return self._call("/api/stories", Reply, msgspec.json.encode(request))

    def entities(self, query: EntityQuery) -> EntityList:
        return self._call(_with_query("/api/entities", query), EntityList)

    def posts(self, query: PostQuery) -> PostPage:
        return self._call(_with_query("/api/posts", query), PostPage)

    def expansion(self, query: SeedQuery) -> Expanded:
        return self._call(_with_query("/api/expansion", query), Expanded)

    def surroundings(self, query: ClusterQuery) -> Surroundings:
        return self._call(_with_query("/api/clusters", query), Surroundings)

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
        try:
            self._connection.request("GET" if body is None else "POST", path, body, {"Content-Type": media})
            response = self._connection.getresponse()
            answer = response.read()
        except (OSError, HTTPException) as error:
            raise StorylineError(f"Lost the service at {self._url}: {error}.") from None
        if response.status != 200 and not answer.startswith(b'{"status"'):
            raise StorylineError(f"The service at {self._url} answered {response.status}: {answer.decode()}")
        return msgspec.json.decode(answer, type=kind)


def _with_query(path: str, query: object) -> str:
    return f"{path}?{urlencode(msgspec.to_builtins(query), doseq=True)}"
