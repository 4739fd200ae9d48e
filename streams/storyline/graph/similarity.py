"""Entity similarity by a random walk over entities and their features (Storytelling, §IV-B).

The walk is reversible, so the paper's S = π·T needs no iteration:

    S[i,j] = link[i,j] / vol(component)        link[i,j] = Σ_f W[i,f]·W[j,f] / d[f]        d[f] = Σ_i W[i,f]

Dividing by vol keeps the order within a component, so everything here works on *links*. A feature of n
entities makes n² of them, so they are never all held: each entity keeps its strongest, with a bound on
the rest, and any row can be recomputed in full. Every sum runs in column order, which makes
link[i,j] and link[j,i] the same float.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from storyline.arrays.jit import kernel, light_kernel, on_all_cores
from storyline.arrays.ops import intersect_positions
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Floats, Ids, Longs, Mask

KEEP = 16
HEAD = 64
_ROUNDING = 1 - 1e-12  # a bound that only rounding puts above a link is not above it


class Bipartite(NamedTuple):
    """The entity-by-feature matrix W, by rows and by columns, without features of only one entity.

    Columns from `first_giant` on are long, and list their entities heaviest first.
    """

    features: Ragged
    feature_weights: Floats
    entities: Ragged
    entity_weights: Floats
    inverse_degrees: Floats
    first_giant: int
    columns: Ids  # each feature's column in the matrix that this was made from
    masses: Floats  # each entity's whole weight

    def without(self, entities: Mask) -> "Bipartite":
        """Returns the matrix with these entities out of its columns, so that no row links to them."""
        stays = ~entities[self.entities.ids]
        return self._replace(entities=self.entities.keep(stays), entity_weights=self.entity_weights[stays])


class KeptLinks(NamedTuple):
    """Each entity's strongest links, strongest first. No link missing from row i is above `bounds[i]`."""

    neighbours: Ids
    links: Floats
    lengths: Ids
    bounds: Floats


class Edges(NamedTuple):
    """A list of weighted edges between entities, as three parallel arrays."""

    sources: Ids
    targets: Ids
    links: Floats

    @classmethod
    def concatenate(cls, parts: Sequence["Edges"]) -> "Edges":
        """Joins several lists of edges."""
        return cls(*(np.concatenate(column) for column in zip(*parts, strict=True)))

    def take(self, which: Longs | Mask | slice) -> "Edges":
        """Returns the edges that indices, a mask or a slice select."""
        return Edges(self.sources[which], self.targets[which], self.links[which])


def build_bipartite(weights: "sparse.csc_array[np.float64]", *, head: int = HEAD) -> Bipartite:
    """Lays out a matrix of entities × features for computing similarities.

    A feature is giant when it has more than twice `head` entities.
    """
    lengths = np.diff(weights.indptr)
    giant = lengths > 2 * head
    ordinary = np.flatnonzero((lengths > 1) & ~giant)
    columns = np.concatenate([ordinary, np.flatnonzero(giant)]).astype(np.int32)
    shared = weights[:, columns]
    by_row = shared.tocsr()
    entities = Ragged(shared.indptr.astype(np.int64), shared.indices.astype(np.int32))
    inverse_degrees = 1 / np.add.reduceat(shared.data, entities.starts[:-1])
    for column in range(len(ordinary), len(columns)):
        span = slice(entities.starts[column], entities.starts[column + 1])
        order = np.argsort(-shared.data[span], kind="stable")
        entities.ids[span], shared.data[span] = entities.ids[span][order], shared.data[span][order]
    return Bipartite(
        features=Ragged(by_row.indptr.astype(np.int64), by_row.indices.astype(np.int32, copy=False)),
        feature_weights=by_row.data,
        entities=entities,
        entity_weights=shared.data,
        inverse_degrees=inverse_degrees,
        first_giant=len(ordinary),
        columns=columns,
        masses=np.asarray(weights @ np.ones(weights.shape[1]), np.float64),
    )


