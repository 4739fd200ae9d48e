"""An entity's place in the graph: its nearest neighbours, and its cluster in each layer of the hierarchy."""

import numpy as np

from storyline.graph.similarity import full_rows
from storyline.messages.queries import Cluster, Neighbour, SenseHint
from storyline.snapshot.reader import ViewReader


def nearest_neighbours(reader: ViewReader, entity: int, limit: int) -> list[Neighbour]:
    graph = reader.view.graph
    _, others, links = full_rows(graph.w, np.array([entity], np.int32), above=0.0)
    nearest = np.lexsort((others, -links))[:limit]
    return [
        Neighbour(reader.describe(other), link / float(graph.volumes[entity]), graph.hierarchy.strength(link))
        for other, link in zip(others[nearest].tolist(), links[nearest].tolist(), strict=True)
    ]


def clusters_by_layer(reader: ViewReader, entity: int, layers: int, limit: int) -> list[Cluster]:
    """From layer 1, where it is alone, up to its whole component."""
    hierarchy = reader.view.graph.hierarchy
    by_activity = np.argsort(-reader.view.index.by_entity.lengths, kind="stable").astype(np.int32)
    meetings = hierarchy.bottlenecks(entity, by_activity)
    clusters = []
    for layer, epsilon in enumerate(hierarchy.thresholds(layers).tolist(), 1):
        members = by_activity[(meetings >= epsilon) & (meetings > 0)]
        shown = [reader.describe(member) for member in members[:limit].tolist()]
        clusters.append(Cluster(layer, hierarchy.strength(epsilon), len(members), shown))
    return clusters


def sense_hints(reader: ViewReader, entity: int) -> list[SenseHint]:
    """Its suggested split, without any example that has been deleted since."""
    members = reader.view.table.members
    return [
        SenseHint(
            hint.words,
            [
                reader.quote(post)
                for id in hint.posts
                for post in reader.posts_with(id)
                if entity in members.row(post)
            ],
        )
        for hint in reader.entity(entity).hints
    ]
