"""Applies batches to the store, and rewrites it when it is due."""

import logging
import time
from collections.abc import Iterable, Sequence
from itertools import islice

import msgspec
from msgspec.structs import replace

from storyline import metrics
from storyline.counts.batch import Batch, DeadLetter, empty_batch
from storyline.counts.compaction import SPARE, compact_history
from storyline.counts.ingest import Change, IngestState
from storyline.counts.positions import Position, advance_partial, last_counted
from storyline.counts.retention import Cutoff, Window
from storyline.counts.segment import merge_segments
from storyline.errors import StorylineError
from storyline.messages.watches import Watch, merge_watches, read_watch
from storyline.settings import EMBEDDED, BuildConfig, parse_window
from storyline.store.data_dir import DataDir, Progress, write_json
from storyline.store.rewrite import after_rewrite, migrate
from storyline.store.state import StateStore
from storyline.tallies import Tallies

_JOBS = 32
_FEW = 2000  # segments, or records passed over, that are never worth a rewrite
_POSTS_PER_SEGMENT = 50

_log = logging.getLogger("storyline.count")


class CountProcessor:
    """Applies the log's batches to the store, and reports its progress."""

    def __init__(self, folder: DataDir, log_id: str, window: str | None = None) -> None:
        self._folder, self.state = folder, StateStore(folder.state)
        try:
            _resumed(self.state.progress(), log_id, folder)  # another log's store is refused unchanged
            migrate(self.state)
            self.progress = _resumed(self.state.progress(), log_id, folder)
        except StorylineError:
            self.close()
            raise
        self._ingest = IngestState(
            self.state.segments(), self.state.posts, self.state.topic_memory(), self.progress.window_state
        )
        list_rejected(folder, self.state)
        write_json(folder.watches, self.state.watches())
        self._tidy()  # which a crash may have cut short
        if window != self.progress.window:
            self.progress = replace(self.progress, window=window)
            self._store(self._ingest.apply(empty_batch(), after=-1, window=self._window))
        self._report()

    def close(self) -> None:
        """Closes the store."""
        self.state.close()

    def remember(self, recipe: BuildConfig) -> None:
        """Stores the build settings that later runs start from."""
        if recipe != self.progress.recipe:
            self.progress = replace(self.progress, recipe=recipe)
            self.state.write(None, self.progress)
            self._report()

    @metrics.COUNT_SECONDS.time()
    def add(self, batch: Batch, offset: int, time_ms: int, positions: Sequence[Position] = ()) -> None:
        """Counts a batch. With `positions`, its records' offsets are indexes into those."""
        before = self.progress
        counted = before.sources.get(batch.source, -1)
        whole = max(counted, batch.last_offset)
        self.progress = replace(
            before,
            offset=offset,
            time_ms=max(before.time_ms, time_ms),
            sources=before.sources | {batch.source: whole},
            partials=advance_partial(before.partials, batch.source, positions, whole),
        )
        if positions:
            counted = last_counted(positions, counted, before.partials.get(batch.source))
        news = [watch for watch in map(read_watch, batch.watches) if watch]
        change = self._ingest.apply(batch, after=counted, window=self._window)
        self._store(change, batch.job, merge_watches(self.state.watches(), news) if news else None)
        metrics.COUNTED.inc(len(batch.post_offsets))

    def compact(self, forgetting: Cutoff | None = None) -> None:
        """Rewrites the store as one segment and the live posts."""
        started, before = time.perf_counter(), self.progress
        result = compact_history(merge_segments(list(self.state.segments())), forgetting)
        progress = after_rewrite(before)
        if forgetting:
            progress = replace(
                progress, forgot_at=_passed_over(before), first_rejected=max(before.posts.rejected - SPARE, 0)
            )
        self.state.rewrite(result, progress)
        self.progress = progress
        self._ingest = IngestState(
            [result.segment], self.state.posts, self.state.topic_memory(), self.progress.window_state
        )
        if before.needs_purge or progress.first_rejected != before.first_rejected:
            list_rejected(self._folder, self.state)
        self._report()
        metrics.COMPACTIONS.inc()
        facts = {"posts": progress.posts.stored, "seconds": round(time.perf_counter() - started, 3)}
        _log.info("Rewrote the store.", extra=facts)

    @property
    def _window(self) -> Window:
        return Window(self.progress.time_ms, parse_window(self.progress.window))

    def _store(self, change: Change, job: str | None = None, watches: dict[str, Watch] | None = None) -> None:
        before, segment = self.progress, change.segment
        jobs = dict(before.jobs)
        if job:
            jobs[job] = jobs.pop(job, Tallies()) + change.tallies
        self.progress = replace(
            before,
            revision=before.revision + (segment is not None),
            posts=before.posts + change.tallies,
            digest=(before.digest + change.digest) % 2**64,
            window_state=self._ingest.window.state,
            jobs=dict(list(jobs.items())[-_JOBS:]),
            needs_purge=before.needs_purge or change.needs_purge,
        )
        self.state.write(change, self.progress, watches)
        if watches:
            write_json(self._folder.watches, watches)
        if change.rejected:
            _append_rejected(self._folder, change.rejected)
        self._report()
        self._tidy()

    def _tidy(self) -> None:
        """Compacts if that is due.

        Forgetting can change a graph, so the log alone times it, alike on all nodes.
        """
        progress, stored = self.progress, self.progress.posts.stored
        due = progress.revision and _passed_over(progress) - progress.forgot_at > max(stored // 2, _FEW)
        if due and (horizon := self._ingest.horizon(self._window)):
            self.compact(horizon)
        elif progress.revision - progress.base > _FEW + stored // _POSTS_PER_SEGMENT:
            self.compact()

    def _report(self) -> None:
        self._folder.report(self.progress)
        for outcome, number in msgspec.structs.asdict(self.progress.posts).items():
            metrics.POSTS.labels(outcome).set(number)


def list_rejected(folder: DataDir, state: StateStore) -> None:
    """Rewrites rejected.jsonl from the store's rejections."""
    folder.rejected.write_bytes(b"")
    rejected = state.rejected()
    while some := list(islice(rejected, 10_000)):
        _append_rejected(folder, some)


def _append_rejected(folder: DataDir, rejected: Iterable[DeadLetter]) -> None:
    rows = [
        {"origin": each.origin, "line": each.line}
        | {name: getattr(each.rejection, name) for name in ("code", "reason", "record")}
        for each in rejected
    ]
    with folder.rejected.open("ab") as listing:
        listing.write(msgspec.json.Encoder().encode_lines(rows))


def _passed_over(progress: Progress) -> int:
    """Counts the records that are not stored posts. Each may have left something behind."""
    return sum(msgspec.structs.astuple(progress.posts)) - progress.posts.stored


def _resumed(progress: Progress, log_id: str, folder: DataDir) -> Progress:
    """Returns the progress to go on from in this log, or raises if the store belongs to another.

    The embedded broker has a new log in each run.
    """
    if progress.log == log_id:
        return progress
    was_embedded, is_embedded = (progress.log or "").startswith(EMBEDDED), log_id.startswith(EMBEDDED)
    empty = not progress.revision and progress.posts == Tallies()
    if progress.log and not empty and not (was_embedded and is_embedded):
        if is_embedded:
            whose = "a Kafka's log. Give its --brokers"
        else:
            whose = (
                f"{'the embedded broker' if was_embedded else 'another Kafka'}'s log. Choose another --data"
            )
        raise StorylineError(
            f"{folder.path} belongs to {whose}, or move its posts with `storyline backup` and "
            "`storyline restore --new-log`."
        )
    sources = {name: last for name, last in progress.sources.items() if not name.startswith(EMBEDDED)}
    return replace(progress, log=log_id, offset=-1, sources=sources)
