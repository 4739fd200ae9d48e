"""The markup of an undirected graph in GraphML and in GEXF, as templates for the `%` operator."""

from collections.abc import Iterator, Mapping, Sequence
from html import escape
from itertools import chain
from typing import Any, NamedTuple

from numpy.typing import NDArray

from storyline.exports.provenance import Provenance
from storyline.messages.queries import GraphFormat

CHUNK = 4096  # nodes or edges
GREY = (140, 146, 156)
Attributes = Mapping[str, type[str] | type[int]]

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_SLOTS: dict[type, str] = {str: "%s", int: "%d"}


class Markup(NamedTuple):
    """A file is its head, its nodes, its middle, its edges and its tail. Texts must come escaped."""

    head: str
    node: str  # number, label, attributes, size, red, green, blue
    middle: str
    edge: str  # number, source, target, weight, attributes
    tail: str


def build_markup(format: GraphFormat, nodes: Attributes, edges: Attributes, provenance: Provenance) -> Markup:
    """Returns the templates of a graph whose nodes and edges have these attributes."""
    description = escape("\n".join(provenance.lines()))
    return (_graphml if format == "graphml" else _gexf)(nodes, edges, description)


def format_edges(template: str, columns: Sequence[NDArray[Any]]) -> Iterator[bytes]:
    """Yields the chunks of an edge for each row of some columns of numbers."""
    for start in range(0, len(columns[0]), CHUNK):
        values = [column[start : start + CHUNK].tolist() for column in columns]
        yield template.encode() * len(values[0]) % tuple(chain.from_iterable(zip(*values, strict=True)))


def _graphml(nodes: Attributes, edges: Attributes, description: str) -> Markup:
    def fill(attributes: Attributes) -> str:
        return "".join(f'<data key="{name}">{_SLOTS[kind]}</data>' for name, kind in attributes.items())

    labelled: Attributes = {"label": str, **nodes}
    colour: Attributes = dict.fromkeys("rgb", int)
    keys = [
        (name, owner, "string" if kind is str else "int")
        for owner, attributes in (("node", {**labelled, **colour}), ("edge", edges))
        for name, kind in attributes.items()
    ]
    declared = "".join(
        f'<key id="{name}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>\n'
        for name, owner, kind in [*keys, ("size", "node", "float"), ("weight", "edge", "double")]
    )
    return Markup(
        head=f'{_DECLARATION}<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
        f'<desc>{description}</desc>\n{declared}<graph edgedefault="undirected">\n',
        node=f'<node id="%d">{fill(labelled)}<data key="size">%.1f</data>{fill(colour)}</node>\n',
        middle="",
        edge=f'<edge id="e%d" source="%d" target="%d"><data key="weight">%.6g</data>{fill(edges)}</edge>\n',
        tail="</graph>\n</graphml>\n",
    )


def _gexf(nodes: Attributes, edges: Attributes, description: str) -> Markup:
    def declare(owner: str, attributes: Attributes) -> str:
        each = "".join(
            f'<attribute id="{name}" title="{name}" type="{"string" if kind is str else "integer"}"/>\n'
            for name, kind in attributes.items()
        )
        return f'<attributes class="{owner}">\n{each}</attributes>\n'

    def fill(attributes: Attributes) -> str:
        each = "".join(
            f'<attvalue for="{name}" value="{_SLOTS[kind]}"/>' for name, kind in attributes.items()
        )
        return f"<attvalues>{each}</attvalues>"

    return Markup(
        head=f'{_DECLARATION}<gexf xmlns="http://www.gexf.net/1.2draft" '
        'xmlns:viz="http://www.gexf.net/1.2draft/viz" version="1.2">\n'
        f"<meta><creator>Storyline</creator><description>{description}</description></meta>\n"
        '<graph defaultedgetype="undirected" mode="static">\n'
        f"{declare('node', nodes)}{declare('edge', edges)}<nodes>\n",
        node=f'<node id="%d" label="%s">{fill(nodes)}'
        '<viz:size value="%.1f"/><viz:color r="%d" g="%d" b="%d"/></node>\n',
        middle="</nodes>\n<edges>\n",
        edge=f'<edge id="e%d" source="%d" target="%d" weight="%.6g">{fill(edges)}</edge>\n',
        tail="</edges>\n</graph>\n</gexf>\n",
    )