def keep_strongest(w: Bipartite, *, keep: int = KEEP, head: int = HEAD) -> KeptLinks:
    """Finds each entity's `keep` strongest links, and an upper bound on its others.

    Reads only the first `head` entities of a giant feature, so the cost is O(head × entries of W).
    """
    size = w.features.height
    kept = KeptLinks(
        np.empty((size, keep), np.int32), np.empty((size, keep)), np.zeros(size, np.int32), np.zeros(size)
    )
    on_all_cores(
        lambda start, stop: _keep_strongest(w, head, start, stop, kept), size, step=max(size // 16, 2048)
    )
    return kept


def full_rows(w: Bipartite, entities: Ids, *, above: float) -> Edges:
    """Computes every link of these entities that is stronger than `above`."""
    return Edges(*_full_rows(w, entities, above))


def strongest_outward(w: Bipartite, entities: Ids, groups: Ids) -> tuple[Ids, Floats]:
    """Returns the target and weight of each entity's strongest link to another group, or -1 and 0."""
    targets, links = np.full(len(entities), -1, np.int32), np.zeros(len(entities))
    on_all_cores(
        lambda a, b: _strongest_outward(w, entities[a:b], groups, targets[a:b], links[a:b]),
        len(entities),
        step=max(len(entities) // 8, 64),
    )
    return targets, links


def row_costs(w: Bipartite) -> Longs:
    """Returns how many terms it takes to compute all of each entity's links."""
    return _row_costs(w)


def similarity_terms(w: Bipartite, left: int, right: int) -> tuple[Ids, Floats]:
    """Returns the columns of W that two entities share, and what each adds to their link."""
    features = w.features.row(left)
    in_left, in_right = intersect_positions(features, w.features.row(right))
    shared = features[in_left]
    starts, weights = w.features.starts, w.feature_weights
    products = weights[starts[left] + in_left] * weights[starts[right] + in_right]
    return w.columns[shared], products * w.inverse_degrees[shared]


@kernel
def _keep_strongest(w: Bipartite, head: int, start: int, stop: int, kept: KeptLinks) -> None:
    size, keep = kept.links.shape
    scratch = (
        np.zeros((size, 2)),
        np.empty(size + 1, np.int32),
        np.empty(keep + 1, np.int32),
        np.empty(keep + 1),
    )
    _keep_rows(w, head, start, stop, kept, *scratch)


@light_kernel
def _keep_rows(
    w: Bipartite,
    head: int,
    start: int,
    stop: int,
    kept: KeptLinks,
    sums: Floats,
    touched: Ids,
    best: Ids,
    scores: Floats,
) -> None:
    # No entity in a giant's tail gets more from it than the tail's first does; `tails` sums that over
    # the row's giants. So link[i,j] ≤ ordinary[j] + excess[j] + tails, where excess is what the heads
    # that hold j give beyond their tail. The best bounds are worked out exactly; the next is the row's.
    # `sums` has each entity's ordinary and excess.
    keep = kept.links.shape[1]
    starts, ids, weights = w.entities.starts, w.entities.ids, w.entity_weights
    for i in range(start, stop):
        count, tails = 0, 0.0
        giants = end = w.features.starts[i + 1]
        sums[i, 0] = 1.0
        for at in range(w.features.starts[i], end):
            f, weight = w.features.ids[at], w.feature_weights[at]
            scale = w.inverse_degrees[f]
            giant = f >= w.first_giant
            last = starts[f] + head if giant else starts[f + 1]
            tail = weights[last] if giant else 0.0
            if giant:
                giants = min(giants, at)
                tails += weight * tail * scale
            for k in range(starts[f], last):
                j = np.uint32(ids[k])
                touched[count] = j
                count += sums[j, 0] + sums[j, 1] == 0
                sums[j, np.uint8(giant)] += max(weight * (weights[k] - tail) * scale, 1e-300)
        found = 0
        for j in touched[:count]:
            score = sums[j, 0] + sums[j, 1]
            if found <= keep or score > scores[keep]:
                found = min(found + 1, keep + 1)
                _insert(best, scores, found - 1, j, score)
        kept.bounds[i] = (tails + (scores[keep] if found > keep else 0.0)) * _ROUNDING
        kept.lengths[i] = found = min(found, keep)
        for rank in range(found):
            j = best[rank]
            _insert(best, scores, rank, j, _add_giants(w, giants, end, j, sums[j, 0]))
        for rank in range(found):
            kept.neighbours[i, rank], kept.links[i, rank] = best[rank], scores[rank]
        touched[count] = i
        for j in touched[: count + 1]:
            sums[j, 0] = sums[j, 1] = 0.0


@light_kernel
def _insert(ids: Ids, scores: Floats, at: int, new_id: int, score: float) -> None:
    """Into the descending `scores[:at]`, after its equals."""
    while at > 0 and scores[at - 1] < score:
        ids[at], scores[at] = ids[at - 1], scores[at - 1]
        at -= 1
    ids[at], scores[at] = new_id, score


@light_kernel
def _add_giants(w: Bipartite, start: int, stop: int, other: int, link: float) -> float:
    """Adds the terms that `other` has in common with the entries `start:stop` of a row."""
    ids = w.features.ids
    low, end = w.features.starts[other], w.features.starts[other + 1]
    low = max(low, end - (len(w.inverse_degrees) - w.first_giant))
    for at in range(start, stop):
        span = end - low
        while span > 1:
            half = span >> 1
            low += half * (ids[low + half] <= ids[at])
            span -= half
        if ids[low] == ids[at]:
            link += w.feature_weights[at] * w.feature_weights[low] * w.inverse_degrees[ids[at]]
    return link


@light_kernel
def _accumulate(w: Bipartite, i: int, sums: Floats, touched: Ids) -> int:
    """Adds row i, itself included, to zeroed `sums`, and lists the entities that it touched."""
    count = 0
    for at in range(w.features.starts[i], w.features.starts[i + 1]):
        f, weight = w.features.ids[at], w.feature_weights[at]
        scale = w.inverse_degrees[f]
        for k in range(w.entities.starts[f], w.entities.starts[f + 1]):
            j = np.uint32(w.entities.ids[k])
            touched[count] = j
            count += sums[j] == 0
            sums[j] += weight * w.entity_weights[k] * scale
    return count


@kernel
def _full_rows(w: Bipartite, entities: Ids, above: float) -> tuple[Ids, Ids, Floats]:
    sums, touched = np.zeros(len(w.masses)), np.empty(len(w.masses) + 1, np.int32)
    room = 0
    for i in entities:
        room += min(_row_cost(w, i), len(sums))
    sources, targets, links = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room)
    found = 0
    for i in entities:
        for j in touched[: _accumulate(w, i, sums, touched)]:
            if j != i and sums[j] > above:
                sources[found], targets[found], links[found] = i, j, sums[j]
                found += 1
            sums[j] = 0.0
    return sources[:found], targets[:found], links[:found]


@kernel
def _strongest_outward(w: Bipartite, entities: Ids, groups: Ids, targets: Ids, links: Floats) -> None:
    sums, touched = np.zeros(len(w.masses)), np.empty(len(w.masses) + 1, np.int32)
    for row, i in enumerate(entities):
        for j in touched[: _accumulate(w, i, sums, touched)]:
            if sums[j] > links[row] and groups[j] != groups[i]:
                targets[row], links[row] = j, sums[j]
            sums[j] = 0.0


@light_kernel
def _row_cost(w: Bipartite, i: int) -> int:
    cost = 0
    for f in w.features.ids[w.features.starts[i] : w.features.starts[i + 1]]:
        cost += w.entities.starts[f + 1] - w.entities.starts[f]
    return cost


@kernel
def _row_costs(w: Bipartite) -> Longs:
    costs = np.empty(len(w.masses), np.int64)
    for i in range(len(costs)):
        costs[i] = _row_cost(w, i)
    return costs
