"""What ties, words and profiles say of where an account is, each as votes for cities."""

from typing import NamedTuple

import numpy as np

from storyline.arrays.types import Floats, Ids
from storyline.places.inference.votes import (
    Matrix,
    density,
    leaders,
    pruned,
    scaled,
    shares,
    support,
    weighted,
)

_ROUNDS = 6
_POPULAR = 30  # ties; an account with this many says half as much of each
_HEARSAY = 0.5  # what a neighbour's profile counts for, beside a geotag
_REGION_KM = 120
_WORD_CITIES = 16  # where a word's centre is sought
_LOCAL, _VERY_LOCAL = 5, 10  # log-likelihood ratios: where a word starts to count, and how much more for half
_REMOTE = 0.002  # a region with this share of the geotagging accounts has its names count half
_NAME_TRUST, _NAME_TRIALS = 0.7, 3  # how often a town's name is its user's town, until geotags tell


class AccountSignals(NamedTuple):
    """The inputs of city inference other than geotags: accounts' ties, words and profiles.

    Rows are accounts, unless stated.
    """

    ties: Matrix  # symmetric; 2 if mutual
    communities: Matrix
    words: Matrix  # 1 if used
    vectors: Matrix  # of words
    names: Matrix  # of towns, as often as said
    meanings: Matrix  # the cities of each name
    profiles: Matrix  # a city at most
    points: Floats  # of the cities


class SocialClues(NamedTuple):
    """Each account's votes for cities that come from its social ties."""

    neighbours: Matrix
    second: Matrix  # neighbours' neighbours: mostly those who mention the same account
    spread: Matrix
    community: Matrix


class PersonalClues(NamedTuple):
    """Each account's votes for cities that come from its own words and profile."""

    words: Matrix
    names: Matrix
    profile: Matrix


def social_clues(signals: AccountSignals, seeds: Matrix, accounts: Ids) -> SocialClues:
    """Computes these accounts' votes for cities from their neighbours and communities.

    `seeds` has the shares of each account's geotags. The cost is linear in the ties.
    """
    ties, degrees = signals.ties, np.maximum(np.diff(signals.ties.indptr), 1.0)
    unknown = 1.0 * (seeds.sum(axis=1) == 0)
    known = pruned(seeds + scaled(signals.profiles, _HEARSAY * unknown))
    walk = shares(weighted(ties, 1 / degrees))
    spread = known
    for _ in range(_ROUNDS):
        spread = known + scaled(pruned(walk @ spread), 1 - known.sum(axis=1).clip(max=1))
    own, members = ties[accounts], signals.communities
    return SocialClues(
        neighbours=pruned(own @ scaled(known, _POPULAR / (_POPULAR + degrees))),
        second=pruned(own @ scaled(pruned(ties @ known), 1 / np.maximum(degrees - 1, 1))),
        spread=pruned(walk[accounts] @ spread),
        community=members[accounts] @ pruned(shares((members.T @ seeds).tocsr(), 1)),
    )


def personal_clues(signals: AccountSignals, seeds: Matrix, accounts: Ids) -> PersonalClues:
    """Computes these accounts' votes for cities from local words, town names and profiles."""
    expected = density(seeds.sum(axis=0), signals.points, _REGION_KM)
    seeded = np.flatnonzero(seeds.sum(axis=1))
    word_uses, name_uses = (
        (each[seeded].sign().T @ seeds[seeded]).tocsr() for each in (signals.words, signals.names)
    )
    return PersonalClues(
        words=pruned(signals.words[accounts] @ _local_words(word_uses, expected, signals.points)),
        names=pruned(
            signals.names[accounts] @ _trusted(signals.meanings, name_uses, expected, signals.points)
        ),
        profile=signals.profiles[accounts],
    )


def _local_words(uses: Matrix, expected: Floats, points: Floats) -> Matrix:
    """Where each word is used, if more of its users are around one city than Poisson's law explains."""
    centres, _ = leaders(uses, _WORD_CITIES)
    due = uses.sum(axis=1)[:, None] * expected[centres] + 1e-12
    found = np.maximum(support(uses, centres, points, _REGION_KM), due)
    surprise = np.maximum((found * np.log(found / due) - found + due).max(axis=1) - _LOCAL, 0)
    return pruned(scaled(shares(uses), surprise / (surprise + _VERY_LOCAL)))


def _trusted(meanings: Matrix, uses: Matrix, expected: Floats, points: Floats) -> Matrix:
    """Weighs each town name's votes by how well it predicts its users' geotags.

    A name counts as far as those who use it are there: not `Reading`, nor a city that is in the news.
    """
    cities, weights = leaders(shares(meanings), 3)
    users: Floats = uses.sum(axis=1)
    excess = support(uses, cities, points, _REGION_KM) - users[:, None] * expected[cities]
    trust = ((excess * weights).sum(axis=1) + _NAME_TRUST * _NAME_TRIALS) / (users + _NAME_TRIALS)
    return weighted(scaled(meanings, trust.clip(0, 1)), expected / (expected + _REMOTE))
