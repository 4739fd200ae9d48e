"""Finds the stretches in which events came far faster than around them."""

import numpy as np

from storyline.arrays.jit import kernel
from storyline.arrays.types import Floats, Ids, Longs

_FACTOR = 10.0  # by which a burst's rate exceeds that around it
_FALSE_ALARMS = 0.05
_LEAST_EVENTS = 5
_UNDIVIDED_MS = 3_600_000
_PAUSE_MS = 1_800_000


def find_bursts(times: Longs, *, span_ms: int, resolution_ms: int) -> Longs:
    """Returns a row for each burst among ascending times: the positions of its first and last events.

    This is Kleinberg's two-state model ("Bursty and hierarchical structure in streams", 2002), applied
    again within each burst of over an hour; only the innermost are returned. With the usual rate λ, at first
    the events over `span_ms`, a gap x counts ln s − (s − 1) λ x towards a burst of s times that rate. Each
    burst among n events costs ln(n / 0.05), so steady traffic shows one in under 5% of cases.

        │   │    │ │││││ │      │    ││││││││ │     │
                  └─────┘            └──────┘

    Equal times are first spread over `resolution_ms`, so that a coarse clock makes no burst.
    """
    return _innermost(times, float(span_ms + resolution_ms), float(resolution_ms))


@kernel
def follow_texts(bursts: Longs, times: Longs, texts: Ids) -> Longs:
    """Fits each burst that is mostly one text to that text, for as long as it recurs within half an hour.

    A wave of copies is one burst, though its rate may rise and fall. A negative text matches nothing.
    """
    widened, count, previous = np.empty_like(bursts), 0, -1
    for row in range(len(bursts)):
        first, last = bursts[row, 0], bursts[row, 1]
        text = _majority(texts[first : last + 1])
        while text >= 0 and texts[first] != text:
            first += 1
        while text >= 0 and texts[last] != text:
            last -= 1
        if text >= 0 and text == previous and first <= widened[count - 1, 1]:
            count -= 1
            first, last = widened[count, 0], max(last, widened[count, 1])
        if text >= 0:
            first, last = _follow(times, texts, text, first, -1), _follow(times, texts, text, last, 1)
        widened[count, 0], widened[count, 1] = first, last
        count, previous = count + 1, text
    return widened[:count]


@kernel
def count_accounts(bursts: Longs, accounts: Ids, size: int) -> Longs:
    """Returns the number of different accounts in each burst. Known ones run from 0 below `size`."""
    counts, seen_in = np.zeros(len(bursts), np.int64), np.zeros(size, np.int32)
    for row in range(len(bursts)):
        for account in accounts[bursts[row, 0] : bursts[row, 1] + 1]:
            if account >= 0 and seen_in[account] != row + 1:
                seen_in[account] = row + 1
                counts[row] += 1
    return counts


@kernel
def _majority(texts: Ids) -> int:
    """Returns the text of more than half the events, or -1, by Boyer and Moore's vote."""
    leader = lead = votes = 0
    for text in texts:
        leader = leader if lead else text
        lead += 1 if text == leader else -1
    for text in texts:
        votes += text == leader
    return leader if 2 * votes > len(texts) else -1


@kernel
def _follow(times: Longs, texts: Ids, text: int, end: int, step: int) -> int:
    at = end + step
    while 0 <= at < len(times) and abs(times[at] - times[end]) <= _PAUSE_MS:
        if texts[at] == text or times[at] == times[end]:
            end = at
        at += step
    return end


@kernel
def _innermost(times: Longs, span: float, resolution: float) -> Longs:
    moments, found, count = _spread(times, resolution), np.empty((len(times), 2), np.int64), 0
    waiting = np.empty((len(times), 2), np.int64)
    height = _push_bursts(moments, 0, len(times) - 1, len(times) / span, waiting, 0)
    while height:
        height -= 1
        first, last = waiting[height, 0], waiting[height, 1]
        length = moments[last] - moments[first]
        if length > _UNDIVIDED_MS:
            below, height = (
                height,
                _push_bursts(moments, first, last, (last - first) / length, waiting, height),
            )
            if height > below:
                continue
        while first and times[first - 1] == times[first]:
            first -= 1
        while last + 1 < len(times) and times[last + 1] == times[last]:
            last += 1
        if count and first <= found[count - 1, 1]:
            count -= 1
            first = found[count, 0]
        found[count, 0], found[count, 1] = first, last
        count += 1
    return found[:count]


@kernel
def _spread(times: Longs, resolution: float) -> Floats:
    moments, start = np.empty(len(times)), 0
    for stop in range(1, len(times) + 1):
        if stop == len(times) or times[stop] != times[start]:
            room = resolution if stop == len(times) else min(resolution, times[stop] - times[start])
            for at in range(start, stop):
                moments[at] = times[at] - times[0] + room * (at - start + 0.5) / (stop - start)
            start = stop
    return moments


@kernel
def _push_bursts(moments: Floats, first: int, last: int, rate: float, stack: Longs, height: int) -> int:
    """Pushes the likeliest bursts among some events, the latest first, and returns the stack's height."""
    size = max(last - first + 1, 1)
    cost, calm, bursting, start = np.log(size / _FALSE_ALARMS), 0.0, -np.inf, first
    starts = np.full(size, -1, np.int64)  # of the burst that is best ended at each event
    for at in range(first + 1, last + 1):
        if calm - cost > bursting:
            bursting, start = calm - cost, at - 1
        bursting += np.log(_FACTOR) - (_FACTOR - 1) * rate * (moments[at] - moments[at - 1])
        if bursting > calm:
            calm, starts[at - first] = bursting, start
    at = last
    while at > first:
        start = starts[at - first]
        if start >= 0 and at - start + 1 >= _LEAST_EVENTS:
            stack[height, 0], stack[height, 1] = start, at
            height += 1
        at = start if start >= 0 else at - 1
    return height
