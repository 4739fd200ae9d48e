"""Makes examples for the link model without labels, by hiding links that a corpus states.

A hidden link is a pair of entities that are often named together, less every post that has both in any
spelling. Strangers are the same ends, paired anew, that never share a post.
"""

import re
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import sparse
from xxhash import xxh3_64_intdigest

from storyline.arrays.ops import concatenate, distinct, intersection
from storyline.arrays.types import Ids
from storyline.corpus.table import Part
from storyline.snapshot.reader import ViewReader
from storyline.snapshot.snapshot import lookup_words
from storyline.snapshot.text_search import posts_with_phrase

LEAST_TEXTS, LEAST_AUTHORS, LEAST_LIFT = 3, 2, 10
LEAST_OTHER_POSTS, LARGEST_SHARE = 5, 0.02
STRANGERS_PER_LINK = 10
_SHORTEST_INSIDE = 5  # letters of a name that counts inside a longer word, as in #TrumpPence16
_NOT_LETTERS = re.compile(r"https?://\S+|[\W_]+")

Pair = tuple[int, int]


class HiddenLinks(NamedTuple):
    """Links, the posts that stated each, strangers, and the posts that remain."""

    links: list[Pair]
    deleted: list[Ids]
    strangers: list[Pair]
    kept: Ids


class Spellings:
    """Finds the posts that have an entity in any spelling, whether or not it was recognised there."""

    def __init__(self, reader: ViewReader) -> None:
        self._reader = reader
        self.posts, self._letters = cache(self._posts), cache(self._read_letters)

    def shared(self, left: int, right: int) -> Ids:
        """Returns the posts that have both entities, or that one reposted from the other."""
        reposts = self._reader.view.table.reposts
        found = [intersection(self.posts(left), self.posts(right))]
        for one, other in ((left, right), (right, left)):
            names = [_NOT_LETTERS.sub("", name).casefold() for name in self._names(other)]
            if long := [re.escape(name) for name in set(names) if len(name) >= _SHORTEST_INSIDE]:
                inside, own = re.compile("|".join(long)).search, self._reader.view.index.by_entity.row(one)
                found.append(own[[bool(inside(self._letters(post))) for post in own.tolist()]])
            found.append(reposts.posts[(reposts.reposters == one) & (reposts.authors == other)])
        return distinct(concatenate(found, np.int32))

    def _names(self, number: int) -> list[str]:
        entity = self._reader.entity(number)
        names = [entity.bare_name, *entity.aliases, entity.handle or ""]
        names += entity.bare_name.split()[-1:] if entity.kind == "person" else []
        return [name.lstrip("@") for name in names if name]

    def _posts(self, number: int) -> Ids:
        view, names = self._reader.view, self._names(number)
        words = lookup_words(view.table, list({*names, *(_NOT_LETTERS.sub("", name) for name in names)}))
        spelled = (posts_with_phrase(view.table, view.index, words.row(at)) for at in range(words.height))
        return distinct(concatenate([view.index.by_entity.row(number), *spelled], np.int32))

    def _read_letters(self, post: int) -> str:
        return _NOT_LETTERS.sub("", self._reader.observation(post).post.text).casefold()


def find_stated_links(reader: ViewReader) -> list[Pair]:
    """Returns the pairs named together in several texts by several authors, far more often than chance."""
    table, activity = reader.view.table, reader.view.index.by_entity.lengths
    usable = (activity >= LEAST_TEXTS + LEAST_OTHER_POSTS) & (activity <= LARGEST_SHARE * len(table.slots))
    named = table.members.keep((table.parts & (Part.NAMED | Part.MENTIONED) > 0) & usable[table.members.ids])
    matrix = sparse.csr_array((np.ones(len(named.ids)), named.ids, named.starts), (named.height, len(usable)))
    together, by_entity = sparse.triu(matrix.T @ matrix, 1).tocoo(), named.transposed(len(usable))
    expected = activity[together.row] * activity[together.col] / len(table.slots)
    often = (together.data >= LEAST_TEXTS) & (together.data >= LEAST_LIFT * expected)
    links = []
    for left, right in sorted(zip(together.row[often].tolist(), together.col[often].tolist(), strict=True)):
        posts = intersection(by_entity.row(left), by_entity.row(right))[:200]
        texts = {table.words.row(post).tobytes() for post in posts.tolist()}
        if len(texts) >= LEAST_TEXTS and len(distinct(table.author_hashes[posts])) >= LEAST_AUTHORS:
            links.append((left, right))
    return links


def is_set_aside(reader: ViewReader, link: Pair) -> bool:
    """Tells whether a link is in the half that the design of the model and its answers never sees."""
    return xxh3_64_intdigest(" ".join(sorted(reader.entity(end).id for end in link)).encode()) % 2 == 1


def hide_links(
    reader: ViewReader, spellings: Spellings, stated: list[Pair], *, most: int, seed: int
) -> HiddenLinks:
    """Draws up to `most` of the stated links, using each entity once, and strangers among their ends."""
    random, by_entity = np.random.default_rng(seed), reader.view.index.by_entity
    kept = np.ones(len(reader.view.table.slots), np.bool_)
    links: dict[Pair, Ids] = {}
    used: set[int] = set()
    for link in (stated[at] for at in random.permutation(len(stated))):
        if len(links) < most and used.isdisjoint(link):
            posts = spellings.shared(*link)
            if all(len(np.setdiff1d(by_entity.row(end), posts)) >= LEAST_OTHER_POSTS for end in link):
                links[link], kept[posts] = posts, False
                used.update(link)
    links = {
        link: posts
        for link, posts in links.items()
        if all(kept[by_entity.row(end)].sum() >= LEAST_OTHER_POSTS for end in link)
    }
    ends = np.array(list(links), np.int64).ravel()
    drawn = np.sort([random.permutation(ends).reshape(-1, 2) for _ in range(STRANGERS_PER_LINK)])
    strangers = [
        (left, right)
        for left, right in dict.fromkeys(map(tuple, drawn.reshape(-1, 2).tolist()))
        if (left, right) not in links and not len(intersection(spellings.posts(left), spellings.posts(right)))
    ]
    return HiddenLinks(list(links), list(links.values()), strangers, np.flatnonzero(kept).astype(np.int32))
