"""The usual scores of link prediction, over the graph of entities that share posts. Copies count once."""

import numpy as np
from scipy import sparse

DAMPING, STEPS = 0.85, 12
SEEDS_AT_ONCE = 64


def score_baselines(index, pairs):
    """Returns each baseline's score for each pair of entities, by its name."""
    partners, activity = index.pairs.partners, index.by_entity.lengths
    size = partners.height
    counts = sparse.csr_array(
        (index.pairs.posts.lengths.astype(np.float32), partners.ids, partners.starts), (size, size)
    )
    ends, rows = np.unique(np.array(pairs).ravel(), return_inverse=True)
    lefts, rights, degrees = rows[::2], rows[1::2], partners.lengths

    def products(matrix, weights):
        return (matrix @ sparse.diags_array(weights) @ matrix.T).toarray()

    neighbours, idf = counts[ends].sign(), np.log((len(index.copies) + 1) / (activity + 0.5))
    company = products(counts[ends].log1p(), idf**2)
    norms = np.sqrt(company.diagonal()).clip(1e-9)
    volumes = counts.sum(axis=1).clip(1e-9)
    visits = personalised_pagerank(counts, volumes, ends)
    scores = {
        "Adamic-Adar": products(neighbours, 1 / np.log(degrees.clip(2))),
        "Resource allocation": products(neighbours, 1 / degrees.clip(1)),
        "Companions' cosine": company / np.outer(norms, norms),
        "Personalised PageRank": visits + visits.T,
        "…over the target's degree": visits / volumes[ends, None],
    }
    return {name: matrix[lefts, rights] for name, matrix in scores.items()}


def personalised_pagerank(counts, volumes, ends):
    """Returns the share of a walk from each end (a column) that is spent at each end (a row)."""
    step = sparse.csr_array(counts @ sparse.diags_array(DAMPING / volumes), dtype=np.float32)
    visits = np.zeros((len(ends), len(ends)))
    for first in range(0, len(ends), SEEDS_AT_ONCE):
        seeds = ends[first : first + SEEDS_AT_ONCE]
        walk = np.zeros((len(volumes), len(seeds)), np.float32)
        walk[seeds, np.arange(len(seeds))] = 1 - DAMPING
        for _ in range(STEPS):
            walk = step @ walk
            visits[:, first : first + len(seeds)] += walk[ends]
    return visits
