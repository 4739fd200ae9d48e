"""Bags of words. One type stands for posts and for groups of posts, so that one routine clusters both."""

from typing import NamedTuple

import numpy as np

from storyline.arrays.jit import kernel
from storyline.arrays.ops import offsets_from_lengths
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import NO_IDS, Hashes, Ids, Longs, Mask, Singles

_COPIES_A_POST = 5
_MOST_FOR_COPIES = 3


class Bags(NamedTuple):
    """Sparse bags of words with counts, a row for each post or group of posts."""

    words: Ragged = Ragged(np.zeros(1, np.int64), NO_IDS)  # no word twice in a row
    counts: Singles = np.empty(0, np.float32)  # of `words.ids`: the posts that have the word
    sizes: Singles = np.empty(0, np.float32)  # the posts in each bag

    def followed_by(self, other: "Bags") -> "Bags":
        """Returns these bags with the other's appended."""
        counts, sizes = np.append(self.counts, other.counts), np.append(self.sizes, other.sizes)
        return Bags(Ragged.concatenate([self.words, other.words]), counts, sizes)

    def take(self, bags: Longs) -> "Bags":
        """Returns the bags in these rows."""
        starts, positions = self.words.locate(bags)
        return Bags(Ragged(starts, self.words.ids[positions]), self.counts[positions], self.sizes[bags])

    def keep(self, wanted: Mask) -> "Bags":
        """Returns the same bags with only the entries that a mask over `words.ids` selects."""
        return Bags(self.words.keep(wanted), self.counts[wanted], self.sizes)

    def narrowed(self, vocabulary: Mask) -> "Bags":
        """Renumbers the words among those that a mask selects, which must include all in the bags."""
        return self._replace(words=self.words.renamed(np.cumsum(vocabulary, dtype=np.int32) - 1))

    def summed(self, groups: Ids, count: int, width: int) -> "Bags":
        """Adds up the bags of each group below `count`. Word ids are below `width`; -1 is no group."""
        members = Ragged(offsets_from_lengths(groups >= 0), groups[groups >= 0]).transposed(count)
        starts, ids, counts, sizes = _sum(self, members, width)
        return Bags(Ragged(starts, ids), counts, sizes)

    def strongest(self, weights: Singles, most: int) -> Mask:
        """Returns a mask of the entries that are among their bag's `most` heaviest words."""
        return _heaviest(self.words.starts, self.counts**2 * weights[self.words.ids], most)


def build_bags(posts: Ragged, hashes: Hashes) -> tuple[Bags, Longs]:
    """Returns a bag for each distinct set of words among posts, and the index of each post's bag.

    Copies count for little, so that they don't rule a topic, but many can make one.
    """
    starts, ids, prints = _word_sets(posts, hashes)
    _, firsts, inverse = np.unique(prints, return_index=True, return_inverse=True)
    bag_of = np.argsort(np.argsort(firsts))[inverse]
    words = Ragged(starts, ids).take(np.sort(firsts))
    sizes = np.minimum(1 + np.bincount(bag_of) // _COPIES_A_POST, _MOST_FOR_COPIES).astype(np.float32)
    return Bags(words, np.repeat(sizes, words.lengths), sizes), bag_of


@kernel
def _word_sets(posts: Ragged, hashes: Hashes) -> tuple[Longs, Ids, Hashes]:
    """Each post's distinct words, and a fingerprint of them that ignores their order."""
    starts, ids = np.zeros_like(posts.starts), np.empty_like(posts.ids)
    prints, last = np.zeros(len(starts) - 1, np.uint64), np.full(len(hashes), -1, np.int32)
    count = 0
    for post in range(len(prints)):
        for word in posts.ids[posts.starts[post] : posts.starts[post + 1]]:
            if last[word] != post:
                last[word], ids[count] = post, word
                count += 1
                mixed = (hashes[word] ^ hashes[word] >> np.uint64(31)) * np.uint64(0xBF58476D1CE4E5B9)
                prints[post] += mixed ^ mixed >> np.uint64(29)
        starts[post + 1] = count
    return starts, ids[:count], prints


@kernel
def _sum(bags: Bags, members: Ragged, width: int) -> tuple[Longs, Ids, Singles, Singles]:
    starts, sizes = np.zeros_like(members.starts), np.zeros(len(members.starts) - 1, np.float32)
    ids, counts = np.empty(len(bags.counts) + 1, np.int32), np.empty_like(bags.counts)
    sums, found = np.zeros(width, np.float32), 0
    for group in range(len(sizes)):
        for bag in members.ids[members.starts[group] : members.starts[group + 1]]:
            sizes[group] += bags.sizes[bag]
            for at in range(bags.words.starts[bag], bags.words.starts[bag + 1]):
                ids[found] = word = bags.words.ids[at]
                found += sums[word] == 0
                sums[word] += bags.counts[at]
        for at in range(starts[group], found):
            counts[at], sums[ids[at]] = sums[ids[at]], 0
        starts[group + 1] = found
    return starts, ids[:found], counts[:found], sizes


@kernel
def _heaviest(starts: Longs, values: Singles, most: int) -> Mask:
    """By a running list of the best, which most values don't enter. Of equal ones the first win."""
    kept, best = np.zeros(len(values), np.bool_), np.empty(most + 1, np.int64)
    for row in range(len(starts) - 1):
        if starts[row + 1] - starts[row] <= most:
            kept[starts[row] : starts[row + 1]] = True
            continue
        for at in range(starts[row], starts[row + 1]):
            place = min(at - starts[row], most)
            while place and values[best[place - 1]] < values[at]:
                best[place] = best[place - 1]
                place -= 1
            best[place] = at
        for at in best[:most]:
            kept[at] = True
    return kept
