"""Counts how a corpus writes each name and word, in witnesses: copies of a text count once."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from storyline.arrays.jit import kernel
from storyline.arrays.ops import lookup_sorted, run_starts
from storyline.arrays.ragged import Ragged, group_rows
from storyline.arrays.types import Floats, Ids, Mask, Shorts
from storyline.counts.word_shapes import BREAK, CAPITAL, HASHTAG, STOP, TICKER
from storyline.entities.dictionary import Dictionary
from storyline.entities.documents import Documents
from storyline.entities.keys import spells_symbol
from storyline.entities.spotting import spotter
from storyline.entities.spotting.spotter import CUES, Spots, find_sentence_case, first_words
from storyline.posts.names import Role

_MOST_TICKERS = 100  # a post with more is not paired with names, which would cost their product


class Usage:
    """Counts of how a corpus writes each name, such as how often it is capitalised.

    Each name's uses, by cue. Arrays are by key; `spots` don't overlap, and `weights` are by post.
    """

    def __init__(
        self,
        dictionary: Dictionary,
        documents: Documents,
        spots: Spots,
        tickers: tuple[Ids, Ids],
        weights: Floats,
    ) -> None:
        size, keys, posts = len(dictionary), spots.matches.values, spots.matches.rows
        self._cues = _tally(keys, spots.cues, weights[posts], size)
        self.written = self._cues[:, CUES]  # in any case, as a name or not
        self.plain = self.written - self.count(spotter.TAGGED) - self.count(spotter.SYMBOL)

        listed = dictionary.of_name[documents.names.ids]
        known = listed >= 0
        self.listed = np.bincount(listed[known], weights[documents.names.owners[known]], size)
        self.people, self.organisations = dictionary.by_role[:, : Role.GIVEN].T
        recognised = np.minimum(self._cues[:, CUES + 1], self.plain)
        small, inner = self.count(spotter.SMALL), self.count(spotter.INNER_CAPITAL)
        # The share that the recogniser found, of those with a capital.
        self.recall = ((recognised + 0.7) / ((self.plain - small).clip(0) + 1)).clip(max=1)
        self.ordinary = small / (small + inner + 0.2 * self.plain + 1)

        lower = spots.has(spotter.SMALL) & spots.has(spotter.RECOGNISED)
        self.recall_in_lower_case = np.bincount(keys[lower], weights[posts[lower]], size) / (small + 1)

        # A piece of a longer name has the same capitalised neighbour nearly every time.
        self.bound = np.maximum(
            *(
                _commonest(keys[there], word[there], weights[posts[there]], size)
                for word, there in (
                    (spots.before, spots.has(spotter.AFTER_CAPITAL)),
                    (spots.after, spots.has(spotter.BEFORE_CAPITAL)),
                )
            )
        ) / (self.count(spotter.SENTENCE_CASE) + 1)

        self.tickers = np.bincount(tickers[1], weights[tickers[0]], size)
        self.spells_its_ticker = _find_companies(dictionary, spots, tickers, weights) & (self.bound < 0.5)

        order = np.argsort(documents.word_hashes)
        cased = find_sentence_case(documents.words, documents.shapes)
        self._word_hashes = documents.word_hashes[order]
        self._cases = _count_cases(documents.words, documents.shapes, cased, weights, len(order))[order]
        people = np.flatnonzero((self.people > self.organisations) & (dictionary.sizes > 1)).tolist()
        names = [dictionary.keys[key].split() for key in people]
        self.first_names = Counter(name[0] for name in names)  # how many people's names have each
        self.surnames = Counter(name[-1] for name in names)
        titles = spots.before[(self.people > self.organisations)[keys] & (dictionary.sizes[keys] > 1)]
        self._titles = np.bincount(titles[titles >= 0], minlength=len(order))[order]

    def count(self, cue: int) -> Floats:
        """Returns, for each key, how many of its uses have a cue."""
        return self._cues[:, cue]

    def share(self, cue: int) -> Floats:
        """Returns the share of each key's uses that have a cue, shrunk towards 0."""
        cased_only = cue in (spotter.AFTER_CAPITAL, spotter.BEFORE_CAPITAL)
        return self.count(cue) / ((self.count(spotter.SENTENCE_CASE) if cased_only else self.written) + 1)

    def rate_words(self, texts: Sequence[str]) -> tuple[Floats, Floats]:
        """Returns how far each word is an ordinary one, and how often it stands before a full name."""
        at = lookup_sorted(first_words(texts), self._word_hashes)
        small, inner, every = np.vstack([self._cases, np.zeros(3)])[at].T
        return small / (small + inner + 0.05 * every + 0.5), np.append(self._titles, 0)[at] / (every + 5)


