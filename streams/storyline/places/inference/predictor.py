"""Places accounts in each time slot. It learns how by hiding the geotags of some, and finding them."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from storyline.arrays.ops import concatenate, distinct
from storyline.arrays.types import Floats, Ids, Mask
from storyline.places.inference.clues import (
    AccountSignals,
    PersonalClues,
    SocialClues,
    personal_clues,
    social_clues,
)
from storyline.places.inference.dialect import fit_dialect
from storyline.places.inference.ranker import (
    CityCandidates,
    CityRanker,
    build_candidates,
    default_ranker,
    fit_ranker,
)
from storyline.places.inference.slots import ANY_TIME
from storyline.places.inference.votes import Matrix, leaders, scaled, shares

_LEAST_KNOWN = 20  # accounts to learn from
_FOLDS = 5
_AT_ONCE = 10_000  # accounts, whose candidates are in memory


class CityPredictions(NamedTuple):
    """A city and a confidence for each of some accounts in a time slot."""

    accounts: Ids
    slots: Ids
    cities: Ids
    confidences: Floats


class _Cases(NamedTuple):
    """Accounts in one slot."""

    accounts: Ids
    slot: int
    truths: Ids  # -1 without geotags in the slot
    stranger: CityCandidates  # as if the account had no geotags at all
    familiar: CityCandidates  # with its geotags in other slots


def predict_cities(
    signals: AccountSignals, geotags: Sequence[Matrix], authors: Ids
) -> Iterator[CityPredictions]:
    """Predicts the city of each author in each time slot in which it has no geotag.

    `geotags` are counts, by slot. A slot in which nobody geotags is left out.
    """
    tagging = geotags[ANY_TIME].sum(axis=1) > 0
    seeded = np.flatnonzero(tagging).astype(np.int32)
    folds = [seeded[fold::_FOLDS] for fold in range(min(_FOLDS, len(seeded)))]
    hidden = [cases for fold in folds for cases in _cases(signals, geotags, fold)]
    timed, untimed = ([each for each in hidden if (each.slot == ANY_TIME) == side] for side in (False, True))
    at_any_time = _learnt(untimed, [each.stranger for each in untimed], signals.points)
    in_a_slot = _learnt(timed, [each.stranger for each in timed], signals.points)
    by_habit = _learnt(timed, [each.familiar for each in timed], signals.points)
    for cases in timed:
        yield _predict(by_habit, cases, cases.familiar)
    for cases in _cases(signals, geotags, authors[~tagging[authors]]):
        yield _predict(at_any_time if cases.slot == ANY_TIME else in_a_slot, cases, cases.stranger)


def _cases(signals: AccountSignals, geotags: Sequence[Matrix], accounts: Ids) -> Iterator[_Cases]:
    """With the geotags of these accounts hidden. One with none in a slot stands at its usual places."""
    shown = np.ones(signals.ties.shape[0])
    shown[accounts] = 0
    usual = shares(scaled(geotags[ANY_TIME], shown))
    personal = personal_clues(signals, usual, accounts)
    dialect = fit_dialect(signals.vectors, usual, accounts, signals.points)
    for slot, tags in enumerate(geotags):
        if not tags.nnz:
            continue
        seeds = shares(scaled(tags, shown)) + scaled(usual, 1.0 * (tags.sum(axis=1) == 0))
        social = social_clues(signals, seeds, accounts)
        for start in range(0, len(accounts), _AT_ONCE):
            rows = slice(start, start + _AT_ONCE)
            candidates = partial(
                build_candidates,
                SocialClues(*(clue[rows] for clue in social)),
                PersonalClues(*(clue[rows] for clue in personal)),
                dialect._replace(leanings=dialect.leanings[rows]),
                counts=seeds.sum(axis=0),
                points=signals.points,
            )
            now = tags[accounts[rows]]
            elsewhen = shares(geotags[ANY_TIME][accounts[rows]] - now, 1)
            stranger = candidates(sparse.csr_array(now.shape))
            familiar = (candidates(elsewhen) if elsewhen.nnz else stranger)._replace(
                backed=elsewhen.sum(axis=1) > 0
            )
            yield _Cases(accounts[rows], slot, leaders(now, 1)[0][:, 0], stranger, familiar)


def _learnt(cases: list[_Cases], candidates: list[CityCandidates], points: Floats) -> CityRanker:
    usable: list[Mask] = [b.backed & (each.truths >= 0) for each, b in zip(cases, candidates, strict=True)]
    accounts = concatenate((each.accounts[rows] for each, rows in zip(cases, usable, strict=True)), np.int32)
    if len(distinct(accounts)) < _LEAST_KNOWN:
        return default_ranker(points)
    rows = np.concatenate(usable)
    truths = concatenate((each.truths for each in cases), np.int32)
    return fit_ranker(CityCandidates.concatenate(candidates).take(rows), truths[rows], points)


def _predict(ranker: CityRanker, cases: _Cases, candidates: CityCandidates) -> CityPredictions:
    wanted = candidates.backed & (cases.truths < 0)
    slots = np.full(wanted.sum(), cases.slot, np.int32)
    return CityPredictions(cases.accounts[wanted], slots, *ranker.choose(candidates.take(wanted)))
