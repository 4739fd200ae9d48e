"""Measures a node from outside its roles: Kafka's reachability, the lag, the disk and memory."""

import logging
import shutil
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress

import psutil

from storyline import metrics
from storyline.errors import StorylineError
from storyline.kafka.access import AccessDenied
from storyline.kafka.connection import Cluster
from storyline.store.data_dir import DataDir

_EVERY_S = 2
_ACCESS_EVERY_S = 20

_log = logging.getLogger("storyline.node")


class Monitor:
    """Polls Kafka, the disk and the roles' memory for metrics, and notes any trouble.

    `folder` is None unless the node counts.
    """

    def __init__(self, cluster: Cluster, folder: DataDir | None, pids: Callable[[], Mapping[str, list[int]]]):
        self._cluster, self._folder, self._pids, self._admin = cluster, folder, pids, cluster.admin()
        self.trouble: str | None = None
        self.fatal: str | None = None  # why the node must stop
        self._access_checked = time.monotonic()

    def run(self, stop: threading.Event) -> None:
        """Takes the measurements every two seconds, until `stop`."""
        while not stop.is_set():
            self._measure_memory()
            if self._folder:
                disk = shutil.disk_usage(self._folder.path)
                metrics.DISK_FREE.set(disk.free)
                metrics.DISK_SIZE.set(disk.total)
            try:
                self._check_access()
                self._measure_lag()
                trouble = None
            except AccessDenied as error:
                self.fatal = self.trouble = str(error)
                return
            except StorylineError as error:
                trouble = str(error)
            if trouble and not self.trouble and not stop.is_set():
                _log.warning("%s Nothing is lost, and the node goes on trying.", trouble)
            elif self.trouble and not trouble:
                _log.warning("Kafka answers again.")
            self.trouble = trouble
            metrics.KAFKA_UP.set(trouble is None)
            stop.wait(_EVERY_S)

    def _measure_memory(self) -> None:
        for role, pids in self._pids().items():
            with suppress(psutil.NoSuchProcess):
                metrics.MEMORY.labels(role).set(sum(psutil.Process(pid).memory_info().rss for pid in pids))

    def _check_access(self) -> None:
        if time.monotonic() > self._access_checked + _ACCESS_EVERY_S:
            self._access_checked = time.monotonic()
            self._cluster.check_access(self._admin)

    def _measure_lag(self) -> None:
        cluster = self._cluster
        tweets, log = cluster.last_offsets(self._admin)
        if topic := cluster.replaced_topic(self._admin):
            self.fatal = f"The topic {topic} was deleted and made again. Start this node anew."
        if self._folder:
            progress = self._folder.progress()
            counted = [progress.sources.get(cluster.source(each), -1) for each in range(len(tweets))]
            behind = sum(max(last - own, 0) for last, own in zip(tweets, counted, strict=True))
            metrics.LAG.labels("tweets").set(behind)
            metrics.LAG.labels("observations").set(max(log - progress.offset_in(cluster.log_id), 0))
