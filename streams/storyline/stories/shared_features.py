"""What two entities have in common: the columns of W that they share, and the posts behind those."""

from typing import NamedTuple

import numpy as np

from storyline.arrays.ops import concatenate, distinct, intersect_positions, intersection
from storyline.arrays.types import NO_IDS, Floats, Ids
from storyline.corpus.table import PostTable
from storyline.counts.features import FeatureKind, hash_feature
from storyline.graph.similarity import similarity_terms
from storyline.snapshot.reader import ViewReader
from storyline.snapshot.view import View


class SimilarityTerms(NamedTuple):
    """Things of one sort, each with what it adds to a link."""

    ids: Ids
    values: Floats


_NO_TERMS = SimilarityTerms(NO_IDS, np.empty(0))


class SharedFeatures(NamedTuple):
    link: float
    posts: Ids
    posts_term: float
    features: SimilarityTerms
    reposts: SimilarityTerms  # rows of `table.reposts`
    followers: SimilarityTerms
    spots: SimilarityTerms


def find_shared_features(reader: ViewReader, left: int, right: int) -> SharedFeatures:
    view, layout = reader.view, reader.view.layout
    columns, values = similarity_terms(view.graph.w, left, right)
    blocks = np.array(layout).searchsorted(columns, "right")
    posts = columns[blocks == 0]
    for end in (left, right):  # a mention of an end stands for the posts that it is in
        for mention in reader.memoised(_mentions_of, end):
            blocks[columns == layout.features + mention] = 0
    if not view.weights[FeatureKind.TWEET]:
        posts = intersection(view.index.by_entity.row(left), view.index.by_entity.row(right))
    others = [_NO_TERMS] * len(layout)
    for block in np.bincount(blocks)[1:].nonzero()[0].tolist():
        inside = blocks == block + 1
        others[block] = SimilarityTerms(columns[inside] - layout[block], values[inside])
    return SharedFeatures(float(values.sum()), posts, float(values[blocks == 0].sum()), *others)


def posts_behind(reader: ViewReader, left: int, right: int) -> Ids:
    """Every post that adds to the link of two entities."""
    view, shared = reader.view, find_shared_features(reader, left, right)
    featured = distinct(view.index.by_feature.take(shared.features.ids).ids)
    parts = [shared.posts, view.table.reposts.posts[shared.reposts.ids]]
    for end in (left, right):
        parts.append(intersection(featured, view.index.by_entity.row(end)))
        parts += [posts_linking(view.table, shared.features.ids, end), posts_at(view, shared.spots.ids, end)]
    return distinct(concatenate(parts, np.int32))


def posts_linking(table: PostTable, features: Ids, entity: int) -> Ids:
    """Those with one of these links, whose page names the entity."""
    rows = np.flatnonzero(table.pages.entities == entity)
    if not len(rows):
        return NO_IDS
    return table.pages.posts[rows].compress(np.isin(table.pages.features[rows], features))


def posts_at(view: View, spots: Ids, entity: int) -> Ids:
    where = view.table.place_features
    rows = intersect_positions(where.posts, view.index.by_entity.row(entity))[0]
    return where.posts[rows[np.isin(where.spots[rows], spots)]]


def _mentions_of(reader: ViewReader, number: int) -> list[int]:
    """The features that are a mention of one of an entity's accounts."""
    entity, hashes = reader.entity(number), reader.view.table.feature_hashes
    handles = {entity.handle or "", *(alias[1:] for alias in entity.aliases if alias.startswith("@"))} - {""}
    wanted = [np.uint64(hash_feature(FeatureKind.MENTION, handle)) for handle in handles]
    return [
        at for each in wanted if (at := int(hashes.searchsorted(each))) < len(hashes) and hashes[at] == each
    ]
