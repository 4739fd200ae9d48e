"""Publishes an uploaded file a part at a time, so that others get their turn and the sender sees progress."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from storyline.errors import StorylineError
from storyline.kafka.bundles import Bundle, make_bundles
from storyline.messages.errors import QueryError
from storyline.posts.times import DateOrder
from storyline.processors.publish import Publisher
from storyline.sources.files import ReadOptions, ReadReport, UnreadableFile, read_file
from storyline.store.data_dir import DataDir
from storyline.tallies import Tallies, sum_tallies

_PART_BUNDLES = 16
_REJECTIONS_SHOWN = 20
_FILE_NAME = r"^[^/\x00-\x1f]*[^/\x00-\x1f.][^/\x00-\x1f]*$"  # no folder, and not dots alone
_NAME_BYTES = 255


class FileQuery(Struct, frozen=True, forbid_unknown_fields=True):
    """The URL parameters of a file upload: its name, and the options of `storyline publish`."""

    name: Annotated[str, Meta(max_length=_NAME_BYTES, pattern=_FILE_NAME)]
    column: Annotated[tuple[Annotated[str, Meta(pattern="=")], ...], Meta(max_length=50)] = ()
    date_order: DateOrder | None = None
    encoding: Annotated[str, Meta(pattern=r"^[\w -]{1,40}$")] = "utf-8"


class RejectedRecord(Struct, frozen=True):
    """A record of an upload that was rejected, with its line and the reason."""

    origin: str
    line: int
    reason: str
    record: str  # its start


class UploadReport(Struct):
    """An upload's progress so far, sent to the client as a line of JSON after each part."""

    done: bool = False
    share: float = 0.0  # of the file's bytes
    read: int = 0
    tallies: Tallies | None = Tallies()  # None if this node doesn't count
    rejections: list[RejectedRecord] = []  # the first few
    fields: str = ""  # which columns or keys gave the text, time, author and id
    error: str | None = None  # why the rest of the file was not published


def upload_options(query: FileQuery) -> ReadOptions:
    """Converts an upload's URL parameters to options for reading, or raises `QueryError`."""
    options = ReadOptions(dict(each.split("=", 1) for each in query.column), query.date_order, query.encoding)
    if len(query.name.encode()) > _NAME_BYTES:
        raise QueryError("bad_request", f"A file's name may have at most {_NAME_BYTES} bytes.")
    try:
        options.check()
    except UnreadableFile as error:
        raise QueryError("bad_request", str(error)) from None
    return options


class Upload:
    """An uploaded file that is being published part by part, with its progress report."""

    def __init__(self, path: Path, options: ReadOptions, publisher: Publisher, folder: DataDir) -> None:
        self.report = UploadReport()
        self._path, self._publisher, self._rejected = path, publisher, folder.rejected
        self._size = path.stat().st_size
        self._bundles = self._read(options)

    def advance(self) -> None:
        """Publishes the file's next part, blocks until it is durable, and updates the report."""
        report, listed = self.report, self._rejected.stat().st_size if self._rejected.exists() else 0
        try:
            tallies = self._publisher.publish(islice(self._bundles, _PART_BUNDLES))
        except StorylineError as error:
            report.done, report.error = True, str(error)
            return
        report.tallies = sum_tallies([report.tallies, tallies])
        if tallies and tallies.rejected:
            report.rejections += islice(self._rejections(listed), _REJECTIONS_SHOWN - len(report.rejections))

    def _read(self, options: ReadOptions) -> Iterator[Bundle]:
        def progress(consumed: int) -> None:
            self.report.share = min(consumed / max(self._size, 1), 1.0)

        found = ReadReport()
        try:
            for bundle in make_bundles(
                self._path.name, read_file(self._path, options=options, on_progress=progress, report=found)
            ):
                self.report.read += len(bundle.lines)
                yield bundle
        except UnreadableFile as error:
            self.report.error = str(error).replace(str(self._path), self._path.name)
        self.report.fields, self.report.tallies = found.describe(), found.add_to(self.report.tallies)
        self.report.done = True

    def _rejections(self, start: int) -> Iterator[RejectedRecord]:
        with self._rejected.open("rb") as listing:
            listing.seek(start)
            for line in listing:
                if line.startswith(b'{"origin"') and line.endswith(b"\n"):  # count may be writing either end
                    rejected = msgspec.json.decode(line, type=RejectedRecord)
                    if rejected.origin == self._path.name:
                        yield rejected
