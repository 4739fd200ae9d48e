"""Decides when build gets a checkpoint of the store."""

import time

from storyline.processors.build_mode import BuildMode
from storyline.processors.count_processor import CountProcessor
from storyline.settings import Settings
from storyline.store.data_dir import DataDir

_BULK_POSTS = 200  # a batch this large means that a backlog is being worked off
_BULK_REST = 5  # times a build's length, between builds during a backlog
_SCRUB_POSTS_PER_S = 2000  # holds rewrites for deletions to a few percent of count's time


class BuildScheduler:
    """Checkpoints the store for build when it has changed, build is free, and the interval is over."""

    def __init__(self, settings: Settings, counter: CountProcessor) -> None:
        self._settings, self._folder, self._counter = settings, DataDir(settings.data), counter
        self._revision = counter.progress.revision if self._is_enrichment_current() else 0
        self._handed = self._built = self._bulk = -float("inf")
        self._scrubbed = time.monotonic()
        self._building_s = 0.0

    def saw(self, posts: int) -> None:
        """Notes a batch's size: large ones mean a backlog, during which builds are spaced out."""
        if posts >= _BULK_POSTS:
            self._bulk = time.monotonic()

    def consider(self, build_mode: int) -> None:
        """Checkpoints the store if a build is due, after purging deleted posts if that is due too."""
        now, counter = time.monotonic(), self._counter
        scrub_due = now > self._scrubbed + counter.progress.posts.stored / _SCRUB_POSTS_PER_S
        if not self._settings.runs("build"):
            if scrub_due:
                self._scrub()
            return
        if self._folder.checkpoint.exists():
            return
        if self._handed > self._built:
            self._built, self._building_s = now, now - self._handed
        rested = self._built + _BULK_REST * self._building_s * (now - self._bulk < 0.5)
        if build_mode == BuildMode.HOLD or (
            build_mode == BuildMode.USUAL and now < max(rested, self._handed + self._settings.build_interval)
        ):
            return
        if scrub_due or build_mode == BuildMode.HURRY:
            self._scrub()
        again = self._folder.rebuild_wanted.exists() or (
            build_mode == BuildMode.HURRY and not self._is_enrichment_current()
        )
        if counter.progress.revision and (again or self._revision != counter.progress.revision):
            self._folder.rebuild_wanted.unlink(missing_ok=True)
            counter.state.checkpoint(self._folder.checkpoint)
            self._revision, self._handed = counter.progress.revision, time.monotonic()

    def _is_enrichment_current(self) -> bool:
        revision, newest = self._counter.progress.revision, self._folder.newest()
        return bool(
            newest and newest.enrichment_current and newest.is_current(revision, self._settings.recipe)
        )

    def _scrub(self) -> None:
        """Takes what deleted posts left in the store's files off the disk."""
        if self._counter.progress.needs_purge:
            self._counter.compact()
            self._scrubbed = time.monotonic()
