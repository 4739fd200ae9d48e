"""Groups some posts into episodes in time, and finds the most telling post of each."""

from itertools import pairwise
from math import sqrt

import numpy as np

from storyline.arrays.jit import kernel
from storyline.arrays.ops import intersection
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Floats, Ids, Longs, Singles
from storyline.posts.times import DAY_MS
from storyline.snapshot.post_index import evidence_scores
from storyline.snapshot.time_resolution import dated, time_resolution
from storyline.snapshot.view import View

_MOST_EPISODES = 4
_LEAST_PEAK = 0.02  # of all the posts
_BINS = 48
_SHORTEST_BIN_MS = DAY_MS // 4
_READ = 100  # posts of an episode, spread evenly


def cut_episodes(times: Longs, collected: Longs) -> list[int]:
    """Returns the positions at which episodes start among some ascending times, and then their number.

    An episode is a peak of the posts' histogram, and ends at a lull: a bin with at most half the posts of
    the peaks on both sides. The deepest three lulls are taken. `collected` are the times of all the posts,
    so that the episodes of one evening's collection are not a day long.

        ▁▁█▅▁▁▁▃▇█▂▁▁▁▁▁▁▂▁
        └────┴───────┴────┘
    """
    collected = dated(collected)
    middle = int(collected[3 * len(collected) // 4] - collected[len(collected) // 4])
    shortest = max(min(_SHORTEST_BIN_MS, middle // 12), time_resolution(times))
    low, high = int(times[len(times) // 50]), int(times[-1 - len(times) // 50])
    start, stop = max(int(times[0]), 2 * low - high), min(int(times[-1]), 2 * high - low)
    step = max((stop - start) // _BINS + 1, shortest)
    inner = times.searchsorted(np.arange(start, stop + step + 1, step)).tolist()
    cuts = [0, inner[0], *inner, inner[-1], len(times)]  # far outliers lie beyond an empty bin
    lulls = _deepest_lulls([after - before for before, after in pairwise(cuts)])
    return [0, *(cuts[lull] for lull in lulls), len(times)]


def most_telling(view: View, posts: Ids, left: int, right: int) -> int:
    """Returns the post that shows two entities together well, and has most of what the others say.

    Of its copies, the earliest is taken.
    """
    if len(posts) == 1:
        return int(posts[0])
    table, read = view.table, posts[:: len(posts) // _READ + 1].copy()
    worth = evidence_scores(table, view.index, read, left, right) * (1 + np.log1p(table.shares[read]) / 10)
    best = read[np.argmax(worth * _typicality(table.words, read, view.index.salience))]
    return int(intersection(view.index.by_copy_group.row(table.copy_groups[best]), posts)[0])


def _deepest_lulls(counts: list[int]) -> list[int]:
    """Returns the bins at which to cut. Depth is in square roots of counts, which have equal noise."""
    lulls = [at for at in range(1, len(counts) - 1) if counts[at - 1] > counts[at] <= counts[at + 1]]
    peaks = [max(counts[start:stop]) for start, stop in pairwise([0, *lulls, len(counts)])]

    least = max(sum(counts) * _LEAST_PEAK, 1)

    def depth(at: int) -> float:
        peak, floor = min(peaks[at : at + 2]), counts[lulls[at]]
        return sqrt(peak) - sqrt(floor) if peak >= max(2 * floor, least) else -floor

    depths = list(map(depth, range(len(lulls))))
    while lulls and (len(lulls) >= _MOST_EPISODES or min(depths) < 1):
        weakest = depths.index(min(depths))
        del lulls[weakest], depths[weakest]
        peaks[weakest : weakest + 2] = [max(peaks[weakest : weakest + 2])]
        for at in range(max(weakest - 1, 0), min(weakest + 1, len(lulls))):
            depths[at] = depth(at)
    return lulls


@kernel
def _typicality(words: Ragged, posts: Ids, salience: Singles) -> Floats:
    """Scores each post by the words that it shares with others: their salience × ln(posts that have them)."""
    size = 1
    for post in posts:
        size += 2 * (words.starts[post + 1] - words.starts[post])
    held, counts, last = np.full(size, -1), np.zeros(size), np.full(size, -1)  # a hash table of words
    scores = np.ones(len(posts))
    for turn in range(2 * len(posts)):  # a pass to count, and one to score
        post = posts[turn % len(posts)]
        for at in range(words.starts[post], words.starts[post + 1]):
            word = words.ids[at]
            place = word % size
            while held[place] != word and held[place] != -1:
                place = (place + 1) % size
            if last[place] != turn and turn < len(posts):
                counts[place] += 1
            elif last[place] != turn:
                scores[turn - len(posts)] += salience[word] * np.log(counts[place])
            held[place], last[place] = word, turn
    return scores
