"""The routes that take posts in: as JSON Lines, or as any file that `storyline publish` reads."""

import asyncio
import io
from collections.abc import AsyncIterator, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, TypeVar

import msgspec
from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import StreamingResponse
from msgspec import Meta, Struct

from storyline.errors import StorylineError
from storyline.kafka.bundles import make_bundles
from storyline.messages.common import Outcome, Text
from storyline.messages.errors import QueryError
from storyline.posts.limits import MAX_MESSAGE_BYTES
from storyline.processors.publish import Publisher
from storyline.store.data_dir import DataDir
from storyline.tallies import Tallies
from storyline_services.api.codec import Problem, json_response, read_body, read_query
from storyline_services.api.openapi import describe_route
from storyline_services.api.uploads import FileQuery, Upload, UploadReport, upload_options

T = TypeVar("T")

MAX_UPLOAD_BYTES = 32_000_000
MAX_FILE_BYTES = 1_000_000_000
_LINES, _MSGPACK = "application/x-ndjson", "application/msgpack"
_decode_numbered: Callable[[bytes], list[tuple[int, bytes]]] = msgspec.msgpack.Decoder(
    Annotated[list[tuple[int, bytes]], Meta(max_length=MAX_UPLOAD_BYTES // 16)]
).decode


class LinesQuery(Struct, frozen=True):
    """The URL parameters of a JSON Lines upload, which label its rejections by origin and line."""

    origin: Text = "http"
    first_line: Annotated[int, Meta(ge=0, le=2**53)] = 1


def ingest_router(publisher: Publisher, folder: DataDir) -> APIRouter:
    """Returns the routes POST /api/posts and /api/files, which publish uploaded records."""
    router, thread = APIRouter(prefix="/api", tags=["publishing"]), ThreadPoolExecutor(1, "publish")

    async def in_turn(work: Callable[[], T]) -> T:
        """The publisher has one thread, so that no number of uploads takes a thread from a question."""
        return await asyncio.wrap_future(thread.submit(work))

    @router.post(
        "/posts",
        **describe_route(
            {200: Tallies | None, 400: Outcome, 413: Problem, 503: Problem},
            query=LinesQuery,
            body={_LINES: bytes},
        ),
    )
    async def publish(request: Request) -> Response:
        """Publishes a record a line. Answers once they are durable, with tallies if this node counts."""
        query = read_query(request, LinesQuery)
        body = await read_body(request, MAX_UPLOAD_BYTES)
        records = _records(body, request.headers.get("content-type"), query.first_line)
        try:
            return json_response(
                await in_turn(lambda: publisher.publish(make_bundles(query.origin, records)))
            )
        except StorylineError as error:
            raise HTTPException(503, str(error)) from None

    @router.post(
        "/files",
        **describe_route(
            {200: {_LINES: UploadReport}, 400: Outcome, 413: Problem, 503: Problem},
            query=FileQuery,
            body={"application/octet-stream": bytes},
        ),
    )
    async def publish_file(request: Request) -> Response:
        """Publishes a file of any format. Each line of the answer is a report, and the last is `done`."""
        query = read_query(request, FileQuery)
        options, scratch = upload_options(query), TemporaryDirectory(prefix="storyline-upload-")
        path = Path(scratch.name, query.name)
        try:
            await _receive(request, path)
        except BaseException:
            scratch.cleanup()
            raise

        async def reports() -> AsyncIterator[bytes]:
            with scratch:
                upload = Upload(path, options, publisher, folder)
                while not upload.report.done:
                    await in_turn(upload.advance)
                    yield msgspec.json.encode(upload.report) + b"\n"

        return StreamingResponse(reports(), media_type=_LINES)

    return router


async def _receive(request: Request, path: Path) -> None:
    too_large = HTTPException(
        413, f"A file may have at most {MAX_FILE_BYTES:,} bytes. Compress it, or use `storyline publish`."
    )
    if int(request.headers.get("content-length", 0)) > MAX_FILE_BYTES:
        raise too_large
    try:
        with path.open("wb") as file:
            async for chunk in request.stream():
                if file.tell() + len(chunk) > MAX_FILE_BYTES:
                    raise too_large
                await asyncio.to_thread(file.write, chunk)
    except OSError as error:
        raise HTTPException(503, f"Can't keep the file for reading: {error.strerror}.") from None


def _records(body: bytes, media: str | None, first_line: int) -> Iterable[tuple[int, bytes]]:
    """Checks a body, and returns its numbered records. Our own clients number them, in MessagePack."""
    if len(body) > MAX_UPLOAD_BYTES:
        raise HTTPException(413, f"An upload may have at most {MAX_UPLOAD_BYTES:,} bytes.")
    if media == _MSGPACK:
        return _numbered(body)
    start = 0
    while len(body) - start > MAX_MESSAGE_BYTES:
        if (end := body.rfind(b"\n", start, start + MAX_MESSAGE_BYTES + 1)) < 0:
            raise _bad_line(first_line + body.count(b"\n", 0, start))
        start = end + 1
    # A list of millions of short lines would take a hundred times the body's memory.
    return enumerate((line.removesuffix(b"\n") for line in io.BytesIO(body or b"\n")), first_line)


def _numbered(body: bytes) -> list[tuple[int, bytes]]:
    try:
        records = _decode_numbered(body)
    except ValueError as error:
        raise QueryError("bad_request", f"Expected pairs of a line number and a record: {error}.") from None
    for line, record in records:
        if len(record) > MAX_MESSAGE_BYTES or b"\n" in record or abs(line) >= 2**63:
            raise _bad_line(line)
    return records


def _bad_line(line: int) -> HTTPException:
    return HTTPException(413, f"Line {line} must be one line of at most {MAX_MESSAGE_BYTES:,} bytes.")
