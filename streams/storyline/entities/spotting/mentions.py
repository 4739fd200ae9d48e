"""Every place where a post names, mentions or is written by a key."""

from functools import cache
from typing import NamedTuple

import numpy as np

from storyline.arrays.jit import kernel
from storyline.arrays.ops import lookup_sorted
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Bytes, Hashes, Ids, Longs, Mask
from storyline.entities import lexicons
from storyline.entities.documents import Documents
from storyline.entities.spotting import spotter
from storyline.entities.spotting.spotter import Spots, first_words
from storyline.posts.names import Role

FOUND = len(Role)  # in place of a role, for a name that only the spotter found


class Mentions(NamedTuple):
    """A row for each use of a key, in order of post, and then of key and role."""

    posts: Ids
    keys: Ids
    roles: Bytes
    titles: Hashes  # the capitalised word or title before the name, or 0
    places: Longs  # in the posts' `names.ids`, or -1

    def keep(self, wanted: Mask | Longs) -> "Mentions":
        """Returns the mentions that a mask or indices select."""
        return Mentions._make(column[wanted] for column in self)


def collect_mentions(
    documents: Documents, key_of_name: Ids, valid: Mask, spots: Spots, tickers: tuple[Ids, Ids]
) -> Mentions:
    """Gathers the posts' own names that are valid, the accepted `spots` that those lack, and the tickers."""
    names = documents.names
    roles = np.array([name.role for name in documents.spellings], np.uint8)[names.ids]
    keys = key_of_name[names.ids]
    places = np.flatnonzero(np.append(valid, False)[keys])
    new = ~spots.has(spotter.RECOGNISED)
    posts = np.concatenate([names.owners[places], spots.matches.rows[new], tickers[0]])
    keys = np.concatenate([keys[places], spots.matches.values[new], tickers[1]])
    roles = np.append(roles[places], np.full(len(posts) - len(places), FOUND, np.uint8))
    order = np.argsort(posts.astype(np.int64) << 36 | keys.astype(np.int64) << 4 | roles, kind="stable")
    places = np.append(places, np.full(len(posts) - len(places), -1))[order]
    posts, keys = posts[order], keys[order]

    titled = spots.keep(spots.has(spotter.AFTER_TITLE) | spots.has(spotter.AFTER_CAPITAL))
    titles = np.zeros(len(posts), np.uint64)
    cells = titled.matches.rows.astype(np.int64) << 32 | titled.matches.values
    at = (posts.astype(np.int64) << 32 | keys).searchsorted(cells)
    np.maximum.at(titles, at, spell_out_titles(documents.word_hashes[titled.before]))
    return Mentions(posts, keys, roles[order], titles, places)


@cache
def known_titles() -> Hashes:
    """Returns the hashes of the personal titles that tell people apart, which Mr does not."""
    return first_words(sorted(lexicons.TITLES - {"mr", "mister", "sr", "senor", "senhor", "former", "ex"}))


def spell_out_titles(words: Hashes) -> Hashes:
    """Replaces the hash of each abbreviated title with that of the full one."""
    short, full = (first_words(list(each)) for each in zip(*lexicons.SHORT_TITLES.items(), strict=True))
    at = lookup_sorted(words, np.sort(short), np.argsort(short).astype(np.int32))
    return np.where(at >= 0, full[at], words)


def other_words(documents: Documents, spots: Spots) -> Ragged:
    """Returns each post's words that are no part of a name."""
    return Ragged(*_drop_spans(documents.words, spots.matches.firsts, spots.matches.stops))


@kernel
def _drop_spans(rows: Ragged, firsts: Longs, stops: Longs) -> tuple[Longs, Ids]:
    starts, ids, count, span = np.zeros_like(rows.starts), np.empty_like(rows.ids), 0, 0
    for row in range(len(starts) - 1):
        for at in range(rows.starts[row], rows.starts[row + 1]):
            span += span < len(stops) and at >= stops[span]
            if span == len(stops) or at < firsts[span]:
                ids[count] = rows.ids[at]
                count += 1
        starts[row + 1] = count
    return starts, ids[:count]
