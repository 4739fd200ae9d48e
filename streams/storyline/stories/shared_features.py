"""What two entities have in common: the columns of W that they share, and the posts behind those."""

from typing import NamedTuple

import numpy as np

from storyline.arrays.ops import common, distinct, intersect, joined
from storyline.arrays.types import NO_IDS, Floats, Ids
from storyline.corpus.table import PostTable
from storyline.counts.features import Kind, hash_feature
from storyline.graph.similarity import terms
from storyline.snapshot.reader import Quoting
from storyline.snapshot.view import View


class Terms(NamedTuple):
    """Things of one sort, each with what it adds to a link."""

    ids: Ids
    values: Floats


_NO_TERMS = Terms(NO_IDS, np.empty(0))


class Shared(NamedTuple):
    link: float
    posts: Ids
    posts_term: float
    features: Terms
    reposts: Terms  # rows of `table.reposts`
    followers: Terms
    spots: Terms


def shared_by(quoting: Quoting, left: int, right: int) -> Shared:
    view, layout = quoting.view, quoting.view.layout
    columns, values = terms(view.network.w, left, right)
    blocks = np.array(layout).searchsorted(columns, "right")
    posts = columns[blocks == 0]
    for end in (left, right):  # a mention of an end stands for the posts that it is in
        for mention in quoting.remembered(_mentions_of, end):
            blocks[columns == layout.features + mention] = 0
    if not view.weights[Kind.TWEET]:
        posts = common(view.index.by_entity.row(left), view.index.by_entity.row(right))
    others = [_NO_TERMS] * len(layout)
    for block in np.bincount(blocks)[1:].nonzero()[0].tolist():
        inside = blocks == block + 1
        others[block] = Terms(columns[inside] - layout[block], values[inside])
    return Shared(float(values.sum()), posts, float(values[blocks == 0].sum()), *others)


def posts_behind(quoting: Quoting, left: int, right: int) -> Ids:
    """Every post that adds to the link of two entities."""
    view, shared = quoting.view, shared_by(quoting, left, right)
    featured = distinct(view.index.by_feature.take(shared.features.ids).ids)
    parts = [shared.posts, view.table.reposts.posts[shared.reposts.ids]]
    for end in (left, right):
        parts.append(common(featured, view.index.by_entity.row(end)))
        parts += [posts_linking(view.table, shared.features.ids, end), posts_at(view, shared.spots.ids, end)]
    return distinct(joined(parts, np.int32))


def posts_linking(table: PostTable, features: Ids, entity: int) -> Ids:
    """Those with one of these links, whose page names the entity."""
    rows = np.flatnonzero(table.pages.entities == entity)
    if not len(rows):
        return NO_IDS
    return table.pages.posts[rows].compress(np.isin(table.pages.features[rows], features))


def posts_at(view: View, spots: Ids, entity: int) -> Ids:
    where = view.table.whereabouts
    rows = intersect(where.posts, view.index.by_entity.row(entity))[0]
    return where.posts[rows[np.isin(where.spots[rows], spots)]]


def _mentions_of(quoting: Quoting, number: int) -> list[int]:
    """The features that are a mention of one of an entity's accounts."""
    entity, hashes = quoting.entity(number), quoting.view.table.feature_hashes
    handles = {entity.handle or "", *(alias[1:] for alias in entity.aliases if alias.startswith("@"))} - {""}
    wanted = [np.uint64(hash_feature(Kind.MENTION, handle)) for handle in handles]
    return [
        at for each in wanted if (at := int(hashes.searchsorted(each))) < len(hashes) and hashes[at] == each
    ]
