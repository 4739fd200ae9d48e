"""The slow steps of a build, senses and inferred places, on a schedule of their own.

A build applies what they last found. It finds them anew itself only when the corpus is small, or has grown
or shrunk by a quarter. Otherwise a thread does so now and then, and asks for one more build if the
result differs. So a node that has been idle for a while has just what a cold start would give.
"""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from typing import NamedTuple

from storyline.graph.corpus import Corpus
from storyline.graph.features import inferred_weight
from storyline.graph.inferring import infer_places, with_inferred
from storyline.graph.namesakes import find_senses, relabelled
from storyline.graph.segments import Segment
from storyline.graph.senses import Senses, with_senses
from storyline.packing import pack
from storyline.places.inferences import Inferences
from storyline.places.locating import Locator
from storyline.settings import Settings
from storyline.sources.geonames import load_gazetteer
from storyline.store.state import StateReader

_FEW_POSTS = 5000
_REST = 10  # times as long as the last search took
_DRIFT = 0.25  # of the number of posts


class _Findings(NamedTuple):
    senses: Senses | None
    inferences: Inferences | None


class Refiner:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._locator = settings, Locator(load_gazetteer)
        self._findings = _Findings(None, None)
        self._revision, self._posts = -1, 0  # that they were found at
        self._took_s = self._ended = 0.0
        self._waiting: tuple[Corpus, Segment, int] | None = None
        self._thread = ThreadPoolExecutor(1, "refine")
        self._running: Future[_Findings] | None = None

    def is_settled(self, revision: int) -> bool:
        """Whether the findings that are applied come from this very revision."""
        return self._running is None and self._revision == revision

    def refine(
        self, corpus: Corpus, history: Segment, revision: int, posts: StateReader, *, hurry: bool
    ) -> Corpus:
        size = len(corpus.table.slots)
        if hurry or size < _FEW_POSTS or abs(size - self._posts) > _DRIFT * self._posts:
            self._collect(wait=True)
            if revision != self._revision:
                self._findings = self._find(corpus, history, revision, posts)
        self._waiting = None if revision == self._revision else (corpus, history, revision)
        senses, inferences = self._findings
        if senses is not None:
            senses = relabelled(corpus, senses, history.corrections, posts.post)
            self._findings = _Findings(senses, inferences)
            corpus = with_senses(corpus, senses)
        if inferences is not None:
            corpus = with_inferred(corpus, inferences, weight=inferred_weight(self._settings.weights))
        return corpus

    def work(self, open_posts: Callable[[], StateReader]) -> bool:
        """For between builds. Whether the last one should be done again."""
        if self._waiting and not self._running and time.monotonic() > self._ended + _REST * self._took_s:
            waiting, posts, self._waiting = self._waiting, open_posts(), None

            def find() -> _Findings:
                with closing(posts):
                    return self._find(*waiting, posts)

            self._running = self._thread.submit(find)
        return self._collect(wait=False)

    def _collect(self, *, wait: bool) -> bool:
        if self._running is None or not (wait or self._running.done()):
            return False
        before, self._findings, self._running = self._findings, self._running.result(), None
        return pack(before) != pack(self._findings)

    def _find(self, corpus: Corpus, history: Segment, revision: int, posts: StateReader) -> _Findings:
        started, settings = time.monotonic(), self._settings
        findings = _Findings(
            find_senses(corpus, history.corrections, posts.post) if settings.senses else None,
            infer_places(corpus, [history], self._locator) if settings.infer_places else None,
        )
        self._revision, self._posts, self._ended = revision, len(corpus.table.slots), time.monotonic()
        self._took_s = self._ended - started
        return findings
