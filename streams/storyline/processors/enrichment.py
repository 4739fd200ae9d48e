"""Runs a build's enrichers, and fits their models on a schedule of their own.

A build applies the last models. It fits them anew itself only when the corpus is small, or has grown or
shrunk by a quarter. Otherwise a thread does so now and then, and asks for one more build if they differ.
So a node that has been idle for a while has just what a cold start would give.
"""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from typing import Any

from storyline.arrays.serialisation import pack
from storyline.corpus.build import Corpus
from storyline.counts.segment import Segment
from storyline.processors.enrichers import Enricher, Sources
from storyline.store.state import StateReader

_FEW_POSTS = 5000
_REST = 10  # times as long as the last fit took
_DRIFT = 0.25  # of the number of posts


class EnrichmentRunner:
    """Applies the enrichers in each build, and refits their models in the background."""

    def __init__(self, enrichers: Sequence[Enricher[Any]]) -> None:
        self._enrichers = enrichers
        self._models: list[Any] = []  # one for each enricher
        self._revision, self._posts = -1, 0  # that they were fitted at
        self._took_s = self._ended = 0.0
        self._waiting: tuple[Corpus, Segment, int] | None = None
        self._thread = ThreadPoolExecutor(1, "refine")
        self._running: Future[list[Any]] | None = None

    def is_current(self, revision: int) -> bool:
        """Whether the enrichers' models were fitted to this very revision."""
        return self._running is None and self._revision == revision

    def enrich(
        self, corpus: Corpus, history: Segment, revision: int, posts: StateReader, *, hurry: bool
    ) -> Corpus:
        """Returns the enriched corpus.

        Refits first if in a hurry, or if the corpus is small or has drifted.
        """
        size = len(corpus.table.slots)
        if hurry or size < _FEW_POSTS or abs(size - self._posts) > _DRIFT * self._posts:
            self._collect(wait=True)
            if revision != self._revision:
                self._models = self._fit(corpus, history, revision, posts)
        self._waiting = None if revision == self._revision else (corpus, history, revision)
        for enricher, model in zip(self._enrichers, self._models, strict=True):
            corpus = enricher.apply(corpus, Sources(history, posts.post), model)
        return corpus

    def poll(self, open_posts: Callable[[], StateReader]) -> bool:
        """Starts or collects a background fit. Returns whether the models changed, so a build is needed."""
        if self._waiting and not self._running and time.monotonic() > self._ended + _REST * self._took_s:
            waiting, posts, self._waiting = self._waiting, open_posts(), None

            def fit() -> list[Any]:
                with closing(posts):
                    return self._fit(*waiting, posts)

            self._running = self._thread.submit(fit)
        return self._collect(wait=False)

    def _collect(self, *, wait: bool) -> bool:
        if self._running is None or not (wait or self._running.done()):
            return False
        before, self._models, self._running = self._models, self._running.result(), None
        return pack(before) != pack(self._models)

    def _fit(self, corpus: Corpus, history: Segment, revision: int, posts: StateReader) -> list[Any]:
        started = time.monotonic()
        models = [enricher.fit(corpus, Sources(history, posts.post)) for enricher in self._enrichers]
        self._revision, self._posts, self._ended = revision, len(corpus.table.slots), time.monotonic()
        self._took_s = self._ended - started
        return models
