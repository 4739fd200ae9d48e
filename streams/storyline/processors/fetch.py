"""The fetch role: links that a snapshot has no page for are read, and published like any other record."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import islice

import numpy as np

from storyline import metrics
from storyline.arrays.ops import concatenate, distinct
from storyline.counts.batch import Observation
from storyline.counts.compaction import SPARE
from storyline.counts.features import FeatureKind, feature_kinds, hash_feature
from storyline.counts.segment import Segment
from storyline.kafka.bundles import Bundle, make_bundles
from storyline.posts.formats.native import encode_record
from storyline.posts.records import Page
from storyline.sources.web.fetcher import Fetcher
from storyline.sources.web.request import Unavailable
from storyline.store.data_dir import DataDir
from storyline.store.snapshots import open_posts, read_segments

_THREADS = 8
_ROUND = 32  # links, between looks for a newer snapshot


class Frontier:
    """The queue of links still to be fetched. The store knows which have a page, so a restart loses none."""

    def __init__(self) -> None:
        self.revision = 0
        self._features = np.empty(0, np.uint64)
        self._seen: dict[int, None] = {}
        self._waiting: dict[int, str] = {}

    def start_over(self) -> None:
        """Empties the queue after a rewrite has renumbered the features. Recently tried links stay known."""
        self._features = np.empty(0, np.uint64)
        tried = [link for link in self._seen if link not in self._waiting]
        self._seen, self._waiting = dict.fromkeys(tried[-SPARE:]), {}

    def add(self, segments: list[Segment], read: Callable[[int], Observation]) -> None:
        """Queues the new links in the segments after `revision`.

        `read` gives a post as it is after the last.
        """
        self._features = concatenate([self._features, *(s.vocabulary.features for s in segments)], np.uint64)
        for link in concatenate((segment.pages.links for segment in segments), np.uint64).tolist():
            self._seen[link] = None
            self._waiting.pop(link, None)
        for segment in segments:
            hashes = self._features[segment.features.ids]
            new = feature_kinds(hashes) == FeatureKind.LINK
            new[new] = [link not in self._seen for link in hashes[new].tolist()]
            for slot in distinct(segment.slots[segment.features.owners[new]]).tolist():
                with suppress(KeyError):  # deleted since
                    self._want(read(slot).post.links)

    def take(self, count: int) -> list[str]:
        """Removes and returns the oldest links, spread over as many hosts as the next few have."""
        per_host: Counter[str] = Counter()
        turns = {}
        for key, link in islice(self._waiting.items(), 50 * count):
            per_host[host := link.split("/")[2]] += 1
            turns[key] = per_host[host]
        return [self._waiting.pop(key) for key in sorted(turns, key=turns.__getitem__)[:count]]

    def _want(self, links: Iterable[str]) -> None:
        for link in links:
            if (key := hash_feature(FeatureKind.LINK, link)) not in self._seen:
                self._seen[key] = None
                self._waiting[key] = link


def fetch(
    folder: DataDir,
    fetcher: Fetcher,
    publish: Callable[[Iterator[Bundle]], object],
    stop: threading.Event,
    finished: Callable[[int], None],
) -> None:
    """Runs the fetch role until `stop` or a kill. `finished` is called with each revision that is done."""
    frontier = Frontier()
    with ThreadPoolExecutor(_THREADS) as pool:
        while not stop.is_set():
            if (built := folder.newest()) and built.revision > frontier.revision:
                with closing(open_posts(folder, built)) as state:
                    if (segments := read_segments(folder, built, frontier.revision)) is None:
                        continue
                    if state.progress().base >= frontier.revision:
                        frontier.start_over()
                    frontier.add(segments, state.post)
                    frontier.revision = built.revision
            if links := frontier.take(_ROUND):
                pages = filter(None, pool.map(lambda link: _page(fetcher, link), links))
                publish(make_bundles("fetch", enumerate(map(encode_record, pages), 1)))
            else:
                finished(frontier.revision)
                stop.wait(0.1)


def _page(fetcher: Fetcher, link: str) -> Page | None:
    """Fetches a link's page, which may be empty. None if it is unavailable: the next run tries again."""
    try:
        text = fetcher.read(link)
    except Unavailable as error:
        metrics.FETCHED.labels(error.outcome).inc()
        return None
    metrics.FETCHED.labels("read" if text else "empty").inc()
    return Page(link, text, time_ms=int(time.time()) * 1000)
