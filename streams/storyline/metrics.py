"""Every role's Prometheus metrics.

To add up across processes, they need PROMETHEUS_MULTIPROC_DIR to be set before this is imported.
"""

import os
from collections.abc import Sequence
from functools import cached_property

from prometheus_client import REGISTRY, CollectorRegistry, Counter, Gauge, Histogram, multiprocess


def _gauge(name: str, description: str, labels: Sequence[str] = ()) -> Gauge:
    return Gauge(f"storyline_{name}", description, labels, multiprocess_mode="livemostrecent")


class _Reading:
    """A gauge with no series until it is set. A plain one reads 0 wherever this module is imported,
    so an extractor would look like a node that is never ready, with a snapshot from 1970."""

    def __init__(self, name: str, description: str) -> None:
        self._name, self._description = name, description

    @cached_property
    def _series(self) -> Gauge:
        return _gauge(self._name, self._description)

    def set(self, value: float) -> None:
        self._series.set(value)


KAFKA_UP = _Reading("node_kafka_up", "Whether Kafka answered when last asked.")
LAG = _gauge("node_lag_messages", "Messages on a topic that this node has not counted.", ["topic"])
DISK_FREE = _Reading("node_disk_free_bytes", "Free on the data folder's disk.")
DISK_SIZE = _Reading("node_disk_size_bytes", "Of the data folder's disk.")
MEMORY = _gauge("node_memory_bytes", "Resident in a role's processes.", ["role"])
RESTARTS = Counter("storyline_node_restarts", "Roles started again after they died.", ["role"])

EXTRACTED = Counter("storyline_extract_records", "Input records parsed.")
REJECTED = Counter("storyline_extract_rejections", "Input records rejected.", ["reason"])
EXTRACT_SECONDS = Histogram("storyline_extract_batch_seconds", "Time to find a batch's names and send it on.")

POSTS = _gauge("count_posts", "What became of the input.", ["outcome"])
COUNTED = Counter("storyline_count_arrivals", "Posts read from the log, copies included.")
COUNT_SECONDS = Histogram("storyline_count_batch_seconds", "Time to count a batch and write it to disk.")
COMPACTIONS = Counter("storyline_count_compactions", "Times that the store was rewritten.")

BUILD_SECONDS = Histogram(
    "storyline_build_seconds", "Time to build a snapshot.", buckets=(0.1, 0.3, 1, 3, 10, 30, 100, 300)
)

FETCHED = Counter("storyline_fetch_links", "Links tried: read, empty, refused or failed.", ["outcome"])

READY = _Reading("serve_ready", "Whether the node has caught up, and takes requests.")
SNAPSHOT_TIME = _Reading("serve_snapshot_timestamp_seconds", "When the snapshot being served was built.")
CURRENT_TIME = _Reading(
    "serve_current_timestamp_seconds", "When the snapshot being served last had all that was counted by then."
)
ENTITIES = _Reading("serve_snapshot_entities", "In the snapshot being served.")
LINKS = _Reading("serve_snapshot_links", "Kept in the snapshot being served.")
REQUESTS = Counter("storyline_serve_requests", "Story requests answered.", ["interface", "status"])
REQUEST_SECONDS = Histogram(
    "storyline_serve_request_seconds",
    "Time to answer a story request.",
    ["interface"],
    buckets=(0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10),
)
for _interface in ("kafka", "http"):
    REQUEST_SECONDS.labels(_interface)  # rate() misses what a series holds when it first appears


def registry() -> CollectorRegistry:
    """Returns the Prometheus registry to scrape, which covers all of the node's processes."""
    if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
        return REGISTRY
    collected = CollectorRegistry()
    multiprocess.MultiProcessCollector(collected)  # type: ignore[no-untyped-call]
    return collected


def forget_process(pid: int) -> None:
    """Drops the gauges of a process that has died."""
    multiprocess.mark_process_dead(pid)  # type: ignore[no-untyped-call]
