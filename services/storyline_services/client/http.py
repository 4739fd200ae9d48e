"""Talks to a running service over HTTP."""

import re
import ssl
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from errno import ECONNREFUSED
from typing import TypeVar
from urllib.parse import urlencode

import httpx
import msgspec

from storyline.errors import StorylineError
from storyline.exports.phrases import truncate
from storyline.kafka.bundles import Bundle
from storyline.messages.common import Outcome
from storyline.messages.coordination import AccountGraphQuery
from storyline.messages.files import File, PostFileQuery, StoryFileQuery
from storyline.messages.queries import (
    GraphQuery,
)
from storyline.messages.stories import Reply, Request
from storyline.messages.watches import Watches
from storyline.messages.wording import printable
from storyline.queries.question import Answer, Query, Question
from storyline.tallies import Tallies, sum_tallies
from storyline_services.node.status import NodeStatus

T = TypeVar("T")

_UPLOAD_BYTES = 8_000_000
_DOWNLOAD_BYTES = 1 << 20
_TIMEOUT_S = 600
_JSON = "application/json"
_URL = re.compile(r"https?://(?:[\w.-]+|\[[\da-fA-F:.]+\])(?::\d{1,5})?(?:/[\w./~%-]*)?", re.ASCII)


class HttpClient:
    """Sends queries and posts to a service's HTTP API. Safe to share between threads."""

    def __init__(self, url: str, token: str | None = None, *, timeout_s: float = _TIMEOUT_S) -> None:
        if not _URL.fullmatch(url):
            raise StorylineError(f"{url!r} is not an address like http://127.0.0.1:8642.")
        if token and not token.isprintable():
            raise StorylineError("The token has a line break or another control character.")
        self._url, self._timeout_s = url, timeout_s
        self._http = httpx.Client(
            headers={b"Authorization": f"Bearer {token}".rstrip().encode()} if token else {},
            timeout=timeout_s,
            limits=httpx.Limits(max_connections=None),
            trust_env=False,  # a proxy named in the environment would see the token and the posts
            verify=url.startswith("https") and ssl.create_default_context(),  # the system's authorities
        )

    def close(self) -> None:
        """Closes the connections."""
        self._http.close()

    def check_open(self) -> None:
        """Raises if the client has been closed."""
        if self._http.is_closed:
            raise StorylineError("The client is closed.")

    def tell(self, request: Request) -> Reply:
        """Sends a story request, and returns its reply."""
        return self._call("/api/stories", Reply, msgspec.json.encode(request))

    def ask(self, question: Question[..., Query, Answer], query: Query) -> Answer:
        """Sends any declared question to its endpoint, and returns the answer."""
        return self._call(_with_query(f"/api/{question.name}", query), question.answer_type)

    def graph(self, query: GraphQuery) -> File:
        """Requests the graph's export. The file is downloaded as its chunks are read."""
        return self._file("GET", _with_query("/api/exports/graph", query))

    def account_graph(self, query: AccountGraphQuery) -> File:
        """Returns the graph of accounts. The file arrives as its chunks are read."""
        return self._file("GET", _with_query("/api/exports/accounts", query))

    def posts_file(self, query: PostFileQuery) -> File:
        """Returns every post of a selection. The file arrives as its chunks are read."""
        return self._file("GET", _with_query("/api/exports/posts", query))

    def story_file(self, query: StoryFileQuery) -> File:
        """Returns the reply to a request. The file arrives as its chunks are read."""
        path = f"/api/exports/story?format={query.format}"
        return self._file("POST", path, msgspec.json.encode(query.request))

    def watch(self, request: Request) -> Watches:
        """Stores a story request on the service as a watch."""
        return self._call("/api/watches", Watches, msgspec.json.encode(request))

    def unwatch(self, name: str) -> Watches:
        """Removes the watch with this id."""
        with self._explained():
            return self._read(self._send("DELETE", _with_query("/api/watches", {"id": name})), Watches)

    def status(self) -> NodeStatus:
        """Fetches the node's tallies, snapshot and digest."""
        return self._call("/api/status", NodeStatus)

    def publish(self, bundles: Iterable[Bundle]) -> Tallies | None:
        """Uploads records, and returns their tallies once they are durable.

        The next upload is read while the last is counted.
        """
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
        return sum_tallies([each.result() for each in uploads])

    def _call(self, path: str, kind: type[T], body: bytes | None = None, media: str = _JSON) -> T:
        with self._explained():
            return self._read(self._send("GET" if body is None else "POST", path, body, media), kind)

    def _send(self, method: str, path: str, body: bytes | None = None, media: str = _JSON) -> httpx.Response:
        """Returns the response with its body unread. Resends to an overloaded service until the timeout."""
        url, deadline = self._url.rstrip("/") + path, time.monotonic() + self._timeout_s
        request = self._http.build_request(method, url, content=body, headers={"Content-Type": media})
        while True:
            self.check_open()
            response = self._http.send(request, stream=True)
            pause = response.headers.get("Retry-After", "")
            if (
                response.status_code != 429
                or not pause.isdecimal()
                or time.monotonic() + float(pause) > deadline
            ):
                return response
            response.close()
            time.sleep(float(pause))

    def _read(self, response: httpx.Response, kind: type[T]) -> T:
        answer, status = response.read(), response.status_code
        if status == 401:
            raise StorylineError(f"The service at {self._url} needs its token, as in STORYLINE_TOKEN.")
        with suppress(ValueError):
            if status == 200:
                return msgspec.json.decode(answer, type=kind)
            if answer.startswith(b'{"status"'):
                if isinstance(kind, type) and issubclass(kind, Outcome):
                    return msgspec.json.decode(answer, type=kind)
                answer = (msgspec.json.decode(answer, type=Outcome).message or "").encode()
        said = truncate(printable(answer.decode(errors="replace")), 300)
        raise StorylineError(f"The service at {self._url} answered {status}: {said}")

    def _file(self, method: str, path: str, body: bytes | None = None) -> File:
        with self._explained():
            response = self._send(method, path, body)
            if response.status_code == 200:
                return File(chunks=self._download(response))
            return self._read(response, File)

    def _download(self, response: httpx.Response) -> Iterator[bytes]:
        with self._explained(), closing(response):
            yield from response.iter_bytes(_DOWNLOAD_BYTES)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except httpx.TimeoutException:
            raise StorylineError(
                f"The service at {self._url} was silent for {self._timeout_s:g} s."
            ) from None
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            if f"[Errno {ECONNREFUSED}]" in str(error):
                raise StorylineError(f"Nothing answers at {self._url}. Is `storyline run` up?") from None
            raise StorylineError(
                printable(f"Lost the service at {self._url}: {error}").rstrip(".") + "."
            ) from None


def _with_query(path: str, query: object) -> str:
    return f"{path}?{urlencode(msgspec.to_builtins(query), doseq=True)}"
