"""Witness recovery, which scores a route without labels.

Two entities of ten or more posts share one or two, and at least one of those holds a third entity: a
witness. The shared posts are deleted and the direct hop forbidden. A story through a witness is a hit.
"""

from typing import NamedTuple

import numpy as np

from storyline.snapshot.view import Scope, build_view

LEAST_POSTS = 10
POSTS_PER_CASE = 3000  # cases share a view, as long as they take little of it away


class Case(NamedTuple):
    start: int
    end: int
    posts: list[int]
    witnesses: set[int]


def cases_of(snapshot, *, count, seed):
    index, members = snapshot.post_index, snapshot.table.members
    pairs, active = index.pairs, index.by_entity.lengths >= LEAST_POSTS
    starts, ends = pairs.partners.owners, pairs.partners.ids
    entries = np.flatnonzero((starts < ends) & active[starts] & active[ends] & (pairs.posts.lengths <= 2))
    cases = []
    for entry in np.random.default_rng(seed).permutation(entries):
        start, end = int(starts[entry]), int(ends[entry])
        posts = np.intersect1d(index.by_entity.row(start), index.by_entity.row(end))
        witnesses = set(members.take(posts).ids.tolist()) - {start, end}
        if witnesses and len(posts) <= 2:
            cases.append(Case(start, end, posts.tolist(), witnesses))
        if len(cases) == count:
            break
    return cases


def with_views(snapshot, cases):
    """Each case, with a view that lacks its posts."""
    size = max(-(-len(snapshot.table.slots) // POSTS_PER_CASE), 1)
    for at in range(0, len(cases), size):
        group = cases[at : at + size]
        view = build_view(snapshot, Scope(rejected=tuple({post for case in group for post in case.posts})))
        yield from ((view, case) for case in group)
