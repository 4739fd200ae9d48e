"""Picks a city from clues, by weights and a calibration that are fitted to accounts whose city is known."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit, softmax

from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Floats, Ids, Mask
from storyline.places.inference.clues import PersonalClues, SocialClues
from storyline.places.inference.dialect import Dialect
from storyline.places.inference.votes import (
    Matrix,
    density,
    indicator_matrix,
    leaders,
    nearness,
    shares,
    support,
)

RIGHT_KM = 50  # a confidence is the chance of being this near

_CANDIDATES, _LARGEST = 20, 3  # the cities with most geotagging accounts are always among them
_FAINT = 0.01  # votes
_CLUE_KM, _SAME_KM, _CHOICE_KM, _DIALECT_KM = 60, 30, 100, 100
_UNSEEN = 0.3  # accounts, added to every city's count
# What a vote counts for: each of `SocialClues` and `PersonalClues`, then geotags in other slots.
_SCALES = (0.3, 0.3, 0.6, 1.0, 1.0, 2.0, 1.0, 1.0)
# Where fitting starts, and what it is drawn back to. Those clues; then the city's share of `spread`, its
# geotagging accounts and its region's; the dialect, plain and scaled; and last, for
# a city that is not among the candidates.
_USUAL = np.array([0.3, 0.3, 0.1, 0.3, 0.6, 0.8, 1.5, 1.5, 3.0, 0.7, -0.1, 1.5, 2.0, 1.0])
_STIFFNESS = 2.0
_UNPROVEN = np.array([1.0, 0.0, 0.7])  # a calibration that is never confident


class CityCandidates(NamedTuple):
    """The candidate cities of some accounts, with the features to rank them by, a row an account."""

    cities: Ids  # padded with -1
    features: Floats  # by row, candidate and weight
    backed: Mask  # whether any clue speaks

    @classmethod
    def concatenate(cls, parts: Sequence["CityCandidates"]) -> "CityCandidates":
        """Stacks the rows of several sets of candidates."""
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, rows: Ids | Mask) -> "CityCandidates":
        """Returns the candidates in these rows."""
        return CityCandidates(self.cities[rows], self.features[rows], self.backed[rows])


class CityRanker(NamedTuple):
    """A model that picks each account's city among its candidates, with a calibrated confidence."""

    weights: Floats
    calibration: Floats
    points: Floats

    def choose(self, candidates: CityCandidates) -> tuple[Ids, Floats]:
        """Returns each row's city with most of the probability around it, and the confidence in it."""
        cities, odds = _best(candidates, self.weights, self.points)
        return cities, _confidences(odds, self.calibration)


def build_candidates(
    social: SocialClues,
    personal: PersonalClues,
    dialect: Dialect,
    elsewhen: Matrix,
    counts: Floats,
    points: Floats,
) -> CityCandidates:
    """Chooses each account's candidate cities from its clues, and computes their features.

    `counts` are the geotagging accounts of each city.

    A clue's feature is log(1 + its support for the city ÷ that of a random account), so that a friend in a
    small town says more than one in the capital.
    """
    clues = [clue * scale for clue, scale in zip((*social, *personal, elsewhen), _SCALES, strict=True)]
    counts, heard = counts + _UNSEEN, sum(clues[1:], clues[0])
    crowded = density(counts, points, _CLUE_KM)
    largest = np.argsort(-counts, kind="stable")[:_LARGEST].astype(np.int32)
    everywhere = Ragged(np.arange(heard.shape[0] + 1) * len(largest), np.tile(largest, heard.shape[0]))
    cities, _ = leaders(heard + indicator_matrix(everywhere, len(points)), _CANDIDATES)
    features = [np.log1p(support(clue, cities, points, _CLUE_KM) / crowded[cities]) for clue in clues]
    spread = shares(social.spread, 0.05)
    features += [support(spread, cities, points, _CLUE_KM), np.log(counts / counts.sum())[cities]]
    leaning = support(dialect.leanings, cities, points, _DIALECT_KM)
    features += [np.log(crowded)[cities], leaning]
    features += [leaning / np.sqrt(density(dialect.usual, points, _DIALECT_KM)[cities] + 0.01)]
    return CityCandidates(cities, np.stack(features, axis=2), heard.sum(axis=1) > _FAINT)


def default_ranker(points: Floats) -> CityRanker:
    """Returns a city ranker with preset weights, for a corpus with too few geotags to fit one."""
    return CityRanker(_USUAL, _UNPROVEN, points)


def fit_ranker(candidates: CityCandidates, truths: Ids, points: Floats) -> CityRanker:
    """Fits a city ranker to accounts of known city: a conditional logit, then Platt's scaling.

    No clue of a row may rest on that row's truth.
    """
    squared = ((points[candidates.cities] - points[truths, None]) ** 2).sum(axis=2)
    near = nearness(squared, _SAME_KM) * (candidates.cities >= 0)
    credit = np.column_stack([near, 1 - near.max(axis=1)])

    def loss(weights: Floats) -> tuple[float, Floats]:
        chances, drift = _chances(candidates, weights), weights - _USUAL
        likelihoods = (chances * credit).sum(axis=1, keepdims=True) + 1e-300
        errors = chances - chances * credit / likelihoods
        slope = np.append(np.tensordot(errors[:, :-1], candidates.features), errors[:, -1].sum())
        return _STIFFNESS / 2 * drift @ drift - np.log(likelihoods).sum(), slope + _STIFFNESS * drift

    weights = minimize(loss, _USUAL, jac=True, method="L-BFGS-B").x
    cities, odds = _best(candidates, weights, points)
    right = np.linalg.norm(points[cities] - points[truths], axis=1) <= RIGHT_KM
    return CityRanker(weights, _calibration(odds, right), points)


def _chances(candidates: CityCandidates, weights: Floats) -> Floats:
    """Of each candidate, and last of anywhere else."""
    scores = np.where(candidates.cities >= 0, candidates.features @ weights[:-1], -np.inf)
    return softmax(np.column_stack([scores, np.full(len(scores), weights[-1])]), axis=1)


def _best(candidates: CityCandidates, weights: Floats, points: Floats) -> tuple[Ids, Floats]:
    chances, at = _chances(candidates, weights)[:, :-1], points[candidates.cities]
    around = [
        (chances * nearness(((at - at[:, [each]]) ** 2).sum(axis=2), _CHOICE_KM)).sum(axis=1)
        for each in range(_CANDIDATES)
    ]
    best = np.arange(len(at)), np.where(candidates.cities >= 0, np.column_stack(around), -1).argmax(axis=1)
    close = np.linalg.norm(at - at[best][:, None], axis=2) <= RIGHT_KM
    return candidates.cities[best], logit((chances * close).sum(axis=1).clip(0.005, 0.995))


def _calibration(odds: Floats, right: Mask) -> Floats:
    """Platt's targets fall short of 0 and 1, so that a few accounts can't prove certainty."""
    hits, misses = right.sum(), (~right).sum()
    targets = np.where(right, (hits + 1) / (hits + 2), 1 / (misses + 2))

    def loss(curve: Floats) -> float:
        chances = _confidences(odds, curve).clip(1e-9)
        return float(-(targets * np.log(chances) + (1 - targets) * np.log1p(-chances)).sum())

    return minimize(loss, np.array([1, 0, 0.9]), bounds=[(0, 3), (-5, 5), (0.5, 0.99)]).x


def _confidences(odds: Floats, curve: Floats) -> Floats:
    """The ceiling is for those who are away, however plain the clues."""
    slope, intercept, ceiling = curve
    return np.asarray(ceiling * expit(slope * odds + intercept))
