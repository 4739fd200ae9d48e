"""An entity's place in the graph: its nearest neighbours, and its cluster in each layer of the hierarchy."""

import numpy as np

from storyline.graph.similarity import full_rows
from storyline.messages.queries import Cluster, Meaning, Neighbour
from storyline.snapshot.reader import Quoting


def neighbours_of(quoting: Quoting, entity: int, limit: int) -> list[Neighbour]:
    network = quoting.view.network
    _, others, links = full_rows(network.w, np.array([entity], np.int32), above=0.0)
    nearest = np.lexsort((others, -links))[:limit]
    return [
        Neighbour(
            quoting.describe(other), link / float(network.volumes[entity]), network.hierarchy.strength(link)
        )
        for other, link in zip(others[nearest].tolist(), links[nearest].tolist(), strict=True)
    ]


def clusters_of(quoting: Quoting, entity: int, layers: int, limit: int) -> list[Cluster]:
    """From layer 1, where it is alone, up to its whole component."""
    hierarchy = quoting.view.network.hierarchy
    by_activity = np.argsort(-quoting.view.index.by_entity.lengths, kind="stable").astype(np.int32)
    meetings = hierarchy.bottlenecks(entity, by_activity)
    clusters = []
    for layer, epsilon in enumerate(hierarchy.thresholds(layers).tolist(), 1):
        members = by_activity[(meetings >= epsilon) & (meetings > 0)]
        shown = [quoting.describe(member) for member in members[:limit].tolist()]
        clusters.append(Cluster(layer, hierarchy.strength(epsilon), len(members), shown))
    return clusters


def meanings_of(quoting: Quoting, entity: int) -> list[Meaning]:
    """Its suggested split, without any example that has been deleted since."""
    members = quoting.view.table.members
    return [
        Meaning(
            hint.words,
            [
                quoting.quote(post)
                for id in hint.posts
                for post in quoting.posts_with(id)
                if entity in members.row(post)
            ],
        )
        for hint in quoting.entity(entity).hints
    ]
