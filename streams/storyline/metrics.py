"""Every role's metrics. PROMETHEUS_MULTIPROC_DIR must be set before this is imported for them to add up."""

import os

from prometheus_client import REGISTRY, CollectorRegistry, Counter, Gauge, Histogram, multiprocess


def _gauge(name: str, description: str) -> Gauge:
    return Gauge(f"storyline_{name}", description, multiprocess_mode="livemostrecent")


EXTRACTED = Counter("storyline_extract_records", "Input records parsed.")
REJECTED = Counter("storyline_extract_rejections", "Input records rejected.", ["reason"])
EXTRACT_SECONDS = Histogram("storyline_extract_batch_seconds", "Time to find a batch's names and send it on.")

POSTS = Gauge(
    "storyline_count_posts", "What became of the input.", ["outcome"], multiprocess_mode="livemostrecent"
)
COUNT_SECONDS = Histogram("storyline_count_batch_seconds", "Time to count a batch and write it to disk.")

BUILD_SECONDS = Histogram(
    "storyline_build_seconds", "Time to build a snapshot.", buckets=(0.1, 0.3, 1, 3, 10, 30, 100, 300)
)
ENTITIES = _gauge("build_entities", "Entities in the last snapshot built.")
LINKS = _gauge("build_links", "Links kept in the last snapshot built.")

FETCHED = Counter("storyline_fetch_links", "Links tried: read, empty, refused or failed.", ["outcome"])

SNAPSHOT_TIME = _gauge("serve_snapshot_timestamp_seconds", "When the snapshot being served was built.")
REQUESTS = Counter("storyline_serve_requests", "Story requests answered.", ["interface", "status"])
REQUEST_SECONDS = Histogram(
    "storyline_serve_request_seconds",
    "Time to answer a story request.",
    ["interface"],
    buckets=(0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10),
)


def registry() -> CollectorRegistry:
    if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
        return REGISTRY
    collected = CollectorRegistry()
    multiprocess.MultiProcessCollector(collected)  # type: ignore[no-untyped-call]
    return collected
