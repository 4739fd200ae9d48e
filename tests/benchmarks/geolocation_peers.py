"""The thesis's geolocation and simpler ones. Each gives every account's point, or NaN for no answer.

`owners` and `points` are the known places: an account and a point for each. None is snapped to a city.
"""

from collections import defaultdict

import numpy as np
from scipy.spatial.distance import cdist

from storyline.corpus.enrichers.geolocation.account_graph import undirected_ties
from storyline.places.inference.louvain import find_communities
from storyline.places.inference.votes import indicator_matrix, pruned, scaled, shares, tally, weighted
from tests.benchmarks.geotext import km_between

NOWHERE = np.full(3, np.nan)


def graphs_of(account_graph):
    """Of mutual ties, and of all but dead ends."""
    ties = indicator_matrix(account_graph.ties, account_graph.ties.height)
    return ties.multiply(ties.T).tocsr(), undirected_ties(
        account_graph, np.zeros(account_graph.ties.height, bool)
    )


def medoid(points):
    return points[km_between(points[:, None], points).sum(axis=1).argmin()] if len(points) else NOWHERE


def densest(points):
    return points[(cdist(points, points) <= 161).sum(axis=1).argmax()]


def community_medoids(graph, largest, owners, points, accounts):
    """Paper III, given the known places of one slot or of all."""
    communities, known = find_communities(graph, largest=largest), defaultdict(list)
    for community, point in zip(communities[owners].tolist(), points, strict=True):
        known[community].append(point)
    medoids = {community: medoid(np.array(some)) for community, some in known.items()}
    return np.array([medoids.get(community, NOWHERE) for community in communities[accounts].tolist()])


def neighbour_medoids(graph, owners, points, accounts, popular=10):
    """Over mentions, and co-mentions of accounts that have at most `popular` ties."""
    near = graph[accounts] + graph[accounts] @ scaled(graph, 1.0 * (np.diff(graph.indptr) <= popular))
    return np.array([medoid(points[row > 0]) for row in near[:, owners].toarray()])


def propagated(graph, owners, points, accounts, rounds=8):
    """Soft label propagation, and then the point with most of the labels around it."""
    degrees = np.maximum(np.diff(graph.indptr), 1)
    walk = shares(weighted(graph, 1 / degrees))
    labels = seeds = tally(owners, np.arange(len(owners)), (len(degrees), len(owners)))
    for _ in range(rounds):
        labels = seeds + scaled(pruned(walk @ labels), 1 - seeds.sum(axis=1))
    around = labels[accounts] @ np.exp(-cdist(points, points) / 100)
    return np.where(around.any(axis=1, keepdims=True), points[around.argmax(axis=1)], np.nan)
