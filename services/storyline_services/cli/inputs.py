"""Sends the files and streams named on a command line, and reports on each."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from xxhash import xxh3_64_hexdigest

from storyline.errors import StorylineError
from storyline.kafka.bundles import Bundle, make_bundles
from storyline.posts.formats.tabular.columns import AS_ROSTER
from storyline.sources.files import (
    NoPosts,
    ReadOptions,
    ReadReport,
    UnreadableFile,
    find_files,
    other_files,
    read_file,
)
from storyline.sources.pipes import batch_by_time
from storyline.store.data_dir import DataDir, read_json, write_json
from storyline.tallies import Tallies, sum_tallies
from storyline_services.cli.output import say, warn
from storyline_services.cli.progress import progress_bar

Publish = Callable[[Iterable[Bundle]], Tallies | None]

_STREAMS = ("ws://", "wss://")
_NAMED_AT_MOST = 10


class Inputs:
    """The files, folders and stream named on a command line, with the options for reading them."""

    def __init__(
        self,
        given: Sequence[str],
        columns: Sequence[str],
        date_order: str | None,
        encoding: str | None,
        *,
        roster: bool = False,
    ) -> None:
        """Checks the arguments, so that a missing file fails before anything has been started."""
        self.streams = [each for each in given if each.startswith(_STREAMS)]
        named = [Path(each) for each in given if each not in self.streams]
        for path in named:
            if str(path) != "-" and not path.exists():
                raise StorylineError(f"There is no file or folder {path}.")
        self._files = [(path, find_files([path])) for path in named]
        if len(self.streams) > 1:
            raise StorylineError(
                "One command follows one stream. Start another `storyline publish` for the next."
            )
        if not all("=" in column for column in columns):
            raise StorylineError("Write --column as FIELD=HEADING, like --column text=Message.")
        chosen = dict(column.split("=", 1) for column in columns) | (AS_ROSTER if roster else {})
        fields = {"columns": chosen, "date_order": date_order}
        try:
            self.options = msgspec.convert(fields | ({"encoding": encoding} if encoding else {}), ReadOptions)
        except msgspec.ValidationError:
            raise StorylineError("--date-order is dmy or mdy.") from None
        self.options.check()

    def use_files(self, use: Callable[[Path], None]) -> bool:
        """Calls `use` on each file, reporting unreadable ones. Returns False if any failed."""
        return all([_use_all(named, files, use) for named, files in self._files])  # noqa: C419

    def send_files(self, publish: Publish) -> bool:
        """Publishes each file and prints its tallies. Returns False if any failed."""
        return self.use_files(lambda path: self._send_file(path, publish))

    def follow_stream(
        self, publish: Publish, folder: DataDir, tick: Callable[[], None] = lambda: None
    ) -> None:
        """Publishes the Jetstream's events until Ctrl-C.

        The cursor is saved once its events are durable, so a restart misses none.
        """
        from storyline.sources.jetstream import follow

        (url,) = self.streams
        origin = url.partition("?")[0]
        saved = folder.path / "cursors" / f"{xxh3_64_hexdigest(url.encode())}.json"
        saved.parent.mkdir(parents=True, exist_ok=True)
        say(f"Following {origin}. Ctrl-C stops it.")
        read, total = 0, None
        with suppress(KeyboardInterrupt), progress_bar(origin):
            for events in follow(url, cursor=read_json(saved, int), stop=threading.Event()):
                tick()
                if events:
                    if tallies := publish(make_bundles(origin, events)):
                        total = tallies + (total or Tallies())
                    read += len(events)
                    write_json(saved, events[-1][0])
        say(f"{origin}: {_summary(read, total)}")

    def _send_file(self, path: Path, publish: Publish) -> None:
        name, read, report = shown(path), 0, ReadReport()

        def counted(bundles: Iterable[Bundle]) -> Iterator[Bundle]:
            nonlocal read
            for bundle in bundles:
                read += len(bundle.lines)
                yield bundle

        try:
            with progress_bar(path.name, path.stat().st_size if path.is_file() else None) as advance:
                records = read_file(path, options=self.options, on_progress=advance, report=report)
                spells = [records] if path.is_file() else batch_by_time(records)
                outcomes = [publish(counted(make_bundles(name, spell))) for spell in spells]
        except UnreadableFile as error:
            if read:
                raise UnreadableFile(f"{error}. The {read:,} records before that were published.") from error
            raise
        tallies = report.add_to(sum_tallies(outcomes))
        say(f"{name}: {_summary(read, tallies)}")
        show_report(name, report)
        if tallies and tallies.rejected:
            warn("`storyline rejected` lists the reasons.")


def show_report(name: str, report: ReadReport) -> None:
    """Prints which columns of a file were used, as a warning if an important one is missing."""
    if line := report.describe():
        (warn if report.lacks_something() else say)(f"{name}: {line}")


def shown(path: Path) -> str:
    """Returns a path as it is printed in messages; `-` is stdin."""
    return "stdin" if str(path) == "-" else str(path).encode(errors="replace").decode()


def _summary(read: int, tallies: Tallies | None) -> str:
    if tallies is None:
        return f"{read:,} read and sent"
    gone = f", {tallies.deleted:,} deleted" if tallies.deleted else ""
    gone += f", {tallies.expired:,} expired" if tallies.expired else ""
    gone += f", {tallies.private:,} private" if tallies.private else ""
    gone += f"; {tallies.unreadable_values:,} unreadable values dropped" if tallies.unreadable_values else ""
    reposts = f"{tallies.reposts:,} reposts, " if tallies.reposts > 0 else ""
    return (
        f"{read:,} read, {max(tallies.stored, 0):,} stored, {reposts}{tallies.duplicate:,} duplicate, "
        f"{tallies.notice:,} notices, {tallies.rejected:,} rejected{gone}"
    )


def _use_all(named: Path, files: Sequence[Path], use: Callable[[Path], None]) -> bool:
    """Calls `use` on the files of one argument, and returns whether that succeeded.

    Of a folder's files, one that holds something other than posts is no error, unless all do.
    """
    used = failed = False
    for path in files:
        try:
            use(path)
            used = True
        except UnreadableFile as error:
            aside = path != named and isinstance(error, NoPosts)
            warn(f"Passed over {error}" if aside else str(error))
            failed |= not aside
    if files != [named]:
        if others := [shown(path) for path in other_files(named)]:
            more = f" and {len(others) - _NAMED_AT_MOST:,} more" if others[_NAMED_AT_MOST:] else ""
            say(f"Passed over in {shown(named)}: {', '.join(others[:_NAMED_AT_MOST])}{more}")
        if not used:
            warn(f"{shown(named)} has no usable post.")
    return used and not failed
