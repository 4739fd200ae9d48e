"""Assigns any post of a name to one of its senses, having been fitted to a sample."""

from typing import NamedTuple

import numpy as np
from scipy import linalg

from storyline.arrays.ops import find_sorted
from storyline.arrays.types import Hashes, Longs, Singles
from storyline.entities.senses.clustering import ContextSimilarities
from storyline.entities.senses.contexts import Contexts
from storyline.entities.senses.embeddings import COLOURS

_BY_TERMS = 2.0
_RIDGE = 1.0


class SenseClassifier(NamedTuple):
    """A linear classifier of a name's posts into senses, over their terms and embeddings."""

    terms: Hashes  # ascending
    by_term: Singles
    by_colour: Singles
    shares: Singles

    def scores(self, contexts: Contexts) -> Singles:
        """Returns each post's score for each sense. One that says nothing favours the commonest."""
        count = len(self.shares)
        rows, known = find_sorted(self.terms, contexts.terms)
        by_term = np.zeros((len(known), count), np.float32)
        by_term[known] = self.by_term.reshape(-1, count)[rows]
        by_colour = contexts.colours @ self.by_colour.reshape(COLOURS, count)
        scores: Singles = contexts.said @ by_term + by_colour + self.shares
        return scores


def fit_classifier(contexts: Contexts, similarities: ContextSimilarities, senses: Longs) -> SenseClassifier:
    """Fits a sense classifier to posts of known sense, by ridge regression.

    It is solved over the posts, because they are fewer than the terms.
    """
    wanted = np.eye(senses.max() + 1, dtype=np.float32)[senses]
    shares = wanted.mean(axis=0)
    gram = (
        similarities.colour_cosines
        + _BY_TERMS * similarities.overlaps
        + _RIDGE * np.eye(len(senses), dtype=np.float32)
    )
    by_post = linalg.solve(gram, wanted - shares, assume_a="pos").astype(np.float32)
    by_term = np.float32(_BY_TERMS) * (contexts.said.T @ by_post)
    used = by_term.any(axis=1)
    return SenseClassifier(
        contexts.terms[used], by_term[used].ravel(), (contexts.colours.T @ by_post).ravel(), shares
    )
