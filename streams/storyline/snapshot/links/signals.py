"""Measures what two profiles have in common, and weighs those signals into one score.

The score is a logistic regression's, without its intercept: only its rank among random pairs is used.
"""

import numpy as np

from storyline.arrays.jit import kernel
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Floats, Longs, Singles
from storyline.snapshot.links.profiles import CHANNEL_SHIFT, Channel, Profiles
from storyline.snapshot.post_index import Pairs
from storyline.topics.word_vectors import DIMENSIONS

# Each signal enters as the log of itself plus this floor, below which it is noise. A cosine of meanings
# can be negative, and its floor keeps it nearly linear.
FLOORS = {
    "words": 0.01,
    "timely_words": 0.002,
    "companions": 0.02,
    "companions_lift": 0.5,
    "authors": 0.5,
    "second_companions": 0.2,
    "meaning": 1.5,
    "ordinary_words": 1.0,
    "ordinary_companions": 1.0,
}
_CHANNELS = len(Channel)
_FLOORS = np.array(list(FLOORS.values()))


def measure_signals(pairs: Pairs, left: Profiles, lefts: Longs, right: Profiles, rights: Longs) -> Floats:
    """Returns a row of signals, in the order of `FLOORS`, for each two rows `lefts[i]` and `rights[i]`."""
    measured = _measure(pairs.partners, pairs.supports, left, lefts, right, rights, len(FLOORS))
    signals: Floats = np.log(measured + _FLOORS)
    return signals


@kernel
def _measure(
    partners: Ragged, supports: Singles, a: Profiles, lefts: Longs, b: Profiles, rights: Longs, width: int
) -> Floats:
    signals = np.zeros((len(lefts), width))
    for pair in range(len(lefts)):
        left, right, row = lefts[pair], rights[pair], signals[pair]
        i, j, i_stop, j_stop = a.starts[left], b.starts[right], a.starts[left + 1], b.starts[right + 1]
        while i < i_stop and j < j_stop:
            one, other = a.keys[i], b.keys[j]
            if one == other:
                row[one >> CHANNEL_SHIFT] += a.values[i] * b.values[j]
            i, j = i + (one <= other), j + (other <= one)
        rest = row[_CHANNELS:]
        rest[0] = _three_steps(partners, supports, a, left, b, right)
        for k in range(DIMENSIONS):
            rest[1] += a.meanings[left * DIMENSIONS + k] * b.meanings[right * DIMENSIONS + k]
        for k in range(2):
            rest[2 + k] = np.sqrt(a.ordinary[2 * left + k] * b.ordinary[2 * right + k])
    return signals


@kernel
def _three_steps(
    partners: Ragged, supports: Singles, a: Profiles, left: int, b: Profiles, right: int
) -> float:
    """Returns how much likelier than chance a walk is to go through a close companion of each."""
    total = 0.0
    for i in range(a.closest.starts[left], a.closest.starts[left + 1]):
        at, stop = partners.starts[a.closest.ids[i]], partners.starts[a.closest.ids[i] + 1]
        for j in range(b.closest.starts[right], b.closest.starts[right + 1]):
            wanted, high = b.closest.ids[j], stop
            while at < high:
                middle = (at + high) >> 1
                at, high = (middle + 1, high) if partners.ids[middle] < wanted else (at, middle)
            if at < stop and partners.ids[at] == wanted:
                total += float(a.closeness[i]) * float(b.closeness[j]) * supports[at]
    return total
