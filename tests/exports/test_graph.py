import io
from itertools import pairwise

import networkx as nx
import pytest

from storyline.exports import graph_markup, graph_xml
from storyline.local.engine import open_engine
from storyline.messages.queries import GraphQuery
from storyline.settings import Settings
from tests.exports.town import CHAIN, HOSTILE, loaded
from tests.memory import InMemoryPipeline, ask


@pytest.fixture(params=["graphml", "gexf"])
def read(request, monkeypatch):
    for module in (graph_xml, graph_markup):
        monkeypatch.setattr(module, "CHUNK", 5)

    def read(source=None, **fields):
        engine = open_engine(Settings())
        engine.snapshot = source or loaded()
        data = b"".join(engine.graph(GraphQuery(format=request.param, **fields)).chunks)
        found = getattr(nx, f"read_{request.param}")(io.BytesIO(data))
        assert type(found) is nx.Graph  # undirected, with each edge once
        return nx.relabel_nodes(found, dict(found.nodes(data="label")))

    return read


def test_networkx_reads_what_a_story_says(read):
    whole = read()
    (story,) = ask(loaded(), CHAIN[0], CHAIN[-1], route="strongest").stories
    for entity in story.entities:
        node = whole.nodes[entity.name]
        assert (node["entity"], node["kind"], node["posts"]) == (entity.id, entity.kind, entity.posts)
    for hop, ends in zip(story.hops, pairwise(CHAIN), strict=True):
        edge = whole.edges[ends]
        assert (edge["shared_posts"], edge["weight"]) == (hop.evidence[0].count, hop.evidence[0].count / 2)
    assert whole.subgraph(CHAIN).number_of_edges() == 14
    assert whole.edges["Una Tagg", "Duo Tagg"]["shared_posts"] == 0
    assert whole.has_edge("Zoë Plain", HOSTILE)


@pytest.mark.parametrize("hops", [0, 1, 3, 1000])
def test_a_neighbourhood_is_that_part_of_the_whole(read, hops):
    part, expected = read(entity="Ed Link", hops=hops), nx.ego_graph(read(), "Ed Link", hops)
    assert set(part) == set(expected)
    assert set(map(frozenset, part.edges)) == set(map(frozenset, expected.edges))


def test_a_limit_keeps_the_nearest_or_the_most_mentioned(read):
    assert list(read(entity="Ida Link", hops=5, limit=3)) == ["Ida Link", "Hal Link", "Jo Link"]
    assert list(read(limit=1)) == ["Cal Cell"]


@pytest.mark.parametrize("names", [[], ["Odd\x01\uffff One"]])
def test_a_graph_without_edges_or_with_forbidden_characters_is_read(read, names):
    found = read(InMemoryPipeline([{"text": "hello", "names": names}]).loaded())
    assert list(found) == ["Odd One"] * len(names)
