import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from storyline.corpus.weights import parse_weights
from storyline.snapshot import view_cache as module
from storyline.snapshot.snapshot import build_snapshot
from storyline.snapshot.view import WHOLE, Scope, build_view
from storyline.snapshot.view_cache import ViewCache
from tests.memory import InMemoryPipeline
from tests.reference import random_posts


@pytest.fixture(scope="module")
def snapshot():
    return build_snapshot(
        InMemoryPipeline(random_posts(np.random.default_rng(0))).corpus(), parse_weights("paper")
    )


def test_the_view_unused_longest_goes_when_the_budget_is_passed(snapshot):
    first, second, third = (Scope(posts=(start, start + 50)) for start in range(3))
    views = ViewCache(snapshot, None, None, budget_bytes=int(2.5 * build_view(snapshot, first).size))
    kept = views.get(first)
    views.get(second)
    assert views.get(first) is kept
    views.get(third)
    assert [views.ready(scope) is not None for scope in (first, second, third)] == [True, False, True]


def test_views_wait_their_turn_and_none_holds_up_the_whole(snapshot, monkeypatch):
    views, release = ViewCache(snapshot, None, None, budget_bytes=0), threading.Event()
    monkeypatch.setattr(module, "build_view", lambda *arguments: release.wait() and build_view(*arguments))
    with ThreadPoolExecutor(25) as threads:
        asked = [threads.submit(views.get, Scope(posts=(0, stop + 1))) for stop in range(25)]
        assert views.get(WHOLE) is views.whole
        release.set()
    assert len({id(each.result()) for each in asked}) == 25
