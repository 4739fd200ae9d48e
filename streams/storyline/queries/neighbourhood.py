"""An entity's place in the graph: its nearest neighbours, and its cluster in each layer of the hierarchy."""

import numpy as np

from storyline.entities.types import whole_id
from storyline.graph.similarity import full_rows
from storyline.messages.queries import (
    Cluster,
    ClusterQuery,
    Neighbour,
    Neighbourhood,
    SenseHint,
)
from storyline.snapshot.loaded import LoadedSnapshot
from storyline.snapshot.reader import ViewReader


def describe_neighbourhood(snapshot: LoadedSnapshot, query: ClusterQuery) -> Neighbourhood:
    """Returns an entity with its aliases and senses, its nearest neighbours and its cluster in each layer."""
    whole, number = snapshot.whole, snapshot.find_entity(query.entity)
    entity = whole.entity(number)
    senses = snapshot.entities_named(whole_id(entity.id)) if entity.is_sense else []
    return Neighbourhood(
        entity=whole.describe(number),
        aliases=entity.aliases,
        neighbours=_nearest_neighbours(whole, number, query.limit),
        clusters=_clusters_by_layer(whole, number, query.layers, query.limit),
        senses=[whole.describe(each) for each in senses],
        hints=find_sense_hints(whole, number),
    )


def _nearest_neighbours(reader: ViewReader, entity: int, limit: int) -> list[Neighbour]:
    graph = reader.view.graph
    _, others, links = full_rows(graph.w, np.array([entity], np.int32), above=0.0)
    nearest = np.lexsort((others, -links))[:limit]
    return [
        Neighbour(reader.describe(other), link / float(graph.volumes[entity]), graph.hierarchy.strength(link))
        for other, link in zip(others[nearest].tolist(), links[nearest].tolist(), strict=True)
    ]


def _clusters_by_layer(reader: ViewReader, entity: int, layers: int, limit: int) -> list[Cluster]:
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


def find_sense_hints(reader: ViewReader, entity: int) -> list[SenseHint]:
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
