"""Slow, obvious versions of the fast paths, straight from the paper."""

from collections import Counter

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components


def weights_of(posts, kinds=("tweet", "hashtag", "mention", "link")):
    """The entities' names, and W by the paper's equation 3, for posts that give their names."""
    cells = Counter()
    for post in posts:
        entities = {*post.get("names", ()), *(f"@{handle}" for handle in post.get("mentions", ()))}
        features = [
            (kind, value)
            for kind in ("hashtag", "mention", "link")
            for value in set(post.get(f"{kind}s", ()))
        ]
        features += [("tweet", post["id"])] * (len(entities) > 1)
        cells.update((entity, feature) for entity in entities for feature in features if feature[0] in kinds)
    entities, features = (sorted({cell[axis] for cell in cells}) for axis in (0, 1))
    w = np.zeros((len(entities), len(features)))
    for (entity, feature), count in cells.items():
        w[entities.index(entity), features.index(feature)] = count
    return entities, w


def similarity_by_walk(w):
    """S = π·T, with each component's π found by power iteration."""
    similarity = np.zeros((len(w), len(w)))
    _, components = connected_components(sparse.csr_array(w @ w.T))
    for component in set(components):
        inside = np.flatnonzero(components == component)
        part = w[inside][:, w[inside].any(axis=0)]
        if part.size:
            transition = (part / part.sum(axis=1, keepdims=True)) @ (part / part.sum(axis=0)).T
            power = transition
            for _ in range(40):  # 2⁴⁰ steps
                power = power @ power
                power /= power.sum(axis=1, keepdims=True)
            similarity[np.ix_(inside, inside)] = power[0][:, None] * transition
    np.fill_diagonal(similarity, 0)
    return similarity


def links_of(w):
    links = (w / np.maximum(w.sum(axis=0), 1e-300)) @ w.T
    np.fill_diagonal(links, 0)
    return links


def best_min_edge(links, start, end, *, max_hops=None, avoid=(), indirect=False):
    links = links.copy()
    links[list(avoid), :] = links[:, list(avoid)] = 0
    if indirect:
        links[start, end] = links[end, start] = 0
    widths = np.zeros(len(links))
    widths[start] = np.inf
    for _ in range(max_hops or len(links)):
        before, widths = widths, np.maximum(widths, np.minimum(widths[:, None], links).max(axis=0))
        if (before == widths).all():
            break
    return widths[end]


def random_weights(random):
    """W with what makes kept rows fail: tight groups, giant features, ties, hubs and lone entities."""
    size = int(random.integers(2, 70))
    popularity = random.pareto(1.2, size) + 0.2
    columns = []
    for _ in range(random.integers(1, 2 * size)):
        shape = random.random()
        count = random.integers(1, size + 1) if shape < 0.12 else min(random.integers(1, 4), size)
        column = np.zeros(size)
        if shape < 0.05:  # a group that is tighter within than to anything outside
            first = random.integers(size)
            column[first : first + count] = random.integers(5, 50)
        else:
            members = random.choice(size, count, replace=False, p=popularity / popularity.sum())
            column[members] = random.geometric(0.6, count)
        columns.append(column)
    return np.column_stack(columns)


def random_posts(random, count=120, people=40):
    def some(prefix, among, most):
        return sorted(
            {f"{prefix}{int(among * random.random() ** 2)}" for _ in range(random.integers(most + 1))}
        )

    return [
        {
            "id": f"p{number}",
            "time": f"2020-01-{random.integers(1, 29):02}T12:00:00Z",
            "text": " ".join(f"w{word}" for word in random.integers(60, size=8)),
            "names": some("Name", people, 3),
            "hashtags": some("tag", 12, 1),
            "mentions": some("user", 8, 1) if random.random() < 0.4 else [],
            "links": some("https://example.org/", 30, 1),
        }
        for number in range(count)
    ]
