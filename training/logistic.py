"""Fits a logistic regression whose weights may be held to one sign."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from storyline.arrays.types import Floats, Mask
from storyline.entities.classifier import Features

_PRIOR_SD = 1.5  # of each weight. Features are on a scale of about 1


class Examples(NamedTuple):
    """Labelled rows of features, each with the weight that it has in the loss."""

    features: Features
    labels: Mask
    weights: Floats

    @classmethod
    def concatenate(cls, parts: list["Examples"]) -> "Examples":
        features = {
            name: np.concatenate([part.features[name] for part in parts]) for name in parts[0].features
        }
        return cls(features, *(np.concatenate([part[column] for part in parts]) for column in (1, 2)))


def fit_logistic(examples: Examples, signs: Mapping[str, int], *, bias: bool = True) -> dict[str, float]:
    """Returns the most probable weights under a Gaussian prior, with a `bias`."""
    features, labels, counts = examples
    names = ["bias", *features]
    table = np.column_stack([np.ones(len(labels)), *features.values()])
    precision = np.array([0.1, *[1.0] * len(features)]) / _PRIOR_SD**2

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds = table @ weights
        cost = counts @ (np.logaddexp(0, odds) - labels * odds) + precision @ weights**2 / 2
        return cost, table.T @ (counts * (expit(odds) - labels)) + precision * weights

    bounds = [{1: (0, None), -1: (None, 0), 0: (None, None)}[signs.get(name, 0)] for name in names]
    bounds[0] = (None, None) if bias else (0, 0)
    best = minimize(loss, np.zeros(len(names)), jac=True, bounds=bounds, method="L-BFGS-B").x
    return {name: round(float(weight), 2) + 0.0 for name, weight in zip(names, best, strict=True)}
