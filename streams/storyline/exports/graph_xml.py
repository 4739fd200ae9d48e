"""The graph, or a part of it, as GraphML or GEXF."""

from collections.abc import Iterator
from html import escape

import numpy as np
from scipy import sparse

from storyline.arrays.ops import concatenate
from storyline.arrays.types import Ids
from storyline.exports.graph_markup import CHUNK, GREY, Attributes, build_markup, format_edges
from storyline.exports.provenance import describe_export
from storyline.graph.similarity_graph import Adjacency
from storyline.messages.common import SnapshotInfo
from storyline.messages.files import File
from storyline.messages.queries import (
    GraphFormat,
    GraphQuery,
)
from storyline.messages.wording import plural, printable
from storyline.snapshot.entity_index import EntityIndex
from storyline.snapshot.loaded import LoadedSnapshot
from storyline.snapshot.snapshot import Snapshot

_COLOURS = {"person": (47, 125, 225), "organisation": (224, 123, 0), "account": (38, 166, 124)}
_NODES: Attributes = {"entity": str, "kind": str, "handle": str, "posts": int}
_EDGES: Attributes = {"shared_posts": int}


def export_graph_file(snapshot: LoadedSnapshot, query: GraphQuery) -> File:
    """Returns the whole graph, or what lies within some hops of an entity, as the chunks of a file."""
    around = snapshot.find_entity(query.entity, guess=False) if query.entity else None  # a file can't warn
    return File(
        chunks=export_graph(
            snapshot.data, around, hops=query.hops, limit=query.limit, format=query.format, info=snapshot.info
        )
    )


def export_graph(
    snapshot: Snapshot,
    around: int | None,
    *,
    hops: int,
    limit: int | None,
    format: GraphFormat,
    info: SnapshotInfo | None = None,
) -> Iterator[bytes]:
    """Yields the chunks of a GraphML or GEXF file of all entities, or of those within `hops` of one.

    A `limit` keeps the most mentioned entities or, around one, the nearest. The edges are the kept links,
    and a weight is the paper's similarity before it is divided by the component's volume.
    """
    if around is None:
        entities = np.argsort(-snapshot.post_index.by_entity.lengths, kind="stable")[:limit].astype(np.int32)
    else:
        entities = _neighbourhood(snapshot.graph.kept, around, hops)[:limit]
    near = (
        ""
        if around is None
        else f" within {plural(hops, 'hop')} of {EntityIndex(snapshot.listing)[around].name}"
    )
    question = f"How are {'the' if limit is None else f'at most {limit:,}'} entities{near} linked?"
    dialect = build_markup(format, _NODES, _EDGES, describe_export(question, info, snapshot.corrections))
    yield dialect.head.encode()
    yield from _nodes(snapshot, entities, dialect.node)
    yield dialect.middle.encode()
    yield from _edges(snapshot, entities, dialect.edge)
    yield dialect.tail.encode()


def _neighbourhood(kept: Adjacency, centre: int, hops: int) -> Ids:
    """Ring by ring, and within a ring by the strongest link to the ring before."""
    rings, reached = [np.array([centre], np.int32)], np.zeros(kept.neighbours.height, np.bool_)
    while len(rings) <= hops and len(rings[-1]):
        reached[rings[-1]] = True
        _, at = kept.neighbours.locate(rings[-1])
        at = at[~reached[kept.neighbours.ids[at]]]
        found = kept.neighbours.ids[at[np.argsort(-kept.links[at], kind="stable")]]
        rings.append(found[np.sort(np.unique(found, return_index=True)[1])])
    return concatenate(rings, np.int32)


def _nodes(snapshot: Snapshot, entities: Ids, template: str) -> Iterator[bytes]:
    entity_index, activity = EntityIndex(snapshot.listing), snapshot.post_index.by_entity.lengths
    sizes = 4 + 46 * np.sqrt(activity / activity[entities].max(initial=1))

    def node(number: int) -> str:
        entity = entity_index[number]
        texts = [
            escape(printable(text)) for text in (entity.name, entity.id, entity.kind, entity.handle or "")
        ]
        return template % (number, *texts, activity[number], sizes[number], *_COLOURS.get(entity.kind, GREY))

    for start in range(0, len(entities), CHUNK):
        yield "".join(map(node, entities[start : start + CHUNK].tolist())).encode()


def _edges(snapshot: Snapshot, entities: Ids, template: str) -> Iterator[bytes]:
    (neighbours, links), pairs = snapshot.graph.kept, snapshot.post_index.pairs
    size, owners = neighbours.height, neighbours.owners
    chosen = np.zeros(size, np.bool_)
    chosen[entities] = True
    edges = np.flatnonzero((owners < neighbours.ids) & chosen[owners] & chosen[neighbours.ids])
    shared = sparse.csr_array((pairs.totals, pairs.partners.ids, pairs.partners.starts), shape=(size, size))
    counts = shared[owners[edges], neighbours.ids[edges]]
    return format_edges(template, (edges, owners[edges], neighbours.ids[edges], links[edges], counts))