@kernel
def _tally(keys: Ids, cues: Ids, weights: Floats, size: int) -> Floats:
    """A column a cue; then all matches; then the recognised ones that are no tag."""
    counts = np.zeros((size, CUES + 2))
    for n in range(len(keys)):
        for cue in range(CUES):
            counts[keys[n], cue] += weights[n] * (cues[n] >> cue & 1)
        counts[keys[n], CUES] += weights[n]
        counts[keys[n], CUES + 1] += weights[n] * (cues[n] & _UNTAGGED == _RECOGNISED)
    return counts


_RECOGNISED = 1 << spotter.RECOGNISED
_UNTAGGED = _RECOGNISED | 1 << spotter.TAGGED | 1 << spotter.SYMBOL


def _find_companies(dictionary: Dictionary, spots: Spots, tickers: tuple[Ids, Ids], weights: Floats) -> Mask:
    """Finds the names that nearly always stand beside one ticker, and have its letters in order."""
    by_post = group_rows(*tickers, len(weights))
    by_post = by_post.keep(by_post.lengths[by_post.owners] <= _MOST_TICKERS)
    spots = spots.keep(~spots.has(spotter.SYMBOL))
    keys, posts, size = spots.matches.values, spots.matches.rows, len(dictionary)
    beside = by_post.take(posts)
    pairs, inverse = np.unique(keys[beside.owners].astype(np.int64) << 32 | beside.ids, return_inverse=True)
    together = np.bincount(inverse, weights[posts[beside.owners]], len(pairs))
    usual = together >= np.maximum(0.8 * np.bincount(keys, weights[posts], size)[pairs >> 32], 4)
    found = np.zeros(size, np.bool_)
    for pair in pairs[usual].tolist():
        name, symbol = dictionary.keys[pair >> 32], dictionary.keys[pair & 0xFFFFFFFF][1:]
        in_order = name[0] == symbol[0] and spells_symbol(name, symbol)
        found[pair >> 32] |= in_order and 1 < len(symbol) < len(name) - 3
    return found


def _commonest(keys: Ids, words: Ids, weights: Floats, size: int) -> Floats:
    """The weight of each key's commonest word."""
    cells = keys.astype(np.int64) << 32 | words
    order = np.argsort(cells, kind="stable")
    first = run_starts(cells[order])
    most = np.zeros(size)
    np.maximum.at(most, keys[order][first], np.bincount(np.cumsum(first) - 1, weights[order]))
    return most


@kernel
def _count_cases(rows: Ragged, shapes: Shorts, cased: Mask, weights: Floats, size: int) -> Floats:
    """Counts each word's uses without a capital, with one in mid-sentence, and in all."""
    counts = np.zeros((size, 3))
    for row in range(len(cased)):
        for at in range(rows.starts[row], rows.starts[row + 1]):
            if not shapes[at] & (HASHTAG | TICKER):
                counts[rows.ids[at], 2] += weights[row]
                if not shapes[at] & CAPITAL:
                    counts[rows.ids[at], 0] += weights[row]
                elif cased[row] and not shapes[at] & (BREAK | STOP):
                    counts[rows.ids[at], 1] += weights[row]
    return counts
