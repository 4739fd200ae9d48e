"""The graph, or a part of it, as GraphML or GEXF."""

from collections.abc import Iterator
from html import escape
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy import sparse

from storyline.arrays.ops import concatenate
from storyline.arrays.types import Ids
from storyline.graph.similarity_graph import Adjacency
from storyline.messages.queries import (
    GraphFile,
    GraphFormat,
    GraphQuery,
)
from storyline.messages.wording import printable
from storyline.snapshot.entity_index import EntityIndex
from storyline.snapshot.loaded import LoadedSnapshot
from storyline.snapshot.snapshot import Snapshot

_CHUNK = 4096  # nodes or edges
_COLOURS = {"person": (47, 125, 225), "organisation": (224, 123, 0), "account": (38, 166, 124)}
_GREY = (140, 146, 156)


class _Dialect(NamedTuple):
    head: str
    node: str  # number, name, id, kind, handle, posts, size, red, green, blue
    middle: str
    edge: str  # number, source, target, weight, posts
    tail: str


_DIALECTS = {
    "graphml": _Dialect(
        head="""<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="label" for="node" attr.name="label" attr.type="string"/>
<key id="entity" for="node" attr.name="entity" attr.type="string"/>
<key id="kind" for="node" attr.name="kind" attr.type="string"/>
<key id="handle" for="node" attr.name="handle" attr.type="string"/>
<key id="posts" for="node" attr.name="posts" attr.type="int"/>
<key id="size" for="node" attr.name="size" attr.type="float"/>
<key id="r" for="node" attr.name="r" attr.type="int"/>
<key id="g" for="node" attr.name="g" attr.type="int"/>
<key id="b" for="node" attr.name="b" attr.type="int"/>
<key id="weight" for="edge" attr.name="weight" attr.type="double"/>
<key id="shared" for="edge" attr.name="shared_posts" attr.type="int"/>
<graph edgedefault="undirected">
""",
        node='<node id="%d"><data key="label">%s</data><data key="entity">%s</data><data key="kind">%s</data>'
        '<data key="handle">%s</data><data key="posts">%d</data><data key="size">%.1f</data>'
        '<data key="r">%d</data><data key="g">%d</data><data key="b">%d</data></node>\n',
        middle="",
        edge='<edge id="e%d" source="%d" target="%d"><data key="weight">%.6g</data>'
        '<data key="shared">%d</data></edge>\n',
        tail="</graph>\n</graphml>\n",
    ),
    "gexf": _Dialect(
        head="""<gexf xmlns="http://www.gexf.net/1.2draft" xmlns:viz="http://www.gexf.net/1.2draft/viz"
 version="1.2">
<meta><creator>Storyline</creator></meta>
<graph defaultedgetype="undirected" mode="static">
<attributes class="node">
<attribute id="entity" title="entity" type="string"/>
<attribute id="kind" title="kind" type="string"/>
<attribute id="handle" title="handle" type="string"/>
<attribute id="posts" title="posts" type="integer"/>
</attributes>
<attributes class="edge"><attribute id="shared" title="shared_posts" type="integer"/></attributes>
<nodes>
""",
        node='<node id="%d" label="%s"><attvalues><attvalue for="entity" value="%s"/>'
        '<attvalue for="kind" value="%s"/><attvalue for="handle" value="%s"/>'
        '<attvalue for="posts" value="%d"/></attvalues>'
        '<viz:size value="%.1f"/><viz:color r="%d" g="%d" b="%d"/></node>\n',
        middle="</nodes>\n<edges>\n",
        edge='<edge id="e%d" source="%d" target="%d" weight="%.6g">'
        '<attvalues><attvalue for="shared" value="%d"/></attvalues></edge>\n',
        tail="</edges>\n</graph>\n</gexf>\n",
    ),
}


def export_graph_file(snapshot: LoadedSnapshot, query: GraphQuery) -> GraphFile:
    """Returns the whole graph, or what lies within some hops of an entity, as the chunks of a file."""
    around = snapshot.find_entity(query.entity, guess=False) if query.entity else None  # a file can't warn
    return GraphFile(
        chunks=export_graph(snapshot.data, around, hops=query.hops, limit=query.limit, format=query.format)
    )


def export_graph(
    snapshot: Snapshot, around: int | None, *, hops: int, limit: int | None, format: GraphFormat
) -> Iterator[bytes]:
    """Yields the chunks of a GraphML or GEXF file of all entities, or of those within `hops` of one.

    A `limit` keeps the most mentioned entities or, around one, the nearest. The edges are the kept links,
    and a weight is the paper's similarity before it is divided by the component's volume.
    """
    if around is None:
        entities = np.argsort(-snapshot.post_index.by_entity.lengths, kind="stable")[:limit].astype(np.int32)
    else:
        entities = _neighbourhood(snapshot.graph.kept, around, hops)[:limit]
    dialect = _DIALECTS[format]
    yield f'<?xml version="1.0" encoding="UTF-8"?>\n{dialect.head}'.encode()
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
        return template % (number, *texts, activity[number], sizes[number], *_COLOURS.get(entity.kind, _GREY))

    for start in range(0, len(entities), _CHUNK):
        yield "".join(map(node, entities[start : start + _CHUNK].tolist())).encode()


def _edges(snapshot: Snapshot, entities: Ids, template: str) -> Iterator[bytes]:
    (neighbours, links), pairs = snapshot.graph.kept, snapshot.post_index.pairs
    size, owners = neighbours.height, neighbours.owners
    chosen = np.zeros(size, np.bool_)
    chosen[entities] = True
    edges = np.flatnonzero((owners < neighbours.ids) & chosen[owners] & chosen[neighbours.ids])
    shared = sparse.csr_array((pairs.totals, pairs.partners.ids, pairs.partners.starts), shape=(size, size))
    counts = shared[owners[edges], neighbours.ids[edges]]
    for start in range(0, len(edges), _CHUNK):
        at = edges[start : start + _CHUNK]
        columns = (at, owners[at], neighbours.ids[at], links[at], counts[start : start + _CHUNK])
        rows = zip(*(column.tolist() for column in columns), strict=True)
        yield template.encode() * len(at) % tuple(chain.from_iterable(rows))
