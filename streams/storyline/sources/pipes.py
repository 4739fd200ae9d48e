"""Batches the items from a pipe by time, since a pipe may never end."""

import threading
import time
from collections.abc import Iterable, Iterator
from queue import Empty, Queue
from typing import TypeVar

T = TypeVar("T")

_BATCH_S = 1.0


def batch_by_time(items: Iterable[T]) -> Iterator[Iterator[T]]:
    """Yields batches of what arrives within a second of their first item. Use each up before the next."""
    arrivals: Queue[tuple[T] | Exception | None] = Queue(5000)
    ended = False

    def read() -> None:
        try:
            for item in items:
                arrivals.put((item,))
            arrivals.put(None)
        except Exception as error:  # noqa: BLE001 (raised again by the batch)
            arrivals.put(error)

    def batch() -> Iterator[T]:
        nonlocal ended
        arrival, deadline = arrivals.get(), time.monotonic() + _BATCH_S
        while isinstance(arrival, tuple):
            yield arrival[0]
            try:
                if (left := deadline - time.monotonic()) <= 0:
                    return
                arrival = arrivals.get(timeout=left)
            except Empty:
                return
        ended = True
        if arrival:
            raise arrival

    threading.Thread(target=read, daemon=True).start()
    while not ended:
        yield batch()
