"""Sends the files and streams named on a command line, and reports on each."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from xxhash import xxh3_64_hexdigest

from storyline.errors import StorylineError
from storyline.kafka.bundles import Bundle, bundled
from storyline.sources.files import ReadOptions, UnreadableFile, find_files, read_file
from storyline.store.folder import Folder, read_json, write_json
from storyline.tallies import Tallies
from storyline_services.cli.output import say, warn
from storyline_services.cli.progress import progress_bar

Publish = Callable[[Iterable[Bundle]], Tallies | None]

_STREAMS = ("ws://", "wss://")


class Inputs:
    def __init__(
        self, given: Sequence[str], columns: Sequence[str], date_order: str | None, encoding: str | None
    ) -> None:
        """Raises if one is missing, before anything has been started."""
        self.streams = [each for each in given if each.startswith(_STREAMS)]
        self._named = [Path(each) for each in given if each not in self.streams]
        for path in self._named:
            if str(path) != "-" and not path.exists():
                raise StorylineError(f"There is no file or folder {path}.")
        self.files = find_files(self._named)
        if self._named and not self.files:
            raise StorylineError(f"There are no files of posts in {self._named[0]}.")
        if len(self.streams) > 1:
            raise StorylineError(
                "One command follows one stream. Start another `storyline publish` for the next."
            )
        if not all("=" in column for column in columns):
            raise StorylineError("Write --column as FIELD=HEADING, like --column text=Message.")
        fields = {"columns": dict(column.split("=", 1) for column in columns), "date_order": date_order}
        try:
            self.options = msgspec.convert(fields | ({"encoding": encoding} if encoding else {}), ReadOptions)
        except msgspec.ValidationError:
            raise StorylineError("--date-order is dmy or mdy.") from None

    def send_files(self, publish: Publish) -> bool:
        """Goes on past a file that can't be used, and returns whether there was none."""
        return all([self._send_file(path, publish) for path in self.files])  # noqa: C419

    def follow_stream(
        self, publish: Publish, folder: Folder, tick: Callable[[], None] = lambda: None
    ) -> None:
        """Until Ctrl-C. The cursor is saved once its events are durable, so a restart misses none."""
        from storyline.sources.jetstream import follow

        (url,) = self.streams
        origin = url.partition("?")[0]
        saved = folder.path / "cursors" / f"{xxh3_64_hexdigest(url.encode())}.json"
        saved.parent.mkdir(parents=True, exist_ok=True)
        say(f"Following {origin}. Ctrl-C stops it.")
        read = 0
        with suppress(KeyboardInterrupt), progress_bar(origin):
            for events in follow(url, cursor=read_json(saved, int), stop=threading.Event()):
                tick()
                if events:
                    publish(bundled(origin, events))
                    write_json(saved, events[-1][0])
                    read += len(events)
        say(f"{origin}: {read:,} read")

    def _send_file(self, path: Path, publish: Publish) -> bool:
        name, read = "stdin" if str(path) == "-" else str(path).encode(errors="replace").decode(), 0

        def counted(bundles: Iterable[Bundle]) -> Iterator[Bundle]:
            nonlocal read
            for bundle in bundles:
                read += len(bundle.lines)
                yield bundle

        try:
            with progress_bar(path.name, path.stat().st_size if path.is_file() else None) as advance:
                tallies = publish(
                    counted(bundled(name, read_file(path, options=self.options, on_progress=advance)))
                )
        except UnreadableFile as error:
            warn(f"{error}{f' The {read:,} records before that were published.' if read else ''}")
            return False
        if tallies is None:
            say(f"{name}: {read:,} read and sent")
            return read > 0
        gone = f", {tallies.deleted:,} deleted" if tallies.deleted else ""
        stored = max(tallies.stored, 0)
        say(
            f"{name}: {read:,} read, {stored:,} stored, {tallies.duplicate:,} duplicate, "
            f"{tallies.notice:,} notices, {tallies.rejected:,} rejected{gone}"
        )
        if tallies.rejected:
            warn("`storyline rejected` lists the reasons.")
        usable = bool(
            tallies.stored
            or tallies.duplicate
            or tallies.deleted
            or (tallies.notice and not tallies.rejected)
        )
        if not usable:
            warn(f"{name} has no usable post.")
        return usable
