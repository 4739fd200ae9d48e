"""What two entities have in common: the columns of W that they share, and the posts behind those."""

from typing import NamedTuple

import numpy as np

from storyline.arrays.ops import concatenate, distinct, intersect_positions, intersection
from storyline.arrays.types import NO_IDS, Floats, Ids
from storyline.corpus.table import PostTable
from storyline.counts.features import KINDS, FeatureKind, feature_kinds, hash_feature
from storyline.graph.similarity import similarity_terms
from storyline.messages.errors import QueryError
from storyline.posts.text import fold_tag
from storyline.posts.times import DAY_MS
from storyline.snapshot.reader import ViewReader
from storyline.snapshot.view import View


class SimilarityTerms(NamedTuple):
    """Shared features of one kind, each with what it adds to the link between two entities."""

    ids: Ids
    values: Floats


_NO_TERMS = SimilarityTerms(NO_IDS, np.empty(0))


class SharedFeatures(NamedTuple):
    """The posts and other features that two entities share, with what each adds to their link."""

    link: float
    posts: Ids
    posts_term: float
    features: SimilarityTerms
    reposts: SimilarityTerms  # rows of `table.reposts`
    followers: SimilarityTerms
    spots: SimilarityTerms


def find_shared_features(reader: ViewReader, left: int, right: int) -> SharedFeatures:
    """Breaks the link between two entities down into the posts and features that they share."""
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


def posts_behind(reader: ViewReader, left: int, right: int, evidence: str = "all") -> Ids:
    """Returns the posts that add to the link of two entities: `all`, those of a kind, or of `kind:value`."""
    view, shared = reader.view, find_shared_features(reader, left, right)
    name, _, value = evidence.partition(":")
    if name != "all" and name not in KINDS:
        raise QueryError("bad_request", f"`evidence` starts with all or a kind: {', '.join(KINDS)}.")
    features, kind = shared.features.ids, KINDS.get(name)
    hashes = view.table.feature_hashes[features]
    if kind is not None:
        wanted = np.uint64(hash_feature(kind, value if kind == FeatureKind.LINK else fold_tag(value)))
        features = features[hashes == wanted if value else feature_kinds(hashes) == kind]
    featured = distinct(view.index.by_feature.take(features).ids)
    parts = [shared.posts] if kind in (None, FeatureKind.TWEET) else []
    if kind in (None, FeatureKind.REPOST):
        parts.append(view.table.reposts.posts[shared.reposts.ids])
    for end in (left, right):
        parts += [
            intersection(featured, view.index.by_entity.row(end)),
            posts_linking(view.table, features, end),
        ]
        if kind in (None, FeatureKind.PLACE):
            located = posts_at(view, shared.spots.ids, end)
            parts.append(located[[not value or format_spot(view.table, each) == value for each in located]])
    return distinct(concatenate(parts, np.int32))


def format_spot(table: PostTable, post: int) -> str:
    """Returns the grid square and day of a located post, which are the `value` of its place as evidence."""
    where = table.place_features
    cell = where.cells[where.spot_cells[where.spots[where.posts.searchsorted(post)]]]
    return f"{cell.code} {np.datetime64(int(table.times[post]) // DAY_MS, 'D')}"


def posts_linking(table: PostTable, features: Ids, entity: int) -> Ids:
    """Returns the posts that have one of these links, where the linked page names the entity."""
    rows = np.flatnonzero(table.pages.entities == entity)
    if not len(rows):
        return NO_IDS
    return table.pages.posts[rows].compress(np.isin(table.pages.features[rows], features))


def posts_at(view: View, spots: Ids, entity: int) -> Ids:
    """Returns an entity's posts from these spots, each a grid cell on one day."""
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
