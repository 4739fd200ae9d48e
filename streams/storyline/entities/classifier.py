"""Logistic regression over named features, and the pairs of keys that it scores."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from storyline.arrays.types import Floats, Ids

Features = dict[str, NDArray[Any]]  # columns of equal length
Weights = Mapping[str, float]
Model = Mapping[str, Weights]  # by question: `weights.FITTED` lists them


class Decisions(NamedTuple):
    """The model's probability for each candidate pair of keys under one question, with its features.

    A question about one key has it on both sides.
    """

    question: str
    sources: Ids
    targets: Ids
    features: Features
    probabilities: Floats


def log_odds(weights: Weights, features: Features) -> Floats:
    """Returns a logistic regression's log odds for each row of named features."""
    total = np.full(len(next(iter(features.values()))), weights.get("bias", 0.0), np.float64)
    for name, column in features.items():
        total += weights.get(name, 0.0) * column
    return total


def decide(model: Model, question: str, sources: Ids, targets: Ids, features: Features) -> Decisions:
    """Scores candidate pairs of keys by one question's weights, and returns their probabilities."""
    odds = np.exp(log_odds(model[question], features).clip(-30, 30))
    return Decisions(question, sources, targets, features, odds / (1 + odds))


def group_sums(groups: Ids, values: NDArray[Any]) -> Floats:
    """Returns, for each row, the sum of the values in its group."""
    return np.bincount(groups, values).astype(np.float64)[groups]


def best_rivals(groups: Ids, values: Floats) -> Floats:
    """Returns, for each row, the highest value of any other row of its group, or 0."""
    order = np.lexsort((-values, groups))
    ranked, same = values[order], np.append(groups[order][1:] == groups[order][:-1], False)[: len(order)]
    leads = ~np.roll(same, 1)
    rivals = np.empty(len(order))
    rivals[order] = np.where(leads, np.roll(ranked, -1) * same, ranked[leads][np.cumsum(leads) - 1])
    return rivals


def top_of_groups(groups: Ids, values: NDArray[Any], most: int) -> NDArray[np.int64]:
    """Returns the rows that have each group's highest values, by group and then falling value."""
    order = np.lexsort((-values, groups))
    ranked = groups[order]
    return order[np.arange(len(order)) - ranked.searchsorted(ranked) < most]
