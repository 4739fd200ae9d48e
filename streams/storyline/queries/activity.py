"""Counts posts over time, in bins of a length that people read easily."""

import numpy as np

from storyline.arrays.ops import intersect_positions
from storyline.arrays.types import Longs
from storyline.counts.identities import NO_TIME
from storyline.messages.queries import (
    Activity,
    ActivityQuery,
)
from storyline.messages.selection import Selection
from storyline.posts.times import DAY_MS, to_datetime
from storyline.queries.selection import select_posts
from storyline.snapshot.loaded import LoadedSnapshot
from storyline.snapshot.time_resolution import time_resolution
from storyline.snapshot.view import period_range

_STEPS_MS = [minutes * 60_000 for minutes in (1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720)] + [
    days * DAY_MS for days in (1, 2, 4, *(7 << doublings for doublings in range(20)))
]
_STRAYS = 0.05  # the most posts that are left out at either end
_TIMES_MS = (-62_135_596_800_000, 253_402_300_799_999)  # that can be written


def count_activity(snapshot: LoadedSnapshot, query: ActivityQuery) -> Activity:
    """Counts posts in bins of time, in all and for each entity of the query.

    The posts of a bin are consecutive, so without a topic, focus or avoided post none is scanned.
    """
    table = snapshot.data.table
    times, rows = (
        table.times,
        [select_posts(snapshot, Selection(entities=(name,))) for name in query.entities],
    )
    period = period_range(table, query.since, query.until)
    limits = Selection(topic=query.topic, focus=query.focus, avoid=query.avoid)
    among = None if limits == Selection() else select_posts(snapshot, limits)
    span = slice(*period) if period else slice(None)
    if among is not None:
        times, rows = times[among], [intersect_positions(among, row)[0].astype(np.int32) for row in rows]
        span = slice(*among.searchsorted(period)) if period else span
    undated = int(times.searchsorted(NO_TIME, "right"))
    edges = bin_edges(times[span], query.bins, strays=period is not None)
    if not len(edges):
        return Activity(undated=undated)
    cuts = times.searchsorted(edges).astype(np.int32)
    return Activity(
        edges=[to_datetime(edge) for edge in edges.tolist()],
        counts=np.diff(cuts).tolist(),
        by_entity=[np.diff(row.searchsorted(cuts)).tolist() for row in rows],
        earlier=int(cuts[0]) - undated,
        later=len(times) - int(cuts[-1]),
        undated=undated,
    )


def bin_edges(times: Longs, bins: int, *, strays: bool) -> Longs:
    """Returns the edges of at most `bins` bins over ascending times, or no edges if none is dated.

    With `strays` the bins cover every dated time. Without, a few far outliers are left out.
    """
    dated = times[times.searchsorted(NO_TIME, "right") :]
    if not len(dated):
        return dated
    first, last = (dated if strays else _without_strays(dated))[[0, -1]].tolist()
    shortest = time_resolution(dated)
    step = next(step for step in _STEPS_MS if step >= shortest and last // step - first // step < bins)
    edges: Longs = (np.arange(first // step, last // step + 2) * step).clip(*_TIMES_MS)
    return edges


def _without_strays(times: Longs) -> Longs:
    """Drops outlying times: one old reposted post would squeeze an evening into a single bar."""
    strays = int(len(times) * _STRAYS)
    if not strays:
        return times
    low, high = times[strays], times[-strays - 1]
    margin = high - low
    return times[times.searchsorted(low - margin) : times.searchsorted(high + margin, "right")]
