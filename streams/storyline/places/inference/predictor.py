"""Places accounts in each time slot. It learns how by hiding the geotags of some, and finding them."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from storyline.arrays.ops import concatenate, distinct
from storyline.arrays.types import Floats, Ids, Mask
from storyline.places.inference.clues import Personal, Social, Traces, personal_clues, social_clues
from storyline.places.inference.dialect import fit_dialect
from storyline.places.inference.ranker import Ballot, Chooser, ballot_of, fit, unfitted
from storyline.places.inference.slots import ANY_TIME
from storyline.places.inference.votes import Matrix, leaders, scaled, shares

_LEAST_KNOWN = 20  # accounts to learn from
_FOLDS = 5
_AT_ONCE = 10_000  # accounts, whose ballots are in memory


class Guesses(NamedTuple):
    accounts: Ids
    slots: Ids
    cities: Ids
    confidences: Floats


class _Cases(NamedTuple):
    """Accounts in one slot."""

    accounts: Ids
    slot: int
    truths: Ids  # -1 without geotags in the slot
    stranger: Ballot  # as if the account had no geotags at all
    familiar: Ballot  # with its geotags in other slots


def guess(traces: Traces, geotags: Sequence[Matrix], authors: Ids) -> Iterator[Guesses]:
    """For each slot that has geotags, the authors who have none in it. `geotags` are counts, by slot."""
    tagging = geotags[ANY_TIME].sum(axis=1) > 0
    seeded = np.flatnonzero(tagging).astype(np.int32)
    folds = [seeded[fold::_FOLDS] for fold in range(min(_FOLDS, len(seeded)))]
    hidden = [cases for fold in folds for cases in _cases(traces, geotags, fold)]
    timed, untimed = ([each for each in hidden if (each.slot == ANY_TIME) == side] for side in (False, True))
    at_any_time = _learnt(untimed, [each.stranger for each in untimed], traces.points)
    in_a_slot = _learnt(timed, [each.stranger for each in timed], traces.points)
    by_habit = _learnt(timed, [each.familiar for each in timed], traces.points)
    for cases in timed:
        yield _guesses(by_habit, cases, cases.familiar)
    for cases in _cases(traces, geotags, authors[~tagging[authors]]):
        yield _guesses(at_any_time if cases.slot == ANY_TIME else in_a_slot, cases, cases.stranger)


def _cases(traces: Traces, geotags: Sequence[Matrix], accounts: Ids) -> Iterator[_Cases]:
    """With the geotags of these accounts hidden. One with none in a slot stands at its usual places."""
    shown = np.ones(traces.ties.shape[0])
    shown[accounts] = 0
    usual = shares(scaled(geotags[ANY_TIME], shown))
    personal = personal_clues(traces, usual, accounts)
    dialect = fit_dialect(traces.vectors, usual, accounts, traces.points)
    for slot, tags in enumerate(geotags):
        if not tags.nnz:
            continue
        seeds = shares(scaled(tags, shown)) + scaled(usual, 1.0 * (tags.sum(axis=1) == 0))
        social = social_clues(traces, seeds, accounts)
        for start in range(0, len(accounts), _AT_ONCE):
            rows = slice(start, start + _AT_ONCE)
            ballot = partial(
                ballot_of,
                Social(*(clue[rows] for clue in social)),
                Personal(*(clue[rows] for clue in personal)),
                dialect._replace(leanings=dialect.leanings[rows]),
                counts=seeds.sum(axis=0),
                points=traces.points,
            )
            now = tags[accounts[rows]]
            elsewhen = shares(geotags[ANY_TIME][accounts[rows]] - now, 1)
            stranger = ballot(sparse.csr_array(now.shape))
            familiar = (ballot(elsewhen) if elsewhen.nnz else stranger)._replace(
                backed=elsewhen.sum(axis=1) > 0
            )
            yield _Cases(accounts[rows], slot, leaders(now, 1)[0][:, 0], stranger, familiar)


def _learnt(cases: list[_Cases], ballots: list[Ballot], points: Floats) -> Chooser:
    usable: list[Mask] = [b.backed & (each.truths >= 0) for each, b in zip(cases, ballots, strict=True)]
    accounts = concatenate((each.accounts[rows] for each, rows in zip(cases, usable, strict=True)), np.int32)
    if len(distinct(accounts)) < _LEAST_KNOWN:
        return unfitted(points)
    rows = np.concatenate(usable)
    truths = concatenate((each.truths for each in cases), np.int32)
    return fit(Ballot.concatenate(ballots).take(rows), truths[rows], points)


def _guesses(chooser: Chooser, cases: _Cases, ballot: Ballot) -> Guesses:
    wanted = ballot.backed & (cases.truths < 0)
    slots = np.full(wanted.sum(), cases.slot, np.int32)
    return Guesses(cases.accounts[wanted], slots, *chooser.choose(ballot.take(wanted)))
