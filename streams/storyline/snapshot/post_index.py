"""Finds posts by entity, feature, word or pair of entities."""

from typing import NamedTuple

import numpy as np

from storyline.arrays.interner import Interner
from storyline.arrays.jit import kernel
from storyline.arrays.ragged import Ragged, group_by_label
from storyline.arrays.types import Bytes, Ids, Longs, Singles
from storyline.corpus.table import Part, PostTable
from storyline.counts.marks import mix
from storyline.topics.salience import compute_salience

CROWD = 12  # a post with more entities than this is a list, and says little about any two of them
_NAMED, _MENTIONED, _AUTHOR = Part.NAMED.value, Part.MENTIONED.value, Part.AUTHOR.value


class Pairs(NamedTuple):
    """Entities that share posts. Entry k of `partners.ids` has row k of `posts`, in order of time.

    A row has only the first of each group of copies: they are one witness.
    """

    partners: Ragged
    supports: Singles  # the sum of each entry's `merits`
    posts: Ragged
    merits: Singles  # of `posts.ids`
    totals: Ids  # how many posts each entry has, with their copies


class PostIndex(NamedTuple):
    """Inverted indexes from entities, features, words and pairs of entities to their posts."""

    by_entity: Ragged
    by_feature: Ragged
    by_word: Ragged
    salience: Singles  # of each word
    entity_salience: Singles
    copies: Ids  # how many accounts posted each post or a copy of it
    by_copy_group: Ragged
    pairs: Pairs


def build_post_index(table: PostTable) -> PostIndex:
    """Builds the inverted indexes of a table of posts."""
    by_entity = table.members.transposed(table.entity_count)
    by_word = table.words.transposed(len(table.word_hashes))
    copies = _count_copiers(table)
    entries = _pairs(table.members, table.parts, table.words.starts, by_entity, copies)
    return PostIndex(
        by_entity=by_entity,
        by_feature=table.features.transposed(len(table.feature_hashes)),
        by_word=by_word,
        salience=compute_salience(by_word, table.author_hashes),
        entity_salience=compute_salience(by_entity, table.author_hashes),
        copies=copies,
        by_copy_group=group_by_label(table.copy_groups, len(table.slots)),
        pairs=_gather_pairs(*entries, table.copy_groups),
    )


def evidence_scores(table: PostTable, index: PostIndex, posts: Ids, left: int, right: int) -> Singles:
    """Scores how well each post shows a link between two entities, from 0 to 1."""
    return _merits(table.members, table.parts, table.words.starts, index.copies, posts, left, right)


def _count_copiers(table: PostTable) -> Ids:
    """Returns how many accounts posted each post or a copy of it."""
    groups = table.copy_groups
    posts = np.flatnonzero((np.bincount(groups)[groups] > 1) & (table.author_hashes != 0))
    voices = Interner().number(mix(table.author_hashes[posts], groups[posts]))
    first = np.diff(np.maximum.accumulate(voices), prepend=-1) > 0
    return np.bincount(groups[posts[first]], minlength=len(groups))[groups].clip(1).astype(np.int32)


@kernel
def _merit(left: int, right: int, crowd: int, words: int, copies: int) -> float:
    """Best is a sentence that names both ends, names few others, and was not posted by many accounts."""
    merit = min(words + 2, 10) / 10 * min(3 / crowd, 1.0) * (0.7 if copies > 2 else 1.0)
    for part in (left, right):
        merit *= 1.0 if part & _NAMED else 0.8 if part & _MENTIONED else 0.5 if part & _AUTHOR else 0.4
    return merit


@kernel
def _merits(
    members: Ragged, parts: Bytes, words: Longs, copies: Ids, posts: Ids, left: int, right: int
) -> Singles:
    merits = np.empty(len(posts), np.float32)
    for i, post in enumerate(posts):
        start, stop = members.starts[post], members.starts[post + 1]
        left_part = right_part = 0
        for at in range(start, stop):
            left_part |= parts[at] * (members.ids[at] == left)
            right_part |= parts[at] * (members.ids[at] == right)
        merits[i] = _merit(
            left_part, right_part, max(stop - start, 1), words[post + 1] - words[post], copies[post]
        )
    return merits


@kernel
def _pairs(
    members: Ragged, parts: Bytes, words: Longs, by_entity: Ragged, copies: Ids
) -> tuple[Longs, Ids, Ids, Singles]:
    # Visiting entities in order, and each one's posts in order, fills every partner's list already sorted.
    size = len(by_entity.starts) - 1
    ends = np.zeros(size + 2, np.int64)
    for post in range(len(copies)):
        crowd = members.starts[post + 1] - members.starts[post]
        for entity in members.ids[members.starts[post] : members.starts[post + 1]]:
            ends[entity + 2] += (crowd - 1) * (crowd <= CROWD)
    for entity in range(size):
        ends[entity + 2] += ends[entity + 1]
    others, posts, merits = (
        np.empty(ends[-1], np.int32),
        np.empty(ends[-1], np.int32),
        np.empty(ends[-1], np.float32),
    )
    for entity in range(size):
        for post in by_entity.ids[by_entity.starts[entity] : by_entity.starts[entity + 1]]:
            start, stop = members.starts[post], members.starts[post + 1]
            own = start
            while members.ids[own] != entity:
                own += 1
            for at in range(start, stop if stop - start <= CROWD else start):
                if at != own:
                    to = ends[members.ids[at] + 1]
                    others[to], posts[to] = entity, post
                    merits[to] = _merit(
                        parts[min(at, own)],
                        parts[max(at, own)],
                        stop - start,
                        words[post + 1] - words[post],
                        copies[post],
                    )
                    ends[members.ids[at] + 1] += 1
    return ends[:-1], others, posts, merits


@kernel
def _gather_pairs(ends: Longs, others: Ids, posts: Ids, merits: Singles, groups: Ids) -> Pairs:
    """Cuts each entity's entries into a row a partner, and keeps one post of each group of copies."""
    starts, post_starts = np.zeros(len(ends), np.int64), np.empty(len(posts) + 1, np.int64)
    partners, totals = np.empty(len(posts), np.int32), np.zeros(len(posts), np.int32)
    supports, last_pair = np.zeros(len(posts), np.float32), np.zeros(len(groups), np.int32)
    count = kept = 0
    for entity in range(len(ends) - 1):
        for at in range(ends[entity], ends[entity + 1]):
            if at == ends[entity] or others[at] != others[at - 1]:
                partners[count], post_starts[count] = others[at], kept
                count += 1
            totals[count - 1] += 1
            if last_pair[groups[posts[at]]] != count:
                last_pair[groups[posts[at]]] = count
                supports[count - 1] += merits[at]
                posts[kept], merits[kept], kept = posts[at], merits[at], kept + 1
        starts[entity + 1] = count
    post_starts[count] = kept
    return Pairs(
        Ragged(starts, partners[:count]),
        supports[:count],
        Ragged(post_starts[: count + 1], posts[:kept]),
        merits[:kept],
        totals[:count],
    )
