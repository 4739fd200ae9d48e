"""The model's close calls, for a person to review."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from storyline.arrays.types import Ids
from storyline.entities.classifier import Decisions, Model
from storyline.entities.matching.merging import Merges

_DOUBTFUL = (0.15, 0.9)  # probabilities
_MOST = 1000
_REASONS = 5


class Doubt(NamedTuple):
    """Two names, handles or tickers that may be one entity, whether or not they were made one."""

    question: str  # `variant`, `short_form`, `ticker` or `account`
    labels: tuple[str, str]  # as a constraint takes them. The first joined, or would join, the second
    entities: tuple[int, int]  # equal if merged; -1 for a label that is no entity
    probability: float  # that they are one
    posts: int  # of the less used, which is how many a correction would move
    evidence: tuple[tuple[str, float], ...]  # the features that moved the log odds most, and by how much

    @property
    def merged(self) -> bool:
        """Whether the two were made one entity."""
        return self.entities[0] == self.entities[1] >= 0


def find_doubts(merges: Merges, positions: Ids, model: Model) -> list[Doubt]:
    """Returns the resolver's close calls that no user has settled, those with most posts first."""
    background = merges.evidence.background
    dictionary, entities = background.dictionary, positions[merges.usual]
    posts = np.bincount(background.mentions.keys, minlength=len(dictionary))
    doubts: list[Doubt] = []
    for scored in merges.decisions:
        sources, targets, chances = scored.sources, scored.targets, scored.probabilities
        merged = entities[sources] == entities[targets]
        # A pair that other evidence has merged is in no doubt for being weak itself.
        close = (chances > np.where(merged, 0.5, _DOUBTFUL[0])) & (chances < _DOUBTFUL[1])
        close &= ~dictionary.fixed[sources] & ~(
            merged & dictionary.linked[sources] & dictionary.linked[targets]
        )
        close &= np.maximum(entities[sources], entities[targets]) >= 0
        moved = np.minimum(posts[sources], posts[targets])
        rows = np.flatnonzero(close)
        rows = rows[np.argsort(-moved[rows], kind="stable")[:_MOST]]
        for row, evidence in zip(rows.tolist(), _explain(scored, rows.tolist(), model), strict=True):
            a, b = sources[row], targets[row]
            labels, ends = (dictionary.keys[a], dictionary.keys[b]), (int(entities[a]), int(entities[b]))
            doubts.append(
                Doubt(scored.question, labels, ends, float(chances[row]), int(moved[row]), evidence)
            )
    return sorted(doubts, key=lambda doubt: (-doubt.posts, doubt.labels))[:_MOST]


def _explain(scored: Decisions, rows: Sequence[int], model: Model) -> Iterator[tuple[tuple[str, float], ...]]:
    """Each feature's pull is measured from its mean over all the pairs of the question."""
    if not rows:
        return
    weights, names = model[scored.question], list(scored.features)
    pulls = np.array(
        [weights.get(name, 0) * (each[rows] - each.mean()) for name, each in scored.features.items()]
    )
    for pull in pulls.T:
        yield tuple(
            (names[n], round(float(pull[n]), 2)) for n in np.argsort(-np.abs(pull))[:_REASONS].tolist()
        )
