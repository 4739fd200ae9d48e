"""Counts posts over time, in bins of a length that people read easily."""

from collections.abc import Sequence

import numpy as np

from storyline.arrays import Longs
from storyline.graph.observations import NO_TIME
from storyline.posts.times import DAY_MS, moment_of
from storyline.stories.messages import Activity
from storyline.stories.view import View

_STEPS_MS = [minutes * 60_000 for minutes in (1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720)] + [
    days * DAY_MS for days in (1, 2, 4, *(7 << doublings for doublings in range(20)))
]
_STRAYS = 0.05  # the most posts that are left out at either end
_TIMES_MS = (-62_135_596_800_000, 253_402_300_799_999)  # that can be written


def activity_of(view: View, entities: Sequence[int], period: tuple[int, int] | None, bins: int) -> Activity:
    """`period` is a range of posts. The posts of a bin are consecutive, so nothing is scanned."""
    times = view.table.times
    undated = int(times.searchsorted(NO_TIME, "right"))
    dated = times[slice(*period)] if period else _without_strays(times[undated:])
    if not len(dated):
        return Activity(undated=undated)
    first, last = int(dated[0]), int(dated[-1])
    step = next(step for step in _STEPS_MS if last // step - first // step < bins)
    edges = (np.arange(first // step, last // step + 2) * step).clip(*_TIMES_MS)
    cuts = times.searchsorted(edges).astype(np.int32)
    return Activity(
        edges=[moment_of(edge) for edge in edges.tolist()],
        counts=np.diff(cuts).tolist(),
        by_entity=[np.diff(view.index.by_entity.row(each).searchsorted(cuts)).tolist() for each in entities],
        earlier=int(cuts[0]) - undated,
        later=len(times) - int(cuts[-1]),
        undated=undated,
    )


def _without_strays(times: Longs) -> Longs:
    """One old post that someone reposted would squeeze an evening's posts into a single bar."""
    strays = int(len(times) * _STRAYS)
    if not strays:
        return times
    low, high = times[strays], times[-strays - 1]
    margin = high - low
    return times[times.searchsorted(low - margin) : times.searchsorted(high + margin, "right")]
